package dev.hotline.resolver;

import dev.hotline.model.SiteTree;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.resolver.count.BatchCounter;
import dev.hotline.resolver.settings.Accounts;
import dev.hotline.resolver.settings.Quotas;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.code.TableStore;
import dev.hotline.store.symbols.Symbols;
import dev.hotline.store.symbols.TablesAtHand;
import java.util.List;

/** One thread's resolver: the store and the working arrays that its partitions take turns to use. */
public final class Resolver {
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

    /** A flushed row with its site takes up to 500 bytes, so all the threads' flushes together take at most a quarter of the heap. */
    private static final long MAX_FLUSHED_ROWS = Math.clamp(HEAP_BYTES / 2048, 25_000, 7_500_000);

    /** A lower limit would cost a fleet dearly, since each flush writes most of the same rows again. */
    private static final long MAX_HELD_BYTES = HEAP_BYTES / 3;

    final TableStore store;
    final Symbols symbols;
    final Quotas quotas;
    final Accounts accounts;
    final Batch batch = new Batch();
    final BatchCounter counter;
    final SiteTree tree = new SiteTree();

    /** With no native symbols. */
    public Resolver(TableStore store, ResolverSettings settings) {
        this(store, new Symbols(store, new TablesAtHand(List.of()), _ -> {}), settings);
    }

    public Resolver(TableStore store, Symbols symbols, ResolverSettings settings) {
        this(store, symbols, settings, new Accounts(settings.quotas()));
    }

    /** The threads of one process share the store and the accounts. */
    public Resolver(TableStore store, Symbols symbols, ResolverSettings settings, Accounts accounts) {
        this.symbols = symbols;
        this.store = store;
        quotas = settings.quotas();
        this.accounts = accounts;
        counter = new BatchCounter(batch, settings);
    }

    /** Whether to flush before a partition with so many rows counts on, on a thread whose partitions hold so much. */
    public static boolean isFull(long pendingRows, long threadHeldBytes, int threadCount) {
        return pendingRows >= MAX_FLUSHED_ROWS / Math.max(2, threadCount)
                || threadHeldBytes >= MAX_HELD_BYTES / threadCount;
    }

    /** The one that a partition was last given to count. */
    public Batch lastBatch() {
        return batch;
    }

    public PartitionResolver newPartition() {
        return resumePartition(0);
    }

    /** For a partition whose batches below this offset are already counted. */
    public PartitionResolver resumePartition(long firstBatchOffset) {
        return new PartitionResolver(this, firstBatchOffset);
    }
}
