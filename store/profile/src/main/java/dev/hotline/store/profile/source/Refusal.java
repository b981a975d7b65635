package dev.hotline.store.profile.source;

import com.google.errorprone.annotations.FormatMethod;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** Why no text is given. The message is for the user as it stands. */
final class Refusal extends IOException {
    private static final long serialVersionUID = 1;

    @FormatMethod
    Refusal(String format, Object... values) {
        super(format.formatted(values));
    }

    static String explain(IOException fault) {
        String message = String.valueOf(fault.getMessage());
        return switch (fault) {
            case Refusal _ -> message;
            case AccessDeniedException _ -> message + " may not be read. Give this user permission to.";
            case NoSuchFileException _ -> message + " is gone. Restore it, or correct --source-root.";
            default -> "A file in the source roots cannot be read. Mend it, and try again: " + message;
        };
    }
}
