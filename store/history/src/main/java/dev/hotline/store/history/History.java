package dev.hotline.store.history;

import dev.hotline.model.Warning;
import dev.hotline.store.history.db.Database;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.Referee;
import dev.hotline.store.history.duckdb.DuckDb;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts over time, in a database. Any number of threads read, each from a snapshot of its own. */
public final class History implements AutoCloseable {
    private final Database database;
    private final SiteCache sites = new SiteCache();

    public History(Database database) {
        this.database = database;
    }

    public static History inMemory() throws IOException {
        return new History(DuckDb.inMemory());
    }

    /** As {@link Database#prepare}. */
    public @Nullable String prepare() {
        return database.prepare();
    }

    /** The only one at a time. */
    public HistoryWriter writer(Consumer<Warning> warnings) {
        return writer(Referee.NONE, warnings);
    }

    public HistoryWriter writer(Referee referee, Consumer<Warning> warnings) {
        return new HistoryWriter(database.append(referee), warnings);
    }

    public Upkeep upkeep(Retention retention, Consumer<Warning> warnings) {
        return upkeep(retention, Snapshot.PATIENCE, warnings);
    }

    Upkeep upkeep(Retention retention, Duration maxWait, Consumer<Warning> warnings) {
        return new Upkeep(database, retention, maxWait, warnings);
    }

    /** For any thread: counts from before this are left out, or soon dropped. */
    public Instant keptFrom(Retention retention, Instant now) {
        int byAge = Minutes.down(Minutes.at(now.minus(retention.age())), Minutes.HOUR);
        return Minutes.startOf(Math.max(byAge, database.keptFrom()));
    }

    /** What is committed now. */
    public Snapshot snapshot(LateSymbols symbols) {
        return snapshot(symbols, null);
    }

    /** What was committed when the bookmark was taken. Where that is gone, it gives what there is now, with a notice. */
    public Snapshot snapshot(LateSymbols symbols, @Nullable Bookmark bookmark) {
        return new Snapshot(notices -> holdings(symbols, bookmark, notices));
    }

    StoredHoldings holdings(LateSymbols symbols, @Nullable Bookmark bookmark, Set<String> notices) {
        return new StoredHoldings(database.read(Snapshot.PATIENCE), sites, symbols, bookmark, notices);
    }

    public Snapshots snapshots(LateSymbols symbols) {
        return bookmark -> snapshot(symbols, bookmark);
    }

    @Override
    public void close() {
        database.close();
    }
}
