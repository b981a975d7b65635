package dev.hotline.store.history;

import java.util.regex.Pattern;

/** The database failed, as when its disk is full. */
public final class HistoryException extends RuntimeException {
    private static final long serialVersionUID = 1;
    /** A commit and an appender give the cause without its kind. */
    private static final Pattern OUT_OF_MEMORY =
            Pattern.compile("(?i)out of memory|(allocate|pin) (block|data) of size");

    HistoryException(String message) {
        super(message);
    }

    HistoryException(Exception cause) {
        super("the history's database failed: " + cause.getMessage(), cause);
    }

    /** And the database is still fit for use. */
    public boolean isOutOfMemory() {
        String message = String.valueOf(getMessage());
        return OUT_OF_MEMORY.matcher(message).find() && !message.contains("FATAL Error");
    }
}
