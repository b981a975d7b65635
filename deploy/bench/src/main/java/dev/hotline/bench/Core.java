package dev.hotline.bench;

import dev.hotline.protocol.BadRecordException;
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
import java.util.stream.Stream;

/** The resolver's core on a fleet's records, flushing when the Kafka loop would. */
final class Core implements AutoCloseable {
    record Took(double cpuSeconds, double wallSeconds) {}

    private final Fleet fleet;
    private final TableStore store;
    private final List<PartitionResolver> partitions;

    Core(Fleet fleet, Path storeFolder) throws IOException {
        this.fleet = fleet;
        store = TableStore.shared(storeFolder, FleetFigures.storeBytesFor(fleet), 0, Benchmarks::warn);
        Resolver resolver = new Resolver(
                store,
                new Symbols(store, new TablesAtHand(fleet.symbols()), Benchmarks::warn),
                new ResolverSettings(fleet.kind().keptLabels, ResolverSettings.DEFAULT_STACK_BUDGET));
        partitions =
                Stream.generate(resolver::newPartition).limit(Fleet.PARTITIONS).toList();
    }

    /** On one thread, with the last flush included. */
    Took run(Phase phase, Output output) throws IOException, BadRecordException, InterruptedException {
        double startSeconds = Machine.ownCpuSeconds();
        long startNanos = System.nanoTime();
        int roundsPerFlush = (int) (fleet.kind().flushInterval.toNanos() / SimulatedProcess.BATCH_NANOS);
        try (Traffic traffic = fleet.open(phase, _ -> true)) {
            for (int left = Math.max(1, phase.rounds); left > 0; left -= roundsPerFlush) {
                traffic.read(Math.min(left, roundsPerFlush) * Fleet.PROCESSES_PER_SERVICE, (service, topic, record) -> {
                    PartitionResolver partition = partitions.get(fleet.partitionOf(service));
                    if (topic == Topic.CODE) partition.addCode(0, 0, record);
                    else partition.countBatch(0, record);
                    if (partition.pendingRows() >= Resolver.MAX_PARTITION_ROWS
                            || partitions.stream()
                                            .mapToLong(PartitionResolver::pendingRows)
                                            .sum()
                                    >= Resolver.MAX_PENDING_ROWS) flush(output);
                });
                flush(output);
            }
        }
        output.check(fleet.samplesOf(phase), fleet.kind());
        return new Took(Machine.ownCpuSeconds() - startSeconds, (double) (System.nanoTime() - startNanos) / 1e9);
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
