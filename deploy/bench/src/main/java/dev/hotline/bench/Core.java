package dev.hotline.bench;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.resolver.PartitionResolver;
import dev.hotline.resolver.Resolver;
import dev.hotline.resolver.Rounds;
import dev.hotline.resolver.count.BatchPlace;
import dev.hotline.resolver.settings.Accounts;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.code.TableStore;
import dev.hotline.store.symbols.Symbols;
import dev.hotline.store.symbols.TablesAtHand;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The resolver's core on a fleet's records, flushing when the Kafka loop would. */
final class Core implements AutoCloseable {
    private record Partition(PartitionResolver resolver, Rounds<byte[]> batches) {}

    /** The loop lets batches gather for two seconds. */
    private static final int GATHERINGS_PER_ROUND = 5;

    private final Fleet fleet;
    private final TableStore store;
    private final int threadCount;
    /** Thread {@code n} has those whose numbers leave that remainder. */
    private final List<Partition> partitions = new ArrayList<>();

    Core(Fleet fleet, Path storeFolder, int threadCount) throws IOException {
        this.fleet = fleet;
        this.threadCount = threadCount;
        store = TableStore.shared(
                storeFolder, FleetFigures.storeBytesFor(fleet), TableStore.halfTheHeapBytes(), Benchmarks::warn);
        TablesAtHand tables = new TablesAtHand(fleet.symbols());
        ResolverSettings settings =
                new ResolverSettings(fleet.kind().keptLabels, ResolverSettings.DEFAULT_STACK_BUDGET);
        Accounts accounts = new Accounts(settings.quotas());
        List<Resolver> threads = Stream.generate(
                        () -> new Resolver(store, new Symbols(store, tables, Benchmarks::warn), settings, accounts))
                .limit(threadCount)
                .toList();
        for (int number = 0; number < Fleet.PARTITIONS; number++)
            partitions.add(new Partition(threads.get(number % threadCount).newPartition(), new Rounds<>()));
    }

    /** With the last flush included. */
    Timed run(Phase phase, Output output) throws InterruptedException {
        double startSeconds = Machine.ownCpuSeconds();
        long startNanos = System.nanoTime();
        List<Callable<Output>> work = IntStream.range(0, threadCount)
                .<Callable<Output>>mapToObj(thread -> () -> run(phase, thread, output.newPart()))
                .toList();
        try (ExecutorService threads = Executors.newFixedThreadPool(threadCount)) {
            for (Future<Output> part : threads.invokeAll(work)) output.add(Cluster.await(part));
        }
        output.check(fleet.samplesOf(phase), fleet.kind());
        return new Timed((double) (System.nanoTime() - startNanos) / 1e9, Machine.ownCpuSeconds() - startSeconds);
    }

    private Output run(Phase phase, int thread, Output output)
            throws IOException, BadRecordException, InterruptedException {
        List<Partition> own = IntStream.range(0, partitions.size())
                .filter(number -> number % threadCount == thread)
                .mapToObj(partitions::get)
                .toList();
        int roundsPerFlush = (int) (fleet.kind().flushInterval.toNanos() / SimulatedProcess.BATCH_NANOS);
        try (Traffic traffic = fleet.open(phase, service -> fleet.partitionOf(service) % threadCount == thread)) {
            for (int left = Math.max(1, phase.rounds); left > 0; left -= roundsPerFlush) {
                for (int gathered = Math.min(left, roundsPerFlush) * GATHERINGS_PER_ROUND; gathered > 0; gathered--) {
                    traffic.read(Fleet.PROCESSES_PER_SERVICE / GATHERINGS_PER_ROUND, (service, topic, record) -> {
                        Partition partition = partitions.get(fleet.partitionOf(service));
                        if (topic == Topic.CODE) partition.resolver.addCode(0, 0, record);
                        else
                            partition.batches.add(
                                    new Rounds.Waiting<>(record, SimulatedService.nameOf(service), 0, record.length));
                    });
                    for (Partition partition : own) count(partition, own, output);
                }
                own.forEach(each -> each.resolver.flush(output));
            }
        }
        own.forEach(each -> each.resolver.settleTables());
        return output;
    }

    private void count(Partition partition, List<Partition> ofThread, Output output) throws BadRecordException {
        while (partition.batches.startRound(1, Rounds.roundBytesFor(Fleet.PARTITIONS)) != null) {
            while (!partition.batches.round().isEmpty())
                partition.resolver.countBatch(
                        new BatchPlace(0, 0),
                        0,
                        0,
                        partition.batches.round().removeFirst().record());
            long heldBytes = ofThread.stream()
                    .mapToLong(each -> each.resolver.heldBytes())
                    .sum();
            if (Resolver.isFull(partition.resolver.pendingRows(), heldBytes, threadCount))
                ofThread.forEach(each -> each.resolver.flush(output));
        }
    }

    long storeBytes() {
        store.refresh();
        return store.sharedBytes();
    }

    @Override
    public void close() {
        store.close();
    }
}
