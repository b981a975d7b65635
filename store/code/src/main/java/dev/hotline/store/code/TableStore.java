package dev.hotline.store.code;

import com.google.protobuf.ByteString;
import dev.hotline.model.Warning;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.table.TableName;
import dev.hotline.store.code.table.Table;
import dev.hotline.store.code.table.TableEncoder;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps tables by name, so that equal ones are kept once: in memory that the host's resolvers share, and in this
 * process's heap when that has no room. It is a cache of what Kafka holds.
 *
 * <p>Threads may share an instance. They take turns to find, add and release tables, and read them with no lock. Each
 * {@link StoredTable} belongs to the thread that acquired it.
 */
public final class TableStore implements AutoCloseable {
    public static final long MIN_SHARED_BYTES = 4 << 20;

    /** Changes with the layout of any file in the folder, so that two releases never read each other's. */
    private static final String LAYOUT_FOLDER = "layout-2";

    private static final int PRIVATE_BUDGET_PER_YOUNG = 8;

    private static final class PrivateTable {
        final Table table;
        int userCount;

        PrivateTable(Table table) {
            this.table = table;
        }
    }

    private final @Nullable SharedTables shared;
    private final long privateBudgetBytes;
    private final Consumer<Warning> warnings;
    private final Map<TableName, PrivateTable> privateTables = new HashMap<>();
    private final AtomicLong privateBytes = new AtomicLong();
    private final AtomicLong youngBytes = new AtomicLong();
    private final AtomicLong sharedBytes = new AtomicLong();
    private boolean sharedFailed;
    private boolean warned;

    private TableStore(@Nullable SharedTables shared, long privateBudgetBytes, Consumer<Warning> warnings) {
        this.shared = shared;
        this.privateBudgetBytes = privateBudgetBytes;
        this.warnings = warnings;
    }

    /** A budget for private tables that leaves room for address spaces and counts. */
    public static long halfTheHeapBytes() {
        return Runtime.getRuntime().maxMemory() / 2;
    }

    /** A store that touches no file and starts at once. */
    public static TableStore inHeap(long budgetBytes) {
        return new TableStore(null, budgetBytes, _ -> {});
    }

    /** Opens or makes the store in a folder. The shared budget is for all the processes that use it together. */
    public static TableStore shared(
            Path folder, long sharedBudgetBytes, long privateBudgetBytes, Consumer<Warning> warnings)
            throws IOException {
        SharedTables shared;
        try {
            shared = new SharedTables(folder.resolve(LAYOUT_FOLDER), sharedBudgetBytes);
        } catch (IOException | RuntimeException e) {
            throw new IOException(
                    "cannot open the store in " + folder + ": "
                            + (e.getClass() == IOException.class ? e.getMessage() : e),
                    e);
        }
        TableStore store = new TableStore(shared, privateBudgetBytes, warnings);
        store.refresh();
        return store;
    }

    /**
     * Finds the table, or checks its wire form and adds it.
     *
     * @param name of {@code wireTable}, computed in this process
     * @throws StoreFullException if it fits nowhere
     */
    public StoredTable acquire(TableName name, ByteString wireTable) throws BadRecordException {
        StoredTable table = findBest(name);
        // With no lock held, since laying a table out takes longer than all the rest.
        return table != null ? table : add(name, TableEncoder.encode(name, wireTable));
    }

    /**
     * As {@link #acquire}, but a new table stays in the heap until it is given to {@link #settle}. Those of a process that
     * lives for seconds then never reach shared memory, whose space comes back only a generation at a time.
     */
    public StoredTable acquireYoung(TableName name, ByteString wireTable) throws BadRecordException {
        if (shared == null || youngBytes.get() >= privateBudgetBytes / PRIVATE_BUDGET_PER_YOUNG)
            return acquire(name, wireTable);
        StoredTable table = findBest(name);
        return table != null ? table : new YoungTable(TableEncoder.encode(name, wireTable));
    }

    /**
     * Returns the table in the place where it stays, and releases it if it was young.
     *
     * @throws StoreFullException if it fits nowhere
     */
    public StoredTable settle(TableName name, StoredTable table) {
        if (!(table instanceof YoungTable young)) return table;
        StoredTable found = findBest(name);
        StoredTable settled = found != null ? found : add(name, young.encoded);
        young.release();
        return settled;
    }

    private final class YoungTable extends StoredTable {
        final MemorySegment encoded;

        YoungTable(MemorySegment encoded) {
            super(new Table(encoded, 0), (int) encoded.byteSize(), TableStore.this.era());
            this.encoded = encoded;
            youngBytes.addAndGet(sizeBytes());
        }

