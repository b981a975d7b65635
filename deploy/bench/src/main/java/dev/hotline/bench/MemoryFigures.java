package dev.hotline.bench;

import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.sink.MemorySink;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.resolver.PartitionResolver;
import dev.hotline.resolver.Resolver;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.code.TableStore;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/** What a resolver's core keeps for the live code of many processes, and how that and its time grow with them. */
final class MemoryFigures {
    private static final int ENTRIES = 10_000;
    private static final int SERVICES = 4;

    private final PartitionResolver partition;
    private long ownNanos;

    private MemoryFigures(PartitionResolver partition) {
        this.partition = partition;
    }

    static void print() throws IOException {
        Program program = new Program(Snapshot.of(Machine.WORKLOADS.resolve("javac"))).resize(ENTRIES);
        List<Build> builds = IntStream.range(0, SERVICES)
                .mapToObj(number -> new Build(program, number))
                .toList();
        // The first warms up the JIT, and has one copy of each table.
        for (int processCount : List.of(SERVICES, 200, 200, 2000)) {
            try (ScratchFolder folder = ScratchFolder.in(Machine.SHARED_MEMORY);
                    TableStore store = TableStore.shared(folder.path(), 1L << 30, 0, Benchmarks::warn)) {
                long emptyBytes = heapBytes();
                try (PartitionResolver partition = new Resolver(
                                store, new ResolverSettings(Set.of(), ResolverSettings.DEFAULT_STACK_BUDGET))
                        .newPartition()) {
                    MemoryFigures figures = new MemoryFigures(partition);
                    figures.run(builds, processCount);
                    long entryCount = (long) processCount * program.entries.size();
                    long heapBytes = heapBytes() - emptyBytes;
                    store.refresh();
                    Benchmarks.print(
                            "Memory, %,d processes of %,d entries: %,d MiB of heap, or %.1f bytes an entry (target 64 at 2,000); %,d MiB of store; %.1f s",
                            partition.openEpochs(),
                            program.entries.size(),
                            heapBytes >> 20,
                            (double) heapBytes / (double) entryCount,
                            store.sharedBytes() >> 20,
                            (double) figures.ownNanos / 1e9);
                }
            }
        }
    }

    private static long heapBytes() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    /** Each process opens, and sends one batch. */
    private void run(List<Build> builds, int processCount) {
        AtomicBoolean isOver = new AtomicBoolean();
        SplittableRandom random = new SplittableRandom(1);
        MemorySink sink = new MemorySink((topic, offset, record) -> {
            if (!isOver.get()) receive(topic, offset, record);
        });
        try (HotlineProducer producer = HotlineProducer.builder().blocking().writeTo(sink)) {
            for (int number = 0; number < processCount; number++) {
                new SimulatedProcess(
                                builds.get(number % SERVICES),
                                producer,
                                new ProcessLabels(SimulatedService.nameOf(number % SERVICES), "1.0", Map.of()),
                                random.split())
                        .runBatch(0);
                SimulatedService.flush(producer);
            }
            // So that the epochs stay open.
            isOver.set(true);
        }
        long startNanos = System.nanoTime();
        Output output = new Output(Set.of());
        partition.flush(output);
        ownNanos += System.nanoTime() - startNanos;
        output.check((long) processCount * SimulatedProcess.BATCH_SAMPLES, FleetKind.UNIFORM);
    }

    private void receive(Topic topic, long offset, byte[] record) throws BadRecordException {
        long startNanos = System.nanoTime();
        if (topic == Topic.CODE) partition.addCode(offset, 0, record);
        else partition.countBatch(0, record);
        ownNanos += System.nanoTime() - startNanos;
    }
}
