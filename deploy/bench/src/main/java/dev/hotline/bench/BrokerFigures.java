package dev.hotline.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.producer.sink.KafkaSink;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.SymbolPublisher;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.SampleBatch;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/** A real resolver process on a fleet's minute, which reaches a real broker at the fleet's own pace. */
final class BrokerFigures implements AutoCloseable {
    /** A little short of a minute, so that it falls between two flushes. */
    private static final long MINUTE_NANOS = TimeUnit.SECONDS.toNanos(54);

    private static final int BATCHES_PER_ROUND_TRIP = 64;

    private record Waiting(int partition, ByteString batch, Future<RecordMetadata> code) {}

    private final Fleet fleet;
    private final ScratchFolder data = ScratchFolder.in(Machine.WORKLOADS);
    private final ScratchFolder store = ScratchFolder.in(Machine.SHARED_MEMORY);
    private final Deque<Server> servers = new ArrayDeque<>();
    private final Cluster cluster;
    private final Map<Integer, Future<RecordMetadata>> lastCode = new HashMap<>();
    private long publishedSamples;

    BrokerFigures(Fleet fleet) throws IOException {
        this.fleet = fleet;
        servers.push(Server.broker(data.path()));
        cluster = Cluster.at(servers.element().address());
    }

    /** Returns the address in its first line. */
    private String start(String heap, String addressRegex, String... arguments) throws IOException {
        servers.push(new Server(heap, addressRegex, arguments));
        return servers.element().address();
    }

    void print(double coreNanos, double pprofBytes) throws IOException, BadRecordException, InterruptedException {
        try (SymbolPublisher publisher = new SymbolPublisher(cluster, Benchmarks::warn)) {
            fleet.symbols().forEach(publisher::publish);
        }
        publish(Phase.OPENING, 0);
        publish(Phase.WARM_UP, 0);
        URI metrics = URI.create(start(
                "-Xmx10g",
                "http://\\S+/metrics",
                "resolver",
                "--bootstrap",
                cluster.bootstrap(),
                "--flush",
                "60s",
                "--http",
                "0",
                "--store",
                store.path().toString(),
                "--store-size",
                "4G"));
        double warmSeconds = cpuSecondsOnceCommitted(metrics);
        long[] before = logBytes();
        publish(Phase.MINUTE, MINUTE_NANOS);
        double samples = (double) fleet.samplesOf(Phase.MINUTE);
        double nanos = 1e9 * (cpuSecondsOnceCommitted(metrics) - warmSeconds) / samples;
        long[] after = logBytes();
        double[] bytes = IntStream.range(0, after.length)
                .mapToDouble(i -> (after[i] - before[i]) / samples)
                .toArray();
        Benchmarks.print(
                "The resolver process: %.0f ns a sample, or %,.0f a second, after %.0f s to start and warm up; %s",
                nanos, 1e9 / nanos, warmSeconds, servers.element().peakMemory());
        Benchmarks.compare("its core alone", "ns", coreNanos, nanos, "target 0.6");
        Benchmarks.print("Bytes a sample: %.1f of samples and %.1f of code in", bytes[0], bytes[1]);
        if (pprofBytes > 0)
            Benchmarks.print("  that is %.2f of pprof's (target 0.5 at most)", (bytes[0] + bytes[1]) / pprofBytes);
        Benchmarks.print(
                "  %.1f of lines and %.1f of stacks out, or %.2f of those in (target under 1)",
                bytes[2], bytes[3], (bytes[2] + bytes[3]) / (bytes[0] + bytes[1]));
    }

    /** With the client's own settings, so each record is compressed alone, as on its host. */
    private void publish(Phase phase, long durationNanos) throws IOException, BadRecordException, InterruptedException {
        long startNanos = System.nanoTime();
        long batchCount = (long) fleet.processCount() * Math.max(1, phase.batchesPerProcess);
        AtomicLong sentCount = new AtomicLong();
        List<Waiting> waiting = new ArrayList<>();
        // The opening is 20 GB, and its size is not measured.
        Map<String, Object> tuning = Map.of(
                ProducerConfig.BATCH_SIZE_CONFIG,
                0,
                ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION,
                5,
                ProducerConfig.COMPRESSION_ZSTD_LEVEL_CONFIG,
                phase == Phase.OPENING ? 1 : KafkaSink.ZSTD_LEVEL);
        try (KafkaProducer<byte[], byte[]> producer = cluster.newProducer(tuning, Map.of())) {
            fleet.read(phase, (service, topic, record) -> {
                int partition = Fleet.partitionOf(service);
                if (topic == Topic.CODE) {
                    lastCode.put(
                            service, producer.send(new ProducerRecord<>(cluster.name(topic), partition, null, record)));
                    return;
                }
                waiting.add(new Waiting(
                        partition, UnsafeByteOperations.unsafeWrap(record), requireNonNull(lastCode.get(service))));
                if (waiting.size() == 2 * BATCHES_PER_ROUND_TRIP)
                    send(waiting.subList(0, BATCHES_PER_ROUND_TRIP), producer);
                TimeUnit.NANOSECONDS.sleep(
                        startNanos + sentCount.incrementAndGet() * durationNanos / batchCount - System.nanoTime());
            });
            send(waiting, producer);
        }
        publishedSamples += fleet.samplesOf(phase);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A lost batch shows in the count.
    private void send(List<Waiting> batches, KafkaProducer<byte[], byte[]> producer) {
        for (Waiting each : batches) {
            // A second header is merged into the first.
            ByteString offset = SampleBatch.newBuilder()
                    .setHeader(BatchHeader.newBuilder()
                            .setCodeOffset(Cluster.await(each.code).offset()))
                    .build()
                    .toByteString();
            producer.send(new ProducerRecord<>(
                    cluster.name(Topic.SAMPLES),
                    each.partition,
                    null,
                    each.batch.concat(offset).toByteArray()));
        }
        batches.clear();
    }

    private double cpuSecondsOnceCommitted(URI metrics) throws IOException, InterruptedException {
        for (Instant deadline = Instant.now().plus(Duration.ofMinutes(30));
                Instant.now().isBefore(deadline);
                Thread.sleep(250)) {
            String page;
            try (InputStream in = metrics.toURL().openStream()) {
                page = new String(in.readAllBytes(), UTF_8);
            }
            if (valueOf(page, "hotline_samples_total") != publishedSamples) continue;
            if (valueOf(page, "hotline_unresolved_samples_total{reason=\"code lost\"}") != 0)
                throw new IOException("code was lost");
            return Machine.cpuSecondsOf(servers.element().process());
        }
        throw new IOException("the resolver never counted exactly " + publishedSamples + " samples");
    }

    private static long valueOf(String page, String metric) {
        return page.lines()
                .filter(line -> line.startsWith(metric + " "))
                .mapToLong(line -> (long) Double.parseDouble(line.substring(metric.length())))
                .findFirst()
                .orElse(-1);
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
        servers.forEach(Server::close);
        store.close();
        data.close();
    }
}
