package dev.hotline.app.cli;

import dev.hotline.app.output.Console;
import dev.hotline.files.CaptureException;
import dev.hotline.perf.capture.Capture;
import dev.hotline.runtimes.JitOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The capture named {@code -}. It counts as a file in the working folder. */
public final class StandardInput {
    private static final String NAME = "standard input";

    private StandardInput() {}

    public static boolean isNamedBy(Path path) {
        return path.toString().equals("-");
    }

    /** The readers of perf.data and JFR go through a file more than once, so it is copied to one that only the user can read. */
    public static Capture read(JitOptions options, Console console) throws IOException {
        Path copy = Files.createTempFile("hotline-standard-input-", "");
        copy.toFile().deleteOnExit();
        try (OutputStream out = Files.newOutputStream(copy)) {
            if (System.in.transferTo(out) == 0) throw new IOException(NAME + ": it is empty.");
        }

        try {
            return new Capture(copy, Path.of("."), options, warning -> console.warn(warning.renamed(copy, NAME)));
        } catch (CaptureException e) {
            throw new IOException(String.valueOf(e.getMessage()).replace(copy.toString(), NAME), e);
        }
    }
}
