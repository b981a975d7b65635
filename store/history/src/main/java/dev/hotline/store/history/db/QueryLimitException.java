package dev.hotline.store.history.db;

import java.time.Duration;

/** A query asks for more than is allowed. A smaller one would work. */
public final class QueryLimitException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public QueryLimitException(String cause) {
        super(cause + " Choose a shorter time range, a version or a label.");
    }

    public static QueryLimitException ofTime(Duration patience) {
        return new QueryLimitException("The query took more than " + patience.toSeconds() + " seconds.");
    }

    public static QueryLimitException ofMemory() {
        return new QueryLimitException("The query needs more memory than the database may use.");
    }
}
