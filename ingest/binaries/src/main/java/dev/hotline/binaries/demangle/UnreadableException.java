package dev.hotline.binaries.demangle;

/** Abandons a symbol. It has no stack trace: that would cost more than the demangling, and nobody sees it. */
final class UnreadableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    UnreadableException() {
        super(null, null, false, false);
    }
}
