package dev.hotline.store.history;

/** The database failed, as when its disk is full. */
public final class HistoryException extends RuntimeException {
    private static final long serialVersionUID = 1;

    HistoryException(String message) {
        super(message);
    }

    HistoryException(Exception cause) {
        super("the history's database failed: " + cause.getMessage(), cause);
    }
}
