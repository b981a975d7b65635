package dev.hotline.store.history;

/** A query asks for more than is allowed. A smaller one would work. */
public final class QueryLimitException extends RuntimeException {
    private static final long serialVersionUID = 1;

    QueryLimitException(String cause) {
        super(cause + " Choose a shorter time range, a version or a label.");
    }
}
