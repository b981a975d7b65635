package dev.hotline.store.code;

import dev.hotline.protocol.table.TableName;
import dev.hotline.store.code.catalog.Catalog;
import dev.hotline.store.code.catalog.Catalogs;
import dev.hotline.store.code.segment.Segment;
import dev.hotline.store.code.segment.SegmentId;
import dev.hotline.store.code.segment.Segments;
import dev.hotline.store.code.table.Table;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tables in shared memory: a catalog, and the segments that were written in its generation.
 *
 * <p>A new generation starts with an empty catalog, so tables that are still needed get written anew, and the old
 * segments drain. That is both how space is reclaimed and how any damage is left behind.
 *
 * <p>Its caller has threads take turns. A table may be read and released on its own thread meanwhile.
 */
final class SharedTables implements AutoCloseable {
    private static final long MAX_SEGMENT_BYTES = 8 << 20;
    private static final int MIN_SEGMENTS_IN_BUDGET = 32;
    /** A generation fills half the budget, and a JIT's table takes some 500 bytes. */
    private static final int BUDGET_BYTES_PER_CATALOG_ENTRY = 1024;

    /** What one thread has read since it last checked. */
    private static final class Reads {
        final List<SharedTable> tables = new ArrayList<>();
        boolean metDamage;
    }

    final Notes notes;

    private final Path folder;
    private final long budgetBytes;
    private final Catalogs catalogs;
    private final Segments segments;

    @SuppressWarnings("ThreadLocalUsage") // Each store has its own readers.
    private final ThreadLocal<Reads> reads = ThreadLocal.withInitial(Reads::new);

    private Catalog catalog;
    private @Nullable Segment writing;
    private boolean full;
    private volatile long era;

    SharedTables(Path folder, long budgetBytes) throws IOException {
        this.folder = folder;
        this.budgetBytes = budgetBytes;
        StoreFolder.makePrivate(folder);
        catalogs = new Catalogs(folder, budgetBytes / BUDGET_BYTES_PER_CATALOG_ENTRY);
        notes = new Notes(folder, budgetBytes);
        segments = new Segments(folder, budgetBytes);
        catalog = catalogs.open(1);
    }

    /** Counts the catalogs that this process has opened. Unlike a generation, it does not start again after a wipe. */
    long era() {
        return era;
    }

    @Nullable
    StoredTable find(TableName name) throws IOException {
        try {
            Catalog.Place place = catalog.find(name);
            if (place == null) return null;
            Segment segment = segments.acquire(new SegmentId(catalog.generation(), place.segmentNumber()));
            if (segment != null) {
                if (Table.isIntact(segment.memory(), place.offset(), place.sizeBytes(), name)) {
                    return new SharedTable(name, segment, place.offset(), place.sizeBytes());
                }
                segments.release(segment);
            }
        } catch (Catalog.UnusableException _) {
            // Like a damaged table, it is a miss.
        }
        startGeneration();
        return null;
    }

    /** Returns null if the budget has no room. */
    @Nullable
    StoredTable add(TableName name, MemorySegment table) throws IOException {
        long offset = writing == null ? Segment.NO_ROOM : writing.append(table);
        if (offset == Segment.NO_ROOM && !full) {
            startSegment(table.byteSize());
            if (writing != null) offset = writing.append(table);
        }
        Segment segment = writing;
        if (segment == null || offset == Segment.NO_ROOM) return null;
        segments.retain(segment);
        StoredTable stored = new SharedTable(name, segment, (int) offset, (int) table.byteSize());
        try {
            publish(name, new Catalog.Place(segment.id().number(), (int) offset, (int) table.byteSize()));
        } catch (IOException e) {
            stored.release();
            throw e;
        }
        return stored;
    }

    private void publish(TableName name, Catalog.Place place) throws IOException {
        try {
            catalog.publish(name, place);
        } catch (Catalog.UnusableException _) {
            startGeneration();
        }
    }

    private final class SharedTable extends StoredTable {
        private final long nameHigh;
        private final long nameLow;
        private final Segment segment;
        private final int offset;
        private boolean awaitsCheck;

        SharedTable(TableName name, Segment segment, int offset, int sizeBytes) {
            super(new Table(segment.memory(), offset), sizeBytes, era);
            nameHigh = name.high();
            nameLow = name.low();
            this.segment = segment;
            this.offset = offset;
        }

        @Override
        public Table table() {
            if (!awaitsCheck) reads.get().tables.add(this);
            awaitsCheck = true;
            return super.table();
        }

        void check() {
            if (awaitsCheck && !Table.isIntact(segment.memory(), offset, sizeBytes(), new TableName(nameHigh, nameLow)))
                reads.get().metDamage = true;
            awaitsCheck = false;
        }

        @Override
        public void release() {
            check();
            segments.release(segment);
        }
    }

    /** Whether the tables that this thread has read since its last call still match their checksums. */
    boolean readTablesAreIntact() {
        Reads own = reads.get();
        own.tables.forEach(SharedTable::check);
        reads.remove();
        return !own.metDamage;
    }

    private void startSegment(long tableBytes) throws IOException {
        stopWriting();
        Segments.Usage usage = refresh();
        // Only once the last generation has drained, or a large working set would be copied round and round.
        if (usage.currentBytes() >= budgetBytes * 2 / 5 && usage.olderBytes() == 0) startGeneration();
        long usualBytes = Math.min(MAX_SEGMENT_BYTES, budgetBytes / MIN_SEGMENTS_IN_BUDGET);
        writing = segments.create(catalog.generation(), Math.max(usualBytes, tableBytes));
        full = writing == null;
    }

    /** Catches up with the other processes, and unlinks what has drained. */
    Segments.Usage refresh() throws IOException {
        if (!catalogs.isCurrent(catalog)) open(1);
        segments.reclaimBefore(catalog.generation());
        notes.dropOld();
        full = false;
        return segments.usage(catalog.generation());
    }

    private void startGeneration() throws IOException {
        open(catalog.generation() + 1);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the thread whose turn it is writes.
    private void open(long minGeneration) throws IOException {
        StoreFolder.makePrivate(folder);
        stopWriting();
        // First, because Chronicle Map would take a new file of the same name for the one that it has open.
        catalog.close();
        catalog = catalogs.open(minGeneration);
        era++;
    }

    private void stopWriting() {
        if (writing != null) segments.release(writing);
        writing = null;
    }

    @Override
    public void close() {
        segments.close();
        catalog.close();
    }
}
