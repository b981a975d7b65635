package dev.hotline.resolver;

import dev.hotline.model.Warning;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.code.TableStore;
import dev.hotline.store.symbols.Symbols;
import dev.hotline.store.symbols.TablesAtHand;
import java.util.List;
import java.util.function.Consumer;

/** Resolves a producer's records with no broker and no shared memory. Closing it gives the sink the last counts. */
public final class InProcessResolver implements AutoCloseable {
    /** With no retention and no restarts, no epoch need age. */
    private static final long KAFKA_TIME_MILLIS = 0;

    /** Low, since a flush into memory costs little. */
    private static final int MAX_PENDING_ROWS = 250_000;

    private final PartitionResolver partition;
    private final CountSink sink;

    /** With no native symbols. */
    public InProcessResolver(ResolverSettings settings, CountSink sink) {
        this(settings, List.of(), sink, _ -> {});
    }

    public InProcessResolver(
            ResolverSettings settings, List<NativeTable> tables, CountSink sink, Consumer<Warning> warnings) {
        TableStore store = TableStore.inHeap(TableStore.halfTheHeapBytes());
        partition =
                new Resolver(store, new Symbols(store, new TablesAtHand(tables), warnings), settings).newPartition();
        this.sink = sink;
    }

    public synchronized void receive(Topic topic, long offset, byte[] record) throws BadRecordException {
        if (topic == Topic.CODE) partition.addCode(offset, KAFKA_TIME_MILLIS, record);
        else partition.countBatch(KAFKA_TIME_MILLIS, record);
        if (partition.pendingRows() >= MAX_PENDING_ROWS
                || Resolver.isFull(partition.pendingRows(), partition.heldBytes(), 1)) partition.flush(sink);
    }

    @Override
    public synchronized void close() {
        partition.flush(sink);
        partition.close();
    }
}
