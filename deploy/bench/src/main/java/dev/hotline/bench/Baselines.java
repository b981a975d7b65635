package dev.hotline.bench;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.UnsafeByteOperations;
import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.SampleBatch;
import dev.hotline.resolver.settings.ResolverSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LongSummaryStatistics;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What else could be done with a fleet's records, for each sample. They run on one service of each program, since neither
 * the plain resolver nor pprof could hold a fleet. That favours them.
 */
final class Baselines {
    /** So that pprof's arguments fit a command line, and its profiles the memory. */
    private static final int BATCHES_PER_PPROF = 11;

    private final Fleet sample;
    private final PlainResolver plain;
    private long frameCount;
    private long nodeCount;
    private long addressCount;
    private double pprofBytes = Double.NaN;

    Baselines(Fleet fleet) throws IOException {
        sample = fleet.sample();
        // It joins no runs afterwards, so with a fifth of the budget it merges as many stacks as the core.
        plain = new PlainResolver(sample.symbols(), fleet.kind().keptLabels, ResolverSettings.DEFAULT_STACK_BUDGET / 5);
    }

    Output newOutput() {
        return new Output(IntStream.range(0, sample.serviceCount())
                .mapToObj(SimulatedService::nameOf)
                .collect(Collectors.toSet()));
    }

    /** Returns the nanoseconds of only decompressing and decoding, as the median of five runs. */
    double printDecoding() throws IOException, BadRecordException, InterruptedException {
        double samples = (double) sample.samplesOf(Phase.MEASURED);
        double[] seconds = new double[5];
        for (int run = 0; run < seconds.length; run++) seconds[run] = decode();
        Arrays.sort(seconds);
        double nanos = 1e9 * seconds[seconds.length / 2] / samples;
        Benchmarks.print(
                "Only decoding format 1: %.0f ns a sample, which has %.1f frames, %.1f tree nodes and %.1f distinct addresses",
                nanos, frameCount / samples, nodeCount / samples, addressCount / samples);
        return nanos;
    }

    /** Batches by the core's own decoder, and code by generated classes, which copy no table. */
    private double decode() throws IOException, BadRecordException, InterruptedException {
        frameCount = nodeCount = addressCount = 0;
        Batch batch = new Batch();
        System.gc();
        double startSeconds = Machine.ownCpuSeconds();
        sample.read(Phase.MEASURED, (_, topic, record) -> {
            if (topic == Topic.CODE) {
                CodedInputStream in = UnsafeByteOperations.unsafeWrap(record).newCodedInput();
                in.enableAliasing(true);
                Labels.check(CodeRecord.parseFrom(in).getEpoch());
                return;
            }
            batch.decode(record);
            frameCount += batch.stackFrameCount();
            nodeCount += batch.nodeCount();
            addressCount += batch.frameCount();
        });
        return Machine.ownCpuSeconds() - startSeconds;
    }

    /** {@code ofCore} must have the same rows. */
    void printPlain(Output ofCore, double coreNanos) throws IOException, BadRecordException, InterruptedException {
        for (Phase phase : EnumSet.range(Phase.OPENING, Phase.MEASURED)) {
            Output output = newOutput();
            System.gc();
            double startSeconds = Machine.ownCpuSeconds();
            sample.read(phase, (_, topic, record) -> {
                if (topic == Topic.CODE) plain.addCode(record);
                else plain.countBatch(record);
            });
            plain.flush(output);
            double seconds = Machine.ownCpuSeconds() - startSeconds;
            output.check(sample.samplesOf(phase), sample.kind());
            if (phase != Phase.MEASURED) continue;
            ofCore.checkAgainst(output);
            Benchmarks.compare(
                    "the plain resolver, with equal rows",
                    "ns",
                    1e9 * seconds / sample.samplesOf(phase),
                    coreNanos,
                    "target 25");
        }
    }

    /** After {@link #printPlain}, which reads the code. pprof merges each service's batches, as profiles that are already resolved. */
    void printPprof(double coreNanos) throws IOException, BadRecordException, InterruptedException {
        try (ScratchFolder folder = ScratchFolder.in(Machine.WORKLOADS)) {
            int[] batchCounts = new int[sample.serviceCount()];
            LongSummaryStatistics sizes = new LongSummaryStatistics();
            LongSummaryStatistics samples = new LongSummaryStatistics();
            sample.read(Phase.MEASURED, (service, topic, record) -> {
                if (topic != Topic.SAMPLES) return;
                SampleBatch batch = SampleBatch.parseFrom(record);
                if (batch.getSampleNodesCount() == 0 || batchCounts[service]++ % BATCHES_PER_PPROF != 0) return;
                byte[] profile = Pprof.gzipped(batch, plain.spaceOf(batch));
                Files.write(folder.path().resolve(service + "-" + sizes.getCount() + ".pprof"), profile);
                sizes.accept(profile.length);
                samples.accept(batch.getSampleNodesCount());
            });
            pprofBytes = (double) sizes.getSum() / (double) samples.getSum();
            double seconds = 0;
            for (int service = 0; service < sample.serviceCount(); service++)
                seconds += Timed.of(folder.path(), "../pprof -symbolize=none -proto " + service + "-*.pprof")
                        .cpuSeconds();
            Benchmarks.compare(
                    "go tool pprof, only merging", "ns", 1e9 * seconds / samples.getSum(), coreNanos, "no target");
            Benchmarks.print("  as gzipped pprof, a sample takes %.1f bytes", pprofBytes);
        }
    }

    /** NaN unless {@link #printPprof} has run. */
    double pprofBytes() {
        return pprofBytes;
    }
}
