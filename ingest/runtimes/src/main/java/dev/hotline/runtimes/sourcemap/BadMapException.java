package dev.hotline.runtimes.sourcemap;

import java.io.IOException;

/** A fault within a map. The message is the place and the cause; the caller knows the file. */
final class BadMapException extends IOException {
    private static final long serialVersionUID = 1;

    final String place;
    final String reason;

    BadMapException(String place, String reason) {
        super(place + ": " + reason);
        this.place = place;
        this.reason = reason;
    }
}
