package dev.hotline.host.node;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hotline.host.linux.LeasedFiles;
import dev.hotline.host.linux.OwnSession;
import dev.hotline.host.linux.Proc;
import dev.hotline.host.linux.Switches;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** V8's profiler in one running Node.js. It stops by itself soon after nobody reads its files. */
final class AttachedNode implements AutoCloseable {
    private static final Duration FILE_PERIOD = Duration.ofMillis(1500);
    private static final String FILE_NAME = "samples.cpuprofile";
    private static final long MIN_INTERVAL_MICROS = 500;
    private static final long MAX_INTERVAL_MICROS = 10_000;

    /** For the switches of three seconds, unless the thread waits over 800 times in one. */
    private static final int SWITCH_PAGES = 32;

    final ProcessHandle process;
    final ScriptStacks stacks;
    private final Proc proc;
    private final Switches switches;
    private final LeasedFiles files;
    boolean hasEnded;

    AttachedNode(ProcessHandle process, SourceMaps maps) throws IOException {
        this.process = process;
        proc = Proc.of((int) process.pid());
        stacks = new ScriptStacks(maps);
        LeasedFiles.deleteLeftIn(proc);
        switches = new Switches(proc.pid(), SWITCH_PAGES);
        try {
            files = new LeasedFiles(proc, FILE_NAME, FILE_PERIOD);
        } catch (IOException e) {
            switches.close();
            throw new IOException("no folder can be made in its /tmp (" + e.getMessage() + ")", e);
        }
    }

    /** What starts the profiler. {@code scripts} is the folder that has its parts. */
    String expression(Path scripts, int hertz) throws IOException {
        String settings = new ObjectMapper()
                .writeValueAsString(Map.of(
                        "folder", files.folderInside().toString(),
                        "fileName", FILE_NAME,
                        "periodMillis", FILE_PERIOD.toMillis(),
                        "intervalMicros", Math.clamp(500_000L / hertz, MIN_INTERVAL_MICROS, MAX_INTERVAL_MICROS),
                        "workerSource", Files.readString(scripts.resolve("attach-worker.cjs")),
                        "ownLinesSource", Files.readString(scripts.resolve("own-lines.cjs"))));
        return "(function (require, settings) {\n" + Files.readString(scripts.resolve("attach.cjs")) + "\n})(require, "
                + settings + ")";
    }

    /** Starts an {@link InspectorVisit} in the process's network namespace. With no expression, it only closes. */
    Process visit(@Nullable String expression) throws IOException {
        List<String> command = new ArrayList<>();
        if (!Files.isSameFile(proc.file("ns/net"), Proc.self().file("ns/net")))
            command.addAll(List.of("nsenter", "--net=" + proc.file("ns/net")));
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx64m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                InspectorVisit.class.getName(),
                Integer.toString(proc.pid())));
        Process visit = OwnSession.of(command)
                .redirectOutput(ProcessBuilder.Redirect.PIPE)
                .start();
        new ObjectMapper().writeValue(visit.getOutputStream(), expression);
        return visit;
    }

    /** Reads the profiles that are finished. Returns false if the profiler may have stopped, since that came too late. */
    boolean poll() throws IOException {
        boolean mayHaveLapsed = files.mayHaveLapsed();
        files.take(false, file -> stacks.add(file, switches));
        return !mayHaveLapsed;
    }

    @Override
    public void close() {
        files.close();
        switches.close();
    }
}
