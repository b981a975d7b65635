package dev.hotline.bench;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.resolver.PartitionResolver;
import dev.hotline.resolver.Resolver;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.code.TableStore;
import dev.hotline.store.symbols.Symbols;
import dev.hotline.store.symbols.TablesAtHand;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The resolver's core on a fleet's records, flushing when the Kafka loop would. */
final class Core implements AutoCloseable {
    private static final long STORE_BYTES = 4L << 30;

    private final TableStore store;
    private final List<PartitionResolver> partitions;

    Core(Path storeFolder, List<NativeTable> symbols) throws IOException {
        store = TableStore.shared(storeFolder, STORE_BYTES, 0, System.err::println);
        Resolver resolver = new Resolver(
                store,
                new Symbols(store, new TablesAtHand(symbols), System.err::println),
                new ResolverSettings(Set.of(), ResolverSettings.DEFAULT_STACK_BUDGET));
        partitions =
                Stream.generate(resolver::newPartition).limit(Fleet.PARTITIONS).toList();
    }

    /** Returns the CPU seconds that it took, the last flush included. */
    double run(Fleet fleet, Phase phase, Output output) throws IOException, BadRecordException, InterruptedException {
        double startSeconds = Machine.ownCpuSeconds();
        fleet.read(phase, (service, topic, record) -> {
            PartitionResolver partition = partitions.get(Fleet.partitionOf(service));
            if (topic == Topic.CODE) partition.addCode(0, 0, record);
            else partition.countBatch(0, record);
            if (partition.pendingRows() >= Resolver.MAX_PARTITION_ROWS
                    || partitions.stream()
                                    .mapToLong(PartitionResolver::pendingRows)
                                    .sum()
                            >= Resolver.MAX_PENDING_ROWS) flush(output);
        });
        flush(output);
        output.check(fleet.samplesOf(phase));
        return Machine.ownCpuSeconds() - startSeconds;
    }

    long storeBytes() {
        store.refresh();
        return store.sharedBytes();
    }

    private void flush(Output output) {
        for (PartitionResolver partition : partitions) partition.flush(output);
    }

    @Override
    public void close() {
        store.close();
    }
}
