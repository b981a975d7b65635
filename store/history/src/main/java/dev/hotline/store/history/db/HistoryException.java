package dev.hotline.store.history.db;

import org.jspecify.annotations.Nullable;

/** The database failed, as when its disk is full. */
public final class HistoryException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean isPassing;

    private HistoryException(String message, @Nullable Exception cause, boolean isPassing) {
        super(message, cause);
        this.isPassing = isPassing;
    }

    public HistoryException(String message) {
        this(message, null, false);
    }

    public HistoryException(Exception cause) {
        this("the history's database failed: " + cause.getMessage(), cause, false);
    }

    public static HistoryException passing(String message) {
        return new HistoryException(message, null, true);
    }

    /** Whether the same work may succeed later, with no change to this process. */
    public boolean isPassing() {
        return isPassing;
    }
}
