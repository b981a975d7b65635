package dev.hotline.app.cli;

import java.io.IOException;

/** Ends a command with that status, when it has itself said all that there is to say. */
public final class StatusException extends IOException {
    private static final long serialVersionUID = 1;

    public final int status;

    public StatusException(int status) {
        this.status = status;
    }
}
