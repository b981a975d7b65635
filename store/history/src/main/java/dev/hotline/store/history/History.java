package dev.hotline.store.history;

import dev.hotline.model.Warning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** Counts over time. One thread writes, and any number read, each from a snapshot of its own. */
public final class History implements AutoCloseable {
    public static final String FILE_NAME = "history.duckdb";

    private final Sql root;
    private final SiteCache sites = new SiteCache();
    private final long openingId = Integer.toUnsignedLong(new SecureRandom().nextInt());

    private History(String location, long memoryBytes, Consumer<String> progress) throws IOException {
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        settings.setProperty("memory_limit", memoryBytes + "B");
        settings.setProperty("jdbc_stream_results", "true");
        // In memory there is no folder of ours to spill into.
        if (location.isEmpty()) settings.setProperty("temp_directory", "");
        try {
            root = new Sql(
                    new DuckDBDriver()
                            .connect("jdbc:duckdb:" + location, settings)
                            .unwrap(DuckDBConnection.class),
                    null);
        } catch (SQLException e) {
            throw new IOException(
                    location + ": "
                            + (String.valueOf(e.getMessage()).contains("Could not set lock")
                                    ? "another process has this history open. Stop it, or name another folder with --data."
                                    : "cannot open it as a history: " + e.getMessage()),
                    e);
        }
        UnpackedLibrary.unlink();
        try {
            Schema.migrate(root, Schema.migrations(), progress);
        } catch (HistoryException e) {
            root.close();
            throw new IOException(location + ": " + e.getMessage(), e);
        }
    }

    /** {@code memoryBytes} are for the database's cache and queries, beside the heap. {@code progress} hears of a long migration. */
    public static History open(Path folder, long memoryBytes, Consumer<String> progress) throws IOException {
        Path file = Files.createDirectories(folder).resolve(FILE_NAME).toAbsolutePath();
        // The driver would take what follows for settings.
        if (file.toString().contains(";"))
            throw new IOException(folder + ": a history's path cannot have a semicolon.");
        return new History(file.toString(), memoryBytes, progress);
    }

    public static History inMemory() throws IOException {
        return new History("", Runtime.getRuntime().maxMemory(), _ -> {});
    }

    /** There may be one at a time. */
    public HistoryWriter writer(Consumer<Warning> warnings) {
        return new HistoryWriter(root.another(null), warnings);
    }

    /** For the writer's thread, between its commits. */
    public Upkeep upkeep(Retention retention, Consumer<Warning> warnings) {
        return upkeep(retention, Snapshot.PATIENCE, warnings);
    }

    Upkeep upkeep(Retention retention, Duration maxWait, Consumer<Warning> warnings) {
        return new Upkeep(root, retention, maxWait, warnings);
    }

    /** For any thread: counts from before this are left out, or soon dropped. */
    public Instant keptFrom(Retention retention, Instant now) {
        try (Sql sql = root.another(null)) {
            int byAge = Minutes.down(Minutes.at(now.minus(retention.age())), Minutes.HOUR);
            return Minutes.startOf(Math.max(byAge, State.read(sql).keptFrom()));
        }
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
        return new StoredHoldings(root, sites, symbols, openingId, bookmark, notices);
    }

    public Snapshots snapshots(LateSymbols symbols) {
        return bookmark -> snapshot(symbols, bookmark);
    }

    @Override
    public void close() {
        root.close();
    }
}
