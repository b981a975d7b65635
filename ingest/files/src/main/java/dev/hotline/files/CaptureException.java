package dev.hotline.files;

import dev.hotline.model.Warning;
import java.io.IOException;
import java.nio.file.Path;

/** A file that cannot be used. The message names the file, the place, the cause and, where there is one, the cure. */
public final class CaptureException extends IOException {
    private static final long serialVersionUID = 1;

    private final transient Warning fault;

    public CaptureException(Path file, String cause) {
        this(Warning.about(Warning.Kind.DAMAGE, file, cause));
    }

    public CaptureException(Path file, long fileOffset, String cause) {
        this(Warning.damageAt(file, fileOffset, cause));
    }

    private CaptureException(Warning fault) {
        super(fault.toString());
        this.fault = fault;
    }

    /** For a reader that can go on without the file. */
    public static Warning warningOf(Path file, Exception failure) {
        return failure instanceof CaptureException known
                ? known.fault
                : Warning.about(Warning.Kind.DAMAGE, file, "it cannot be read: " + failure);
    }
}
