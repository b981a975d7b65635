package dev.hotline.host.linux;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A small process that deletes a folder once it is closed, or once this JVM has ended, even by SIGKILL. */
public final class Janitor implements AutoCloseable {
    /** Its input ends with the JVM. */
    private static final String SCRIPT = """
            trap '' HUP INT TERM
            if ! read -r && [ "$2" -gt 0 ]; then
              find "./$1" -mindepth 1 -type d -empty -delete
              sleep "$2"
            fi
            exec rm -rf -- "$1"
            """;

    private final Process process;

    /**
     * It holds {@code parent} from now on, so that path may be one that goes with a container.
     *
     * @param grace after the JVM's death, for a writer to finish its file. Empty folders go before it.
     */
    public Janitor(Path parent, String name, Duration grace) throws IOException {
        process = OwnSession.of(
                        List.of("bash", "-c", SCRIPT, "hotline-janitor", name, Long.toString(grace.toSeconds())))
                .directory(parent.toFile())
                .start();
    }

    /** Returns once the folder has gone. */
    @Override
    public void close() {
        try (OutputStream input = process.getOutputStream()) {
            input.write('\n');
        } catch (IOException _) {
            // It was closed before, or has been killed.
        }
        process.onExit().join();
    }
}
