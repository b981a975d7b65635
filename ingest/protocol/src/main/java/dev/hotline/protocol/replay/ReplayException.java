package dev.hotline.protocol.replay;

/** A replay was refused or has stopped. The message is a sentence for whoever asked for it. */
public final class ReplayException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ReplayException(String message) {
        super(message);
    }
}