        @Override
        public void release() {
            youngBytes.addAndGet(-sizeBytes());
        }
    }

    /** A private table is passed over while shared memory works, since that may have room for it by now. */
    private synchronized @Nullable StoredTable findBest(TableName name) {
        return shared == null || sharedFailed ? find(name) : findShared(name);
    }

    /** Acquires the table if the store has it. */
    public synchronized @Nullable StoredTable find(TableName name) {
        StoredTable table = findShared(name);
        PrivateTable kept = privateTables.get(name);
        return table == null && kept != null ? use(name, kept) : table;
    }

    private @Nullable StoredTable findShared(TableName name) {
        try {
            return shared == null || sharedFailed ? null : shared.find(name);
        } catch (IOException e) {
            sharedFailed(e);
            return null;
        }
    }

    /**
     * Adds and acquires a table that {@link TableEncoder} has laid out.
     *
     * @throws StoreFullException if it fits nowhere
     */
    public synchronized StoredTable add(TableName name, MemorySegment encoded) {
        if (shared != null && !sharedFailed) {
            try {
                StoredTable table = shared.add(name, encoded);
                if (table != null) return table;
                warnOnce("the shared store is full");
            } catch (IOException e) {
                sharedFailed(e);
            }
        }
        PrivateTable kept = privateTables.get(name);
        if (kept == null) {
            if (privateBytes.get() + encoded.byteSize() > privateBudgetBytes) {
                throw new StoreFullException(privateBudgetBytes);
            }
            kept = new PrivateTable(new Table(encoded, 0));
            privateTables.put(name, kept);
            privateBytes.addAndGet(encoded.byteSize());
        }
        return use(name, kept);
    }

    private StoredTable use(TableName name, PrivateTable kept) {
        kept.userCount++;
        return new StoredTable(kept.table, kept.table.sizeBytes(), era()) {
            @Override
            public void release() {
                TableStore.this.release(name, kept);
            }
        };
    }

    private synchronized void release(TableName name, PrivateTable kept) {
        if (--kept.userCount > 0) return;
        privateTables.remove(name);
        privateBytes.addAndGet(-kept.table.sizeBytes());
    }

    /**
     * Any process of this user can write into shared memory. So before what was read is acted on, this takes the
     * checksum of each shared table that the calling thread has read since its last call.
     *
     * @throws DamagedStoreException if one is wrong. Release every table then, and acquire them anew.
     */
    public void checkReadTables() {
        if (shared != null && !shared.readTablesAreIntact()) throw new DamagedStoreException();
    }

    /** Whether a new user should acquire the table again, so that the space which this copy takes can drain. */
    public boolean isDraining(long tableEra) {
        return tableEra != era();
    }

    private long era() {
        return shared == null ? 0 : shared.era();
    }

    /** Call every few seconds: it notices what other processes did, and frees the space that has drained. */
    public synchronized void refresh() {
        if (shared == null) return;
        try {
            sharedBytes.set(shared.refresh().totalBytes());
            sharedFailed = false;
            if (privateTables.isEmpty()) warned = false;
        } catch (IOException e) {
            sharedFailed(e);
        }
    }

    private void sharedFailed(IOException cause) {
        sharedFailed = true;
        warnOnce("the shared store cannot be used (" + cause + ")");
    }

    private void warnOnce(String cause) {
        if (!warned)
            warnings.accept(
                    Warning.of(Warning.Kind.SETUP, cause + ", so new tables stay in this resolver's own memory"));
        warned = true;
    }

    /**
     * Keeps some bytes beside the tables, for whoever on this host next asks for that name, if the budget has room. They
     * replace earlier ones, and are dropped after an epoch's limit. The name must suit a file.
     */
    public void keepNote(String name, ByteString note) {
        try {
            if (shared != null) shared.notes.write(name, note, sharedBytes.get());
        } catch (IOException _) {
            // A note only saves time, and adding a table reports a store that is unusable.
        }
    }

    /** Null if there is none, or it is damaged. */
    public @Nullable ByteString findNote(String name) {
        try {
            return shared == null ? null : shared.notes.read(name);
        } catch (IOException _) {
            return null;
        }
    }

    /** What all processes together have in the folder, as of the last {@link #refresh}. */
    public long sharedBytes() {
        return sharedBytes.get();
    }

    public long privateBytes() {
        return privateBytes.get();
    }

    /** Unmaps every table, and leaves the files for the other processes. */
    @Override
    public synchronized void close() {
        if (shared != null) shared.close();
    }
}
