package dev.hotline.store.history.db;

import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Keeps a history's rows. Each database has SQL of its own. Any call may throw a {@link HistoryException}. */
public interface Database extends AutoCloseable {
    /** For one thread. */
    Appending append(Referee referee);

    /** For one query on one thread, which fails with a {@link QueryLimitException} once it has taken that long. */
    Reading read(Duration patience);

    /** For one round of upkeep on one thread. */
    Tending tend();

    /**
     * Makes it ready for writing. Returns the name under which its writers share the work, or null if it takes only one.
     * That one must then also do the upkeep, between its commits.
     */
    @Nullable
    String prepare();

    /** The {@link State#keptFrom} that it last saw. It does not wait for a server, so that posts are taken while that is away. */
    int keptFrom();

    /** Empty if that cannot be told within the wait. */
    OptionalLong usedBytes(Duration maxWait);

    @Override
    void close();
}
