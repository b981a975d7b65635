package dev.hotline.store.history.duckdb;

import dev.hotline.store.history.db.Appending;
import dev.hotline.store.history.db.Database;
import dev.hotline.store.history.db.HistoryException;
import dev.hotline.store.history.db.Reading;
import dev.hotline.store.history.db.Referee;
import dev.hotline.store.history.db.Tending;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** A history in one file, or in memory. One thread writes, and any number read, each in a transaction of its own. */
public final class DuckDb implements Database {
    public static final String FILE_NAME = "history.duckdb";

    private static final Duration RETRY_PAUSE = Duration.ofMillis(20);

    final Sql root;

    /** A restart may follow a backup's return, after which commits are numbered anew. */
    private final long openingId = Integer.toUnsignedLong(new SecureRandom().nextInt());

    private DuckDb(String location, long memoryBytes, Consumer<String> progress) throws IOException {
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
    public static DuckDb open(Path folder, long memoryBytes, Consumer<String> progress) throws IOException {
        Path file = Files.createDirectories(folder).resolve(FILE_NAME).toAbsolutePath();
        // The driver would take what follows for settings.
        if (file.toString().contains(";"))
            throw new IOException(folder + ": a history's path cannot have a semicolon.");
        return new DuckDb(file.toString(), memoryBytes, progress);
    }

    public static DuckDb inMemory() throws IOException {
        return new DuckDb("", Runtime.getRuntime().maxMemory(), _ -> {});
    }

    /** There may be one at a time, so it needs no referee. */
    @Override
    public Appending append(Referee referee) {
        return new DuckAppending(root.another(null));
    }

    @Override
    public Reading read(Duration patience) {
        return new DuckReading(root.another(patience), openingId);
    }

    @Override
    public Tending tend() {
        return new DuckTending(root.another(null));
    }

    @Override
    public @Nullable String prepare() {
        return null;
    }

    @Override
    public int keptFrom() {
        try (Sql sql = root.another(null)) {
            return Batches.readState(sql).keptFrom();
        }
    }

    /** Rows that were deleted count until a checkpoint, and that must wait for the queries that began before the last commit. */
    @Override
    public OptionalLong usedBytes(Duration maxWait) {
        try (Sql sql = root.another(null)) {
            long startNanos = System.nanoTime();
            while (!sql.tryCheckpoint()) {
                if (System.nanoTime() - startNanos >= maxWait.toNanos()) return OptionalLong.empty();
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
            return OptionalLong.of(
                    sql.list("SELECT used_blocks * block_size FROM pragma_database_size()", row -> row.getLong(1))
                            .getFirst());
        }
    }

    @Override
    public void close() {
        root.close();
    }
}
