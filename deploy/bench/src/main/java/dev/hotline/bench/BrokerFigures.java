package dev.hotline.bench;

import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A real resolver process on a fleet's traffic: its start, some minutes at the fleet's own pace, and its restart. */
final class BrokerFigures implements AutoCloseable {
    /** So that the last batch comes a little before a flush, and not after it. */
    private static final Duration EARLY_END = Duration.ofSeconds(6);

    private final Fleet fleet;
    private final ScratchFolder data = ScratchFolder.in(Machine.WORKLOADS);
    private final ScratchFolder store = ScratchFolder.in(Machine.SHARED_MEMORY);
    private final Server broker = Server.broker(data.path());
    private final Cluster cluster = Cluster.at(broker.address());
    private long publishedSamples;

    BrokerFigures(Fleet fleet) throws IOException {
        this.fleet = fleet;
    }

    void print(double decodingNanos, double pprofBytes) throws IOException, BadRecordException, InterruptedException {
        FleetPublisher publisher = new FleetPublisher(fleet, cluster);
        publish(publisher, Phase.OPENING, Duration.ZERO);
        publish(publisher, Phase.FIRST, Duration.ZERO);
        long startNanos = System.nanoTime();
        try (ResolverProcess resolver = startResolver()) {
            printStart("with an empty store", resolver, startNanos);
            publish(publisher, Phase.WARM_UP, Duration.ZERO);
            double warmSeconds = resolver.awaitCommitted(publishedSamples);
            Benchmarks.print("  %.1f s of CPU with two more batches of each", warmSeconds);
            long[] logBytesBefore = logBytes();
            long rowsBefore = resolver.metric("hotline_rows_total");
            startNanos = System.nanoTime();
            Duration measured = Duration.ofNanos(Phase.MEASURED.rounds * SimulatedProcess.BATCH_NANOS);
            publish(publisher, Phase.MEASURED, measured.minus(EARLY_END));
            double nanos =
                    1e9 * (resolver.awaitCommitted(publishedSamples) - warmSeconds) / fleet.samplesOf(Phase.MEASURED);
            Benchmarks.print(
                    "The resolver's process: %.0f ns a sample, or %,.0f a second; %,d rows in %.0f s for the fleet's %d; %s",
                    nanos,
                    1e9 / nanos,
                    resolver.metric("hotline_rows_total") - rowsBefore,
                    secondsSince(startNanos),
                    measured.toSeconds(),
                    resolver.server.peakMemory());
            Benchmarks.compare("only decoding format 1", "ns", decodingNanos, nanos, "target 0.29");
            printBytes(logBytesBefore, pprofBytes);
            resolver.server.process().destroyForcibly();
        }
        publishedSamples = 0;
        publish(publisher, Phase.LAST, Duration.ZERO);
        startNanos = System.nanoTime();
        try (ResolverProcess resolver = startResolver()) {
            printStart("after a kill, with the store kept", resolver, startNanos);
        }
    }

    private void publish(FleetPublisher publisher, Phase phase, Duration duration)
            throws IOException, BadRecordException, InterruptedException {
        publisher.publish(phase, duration);
        publishedSamples += fleet.samplesOf(phase);
    }

    private ResolverProcess startResolver() throws IOException {
        List<String> options = new ArrayList<>(List.of(
                "--flush",
                fleet.kind().flushInterval.toSeconds() + "s",
                "--store-size",
                (FleetFigures.storeBytesFor(fleet) >> 20) + "M"));
        fleet.kind().keptLabels.forEach(label -> options.addAll(List.of("--keep-label", label)));
        return new ResolverProcess(
                Machine.launcher(), "-Xmx" + FleetFigures.heapBytesFor(fleet), cluster, store.path(), options);
    }

    private void printStart(String how, ResolverProcess resolver, long startNanos)
            throws IOException, InterruptedException {
        double cpuSeconds = resolver.awaitCommitted(publishedSamples);
        Benchmarks.print(
                "From a start %s until a batch of every process is counted: %.1f s of CPU, and %.1f s in all",
                how, cpuSeconds, secondsSince(startNanos));
    }

    private static double secondsSince(long startNanos) {
        return (double) (System.nanoTime() - startNanos) / 1e9;
    }

    private void printBytes(long[] logBytesBefore, double pprofBytes) throws IOException {
        long[] after = logBytes();
        double[] bytes = IntStream.range(0, after.length)
                .mapToDouble(i -> (double) (after[i] - logBytesBefore[i]) / (double) fleet.samplesOf(Phase.MEASURED))
                .toArray();
        Benchmarks.print("Bytes a sample: %.1f of samples and %.1f of code in", bytes[0], bytes[1]);
        if (!Double.isNaN(pprofBytes))
            Benchmarks.print("  that is %.2f of pprof's (target 0.4 at most)", (bytes[0] + bytes[1]) / pprofBytes);
        Benchmarks.print(
                "  %.1f of lines and %.1f of stacks out, or %.2f of those in (target under 1)",
                bytes[2], bytes[3], (bytes[2] + bytes[3]) / (bytes[0] + bytes[1]));
    }

    /** A broker stores compressed batches as they crossed the wire. */
    private long[] logBytes() throws IOException {
        try (Stream<Path> walk = Files.walk(data.path())) {
            List<Path> logs =
                    walk.filter(file -> file.toString().endsWith(".log")).toList();
            return Stream.of(Topic.SAMPLES, Topic.CODE, Topic.LINES, Topic.STACKS)
                    .mapToLong(topic -> logs.stream()
                            .filter(file -> file.toString().contains(cluster.name(topic) + "-"))
                            .mapToLong(file -> file.toFile().length())
                            .sum())
                    .toArray();
        }
    }

    @Override
    public void close() throws IOException {
        broker.close();
        store.close();
        data.close();
    }
}
