package dev.hotline.files;

import java.io.IOException;
import java.nio.file.Path;

/** A file that cannot be used. The message names the file, the place, the cause and, where there is one, the cure. */
public final class CaptureException extends IOException {
    private static final long serialVersionUID = 1;

    public CaptureException(Path file, String cause) {
        super(file + ": " + cause);
    }

    public CaptureException(Path file, long fileOffset, String cause) {
        super(at(file, fileOffset, cause));
    }

    /** The same form, for a warning. */
    public static String at(Path file, long fileOffset, String cause) {
        return file + ", byte " + fileOffset + ": " + cause;
    }
}
