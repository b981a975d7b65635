package dev.hotline.bench;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.UnsafeByteOperations;
import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.SampleBatch;
import dev.hotline.resolver.settings.ResolverSettings;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The resolver's core on a fleet, beside its baselines. Times are the CPU time of all this JVM's threads. */
final class CoreFigures {
    /** One service of each program. The plain resolver could not hold a fleet, and a small one flatters it. */
    private static final Fleet SAMPLE = new Fleet(Fleet.PROGRAMS.size());

    private static final Set<String> SAMPLE_SERVICES = IntStream.range(0, SAMPLE.serviceCount())
            .mapToObj(SimulatedService::nameOf)
            .collect(Collectors.toSet());
    private static final int BATCHES_PER_PPROF = 11;

    private final Fleet fleet;
    private final Output output = new Output(SAMPLE_SERVICES);
    private double openingSeconds;
    private double coreNanos;
    private double pprofBytes;
    private long frameCount;
    private long nodeCount;
    private long addressCount;
    private long loadCount;

    CoreFigures(Fleet fleet) {
        this.fleet = fleet;
    }

    /** For each sample, from compressed records to encoded lines and stacks. */
    double coreNanos() {
        return coreNanos;
    }

    double pprofBytes() {
        return pprofBytes;
    }

    void printCore(Path storeFolder) throws IOException, BadRecordException, InterruptedException {
        long samples = fleet.samplesOf(Phase.MINUTE);
        try (Core core = new Core(storeFolder, fleet.symbols())) {
            openingSeconds = core.run(fleet, Phase.OPENING, new Output(Set.of()));
            core.run(fleet, Phase.WARM_UP, new Output(Set.of()));
            coreNanos = 1e9 * core.run(fleet, Phase.MINUTE, output) / samples;
            System.gc();
            Benchmarks.print(
                    "Core, %,d processes: %.0f ns a sample, or %,.0f a second; %,d rows and %,d nodes flushed, in %,d MiB; %,d MiB of heap kept, and %,d of store",
                    fleet.processCount(),
                    coreNanos,
                    1e9 / coreNanos,
                    output.rowCount,
                    output.nodeCount,
                    output.sizeBytes >> 20,
                    ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20,
                    core.storeBytes() >> 20);
        }
    }

    void printRegistration(Path filledStore) throws IOException, BadRecordException, InterruptedException {
        double rebuildSeconds;
        System.gc();
        try (Core core = new Core(filledStore, fleet.symbols())) {
            rebuildSeconds = core.run(fleet, Phase.OPENING, new Output(Set.of()));
        }
        double decodeSeconds = decode(fleet, Phase.OPENING);
        Benchmarks.print(
                "Code, %,d changes: %.1f s into an empty store, and %.1f s after a restart",
                loadCount, openingSeconds, rebuildSeconds);
        Benchmarks.compare("only decoding", "s", decodeSeconds, openingSeconds, "target 0.33");
        Benchmarks.compare("the same, after a restart", "s", decodeSeconds, rebuildSeconds, "target 0.33");
    }

    /** Each service's first process alone. */
    void printNewTables() throws IOException, BadRecordException, InterruptedException {
        Fleet firsts = new Fleet(fleet.serviceCount(), 1);
        try (ScratchFolder store = ScratchFolder.in(Machine.SHARED_MEMORY);
                Core core = new Core(store.path(), List.of())) {
            double seconds = core.run(firsts, Phase.OPENING, new Output(Set.of()));
            Benchmarks.compare(
                    "the same, where every table is new", "s", decode(firsts, Phase.OPENING), seconds, "no target");
        }
    }

    void printDecoding() throws IOException, BadRecordException, InterruptedException {
        double samples = (double) fleet.samplesOf(Phase.MINUTE);
        decode(fleet, Phase.WARM_UP);
        Benchmarks.compare(
                "only decompressing and decoding",
                "ns",
                1e9 * decode(fleet, Phase.MINUTE) / samples,
                coreNanos,
                "target 0.2");
        Benchmarks.print(
                "  a sample has %.1f frames, %.1f tree nodes and %.1f distinct addresses; %,d code changes came meanwhile",
                frameCount / samples, nodeCount / samples, addressCount / samples, loadCount);
    }

    /** Batches by the core's own decoder, and code by generated classes, which copy no table. */
    private double decode(Fleet read, Phase phase) throws IOException, BadRecordException, InterruptedException {
        frameCount = nodeCount = addressCount = loadCount = 0;
        Batch batch = new Batch();
        System.gc();
        double startSeconds = Machine.ownCpuSeconds();
        read.read(phase, (_, topic, record) -> {
            if (topic == Topic.CODE) {
                CodedInputStream in = UnsafeByteOperations.unsafeWrap(record).newCodedInput();
                in.enableAliasing(true);
                loadCount += CodeRecord.parseFrom(in).getEventsCount();
                return;
            }
            batch.decode(record);
            frameCount += batch.frameCount();
            nodeCount += batch.nodeCount();
            addressCount += batch.addressCount();
        });
        return Machine.ownCpuSeconds() - startSeconds;
    }

    void printPlain() throws IOException, BadRecordException, InterruptedException {
        // It joins no runs afterwards, so with a fifth of the budget it merges as many stacks as the core.
        PlainResolver plain = new PlainResolver(SAMPLE.symbols(), ResolverSettings.DEFAULT_STACK_BUDGET / 5);
        for (Phase phase : Phase.values()) {
            Output plainOutput = new Output(SAMPLE_SERVICES);
            System.gc();
            double startSeconds = Machine.ownCpuSeconds();
            SAMPLE.read(phase, (_, topic, record) -> {
                if (topic == Topic.CODE) plain.addCode(record);
                else plain.countBatch(record);
            });
            plain.flush(plainOutput);
            double nanos = 1e9 * (Machine.ownCpuSeconds() - startSeconds) / SAMPLE.samplesOf(phase);
            plainOutput.check(SAMPLE.samplesOf(phase));
            if (phase != Phase.MINUTE) continue;
            output.checkAgainst(plainOutput);
            Benchmarks.compare("the plain resolver, with equal rows", "ns", nanos, coreNanos, "target 25");
        }
        measurePprof(plain);
    }

    private void measurePprof(PlainResolver plain) throws IOException, BadRecordException, InterruptedException {
        IntSummaryStatistics sizes = new IntSummaryStatistics();
        int[] batchCounts = new int[SAMPLE.serviceCount()];
        SAMPLE.read(Phase.MINUTE, (service, topic, record) -> {
            if (topic != Topic.SAMPLES) return;
            SampleBatch batch = SampleBatch.parseFrom(record);
            if (batch.getSampleNodesCount() > 0 && batchCounts[service]++ % BATCHES_PER_PPROF == 0)
                sizes.accept(Pprof.gzippedBytes(batch, plain.spaceOf(batch)));
        });
        pprofBytes = sizes.getAverage() / SimulatedProcess.BATCH_SAMPLES;
        Benchmarks.print("  as gzipped pprof, a sample takes %.1f bytes", pprofBytes);
    }
}
