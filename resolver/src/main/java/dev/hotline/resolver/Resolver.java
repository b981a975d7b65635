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
    /**
     * Flush at this many pending rows, which take about a quarter of the heap. A lower limit would cost a fleet dearly:
     * each flush writes most of the same rows again.
     */
    public static final int MAX_PENDING_ROWS = Math.clamp(Runtime.getRuntime().maxMemory() / 1024, 50_000, 15_000_000);

    /** The same for one partition, whose rows are all encoded at once, and then take twice the room. */
    public static final int MAX_PARTITION_ROWS = MAX_PENDING_ROWS / 4;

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
        this.symbols = symbols;
        this.store = store;
        quotas = settings.quotas();
        accounts = new Accounts(quotas);
        counter = new BatchCounter(batch, settings);
    }

    public PartitionResolver newPartition() {
        return resumePartition(0);
    }

    /** For a partition whose batches below this offset are already counted. */
    public PartitionResolver resumePartition(long firstBatchOffset) {
        return new PartitionResolver(this, firstBatchOffset);
    }
}
