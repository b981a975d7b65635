package dev.hotline.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.lines.LineRowWriter;
import dev.hotline.protocol.stacks.StackTreeWriter;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.store.history.History;
import dev.hotline.store.history.HistoryWriter;
import dev.hotline.store.history.Retention;
import dev.hotline.store.history.Upkeep;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.zip.GZIPInputStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A real {@code serve} on a day of 20 services: how fast it takes rows from a real broker, and how fast it answers. */
final class HistoryFigures {
    private static final int SERVICES = 20;
    private static final int HOURS = 24;
    private static final int HOURS_THROUGH_KAFKA = 2;
    private static final Retention RETENTION = new Retention(Duration.ofDays(30), Duration.ofDays(2), Long.MAX_VALUE);

    private final List<ServiceMinutes> programs = new ArrayList<>();
    private final SplittableRandom random = new SplittableRandom(1);
    private final Instant start = Instant.now().truncatedTo(ChronoUnit.MINUTES).minus(Duration.ofHours(HOURS));
    private final HttpClient client = HttpClient.newHttpClient();
    private long rowCount;
    private long nodeCount;
    private final long[] samplesByService = new long[SERVICES];
    private final long[] weightByService = new long[SERVICES];

    static void print() throws IOException, InterruptedException {
        try (ScratchFolder folder = ScratchFolder.in(Machine.WORKLOADS);
                Server broker = Server.broker(folder.path().resolve("kafka"))) {
            new HistoryFigures().run(Cluster.at(broker.address()), folder.path());
        }
    }

    private Instant hour(int number) {
        return start.plus(Duration.ofHours(number));
    }

    private static Server serve(Cluster cluster, Path folder) throws IOException {
        return new Server(
                "-Xmx4g",
                "http://[\\d.:]+/",
                "serve",
                "--bootstrap",
                cluster.bootstrap(),
                "--http",
                "0",
                "--data",
                folder.toString());
    }

    private void run(Cluster cluster, Path folder) throws IOException, InterruptedException {
        for (String program : List.of("typescript", "javac"))
            programs.add(new ServiceMinutes(Machine.WORKLOADS.resolve(program)));
        publish(cluster);
        long publishedRows = rowCount;
        double ingestSeconds;
        try (Server server = serve(cluster, folder)) {
            ingestSeconds = secondsToCatchUp(server);
            printQueries(
                    "an hour of " + HOURS_THROUGH_KAFKA, server, HOURS_THROUGH_KAFKA - 1, HOURS_THROUGH_KAFKA, "300");
        }
        double upkeepSeconds = 0;
        long sizeBytes;
        long hourBytes;
        try (History history = History.open(folder, 1L << 30);
                HistoryWriter writer = history.writer(Benchmarks::warn)) {
            Upkeep upkeep = history.upkeep(RETENTION, Benchmarks::warn);
            for (int hour = HOURS_THROUGH_KAFKA; hour < HOURS; hour++) {
                for (int minute = 0; minute < 60; minute++) {
                    flush(60 * hour + minute, writer);
                    if (minute % 5 == 4) writer.commit(Map.of());
                }
                long startNanos = System.nanoTime();
                upkeep.run(hour(hour + 1));
                upkeepSeconds += (double) (System.nanoTime() - startNanos) / 1e9;
            }
            sizeBytes = upkeep.usedBytes().orElseThrow();
        }
        double upkeepPerHour = upkeepSeconds / (HOURS - HOURS_THROUGH_KAFKA);
        Benchmarks.print(
                "History: %,d rows and %,d nodes for each service and minute",
                rowCount / SERVICES / HOURS / 60, nodeCount / SERVICES / HOURS / 60);
        Benchmarks.print(
                "  from Kafka: %,d rows with their trees in %.1f s, and %.1f s to roll up an hour, so %,.0f rows a second (target 100,000)",
                publishedRows,
                ingestSeconds,
                upkeepPerHour,
                (double) publishedRows / (ingestSeconds + HOURS_THROUGH_KAFKA * upkeepPerHour));
        try (Server server = serve(cluster, folder)) {
            printQueries("an hour of " + HOURS, server, HOURS - 1, HOURS, "300");
            printQueries("the day", server, 0, HOURS, "2,000");
            Benchmarks.print("  serve: %s", server.peakMemory());
        }
        try (History history = History.open(folder, 1L << 30)) {
            Upkeep later = history.upkeep(
                    new Retention(RETENTION.age(), Duration.ZERO, RETENTION.maxBytes()), Benchmarks::warn);
            later.run(hour(HOURS + 1));
            hourBytes = later.usedBytes().orElseThrow();
        }
        Benchmarks.print(
                "  a day takes %,d MiB, and %,d MiB once only its hours are kept", sizeBytes >> 20, hourBytes >> 20);
    }

    private void flush(int minute, CountSink sink) {
        for (int service = 0; service < SERVICES; service++) {
            int number = service;
            Series series = new Series(
                    start.plusSeconds(60L * minute).toEpochMilli(),
                    "s" + service,
                    "v1",
                    Map.of(),
                    EventType.implied("cpu-clock", "nanoseconds"));
            programs.get(service % programs.size()).flush(series, random, new CountSink() {
                @Override
                public void line(LineRow row) {
                    rowCount++;
                    samplesByService[number] += row.counts().self();
                    weightByService[number] += row.counts().selfWeight();
                    sink.line(row);
                }

                @Override
                public void stacks(Series same, MergedStacks stacks) {
                    nodeCount += stacks.tree().nodeCount();
                    sink.stacks(same, stacks);
                }
            });
        }
    }

    /** In batches as a resolver's are. */
    private void publish(Cluster cluster) {
        int partitionCount = Objects.requireNonNull(cluster.ensureTopics().get(Topic.LINES));
        LineRowWriter rows = new LineRowWriter();
        try (KafkaProducer<byte[], byte[]> producer = cluster.newProducer(
                Map.of(ProducerConfig.BATCH_SIZE_CONFIG, 256 << 10, ProducerConfig.LINGER_MS_CONFIG, 100), Map.of())) {
            CountSink kafka = new CountSink() {
                @Override
                public void line(LineRow row) {
                    send(Topic.LINES, row.series(), rows.write(row));
                }

                @Override
                public void stacks(Series series, MergedStacks stacks) {
                    StackTreeWriter.write(series, stacks, record -> send(Topic.STACKS, series, record));
                }

                @SuppressWarnings("FutureReturnValueIgnored") // The history's sums are checked.
                private void send(Topic topic, Series series, byte[] record) {
                    producer.send(new ProducerRecord<>(
                            cluster.name(topic),
                            Math.floorMod(series.service().hashCode(), partitionCount),
                            null,
                            record));
                }
            };
            for (int minute = 0; minute < 60 * HOURS_THROUGH_KAFKA; minute++) flush(minute, kafka);
        }
    }

    /** From a cold start, until the rows of every service are there. Its trees are fewer records, and are checked later. */
    private double secondsToCatchUp(Server server) throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        for (int service = 0; service < SERVICES; service++) {
            while (ask(server, "timeline", service, 0, HOURS)
                            .get("steps")
                            .valueStream()
                            .mapToLong(step -> step.get("samples").asLong())
                            .sum()
                    < samplesByService[service]) Thread.sleep(500);
        }
        double seconds = (double) (System.nanoTime() - startNanos) / 1e9;
        for (int service = 0; service < SERVICES; service++) {
            if (ask(server, "flame", service, 0, HOURS_THROUGH_KAFKA)
                            .get("stacks_total")
                            .asLong()
                    != weightByService[service]) throw new IllegalStateException("the stacks lag behind the rows");
        }
        return seconds;
    }

    /** After a round on another hour that warms up the JVM. The server keeps no answers, only names and disk blocks. */
    private void printQueries(String what, Server server, int fromHour, int toHour, String targetMillis)
            throws IOException, InterruptedException {
        for (String route : List.of("flame", "top")) {
            double firstMillis = millisOf(server, route, 0, 0, 1);
            millisOfEach(server, route, 0, 1);
            double[] millis = millisOfEach(server, route, fromHour, toHour);
            double[] again = millisOfEach(server, route, fromHour, toHour);
            Benchmarks.print(
                    "  %s, %s: %,.0f ms in the median and %,.0f at the most (target %s); asked again, %,.0f and %,.0f; %,.0f for the first hour asked",
                    route,
                    what,
                    millis[SERVICES / 2],
                    millis[SERVICES - 1],
                    targetMillis,
                    again[SERVICES / 2],
                    again[SERVICES - 1],
                    firstMillis);
            if (toHour - fromHour == HOURS
                    && ask(server, route, 1, fromHour, toHour)
                                    .at("/summary/samples")
                                    .asLong()
                            != samplesByService[1]) throw new IllegalStateException("the day's samples do not add up");
        }
    }

    /** In ascending order. */
    private double[] millisOfEach(Server server, String route, int fromHour, int toHour)
            throws IOException, InterruptedException {
        double[] millis = new double[SERVICES];
        for (int service = 0; service < SERVICES; service++)
            millis[service] = millisOf(server, route, service, fromHour, toHour);
        Arrays.sort(millis);
        return millis;
    }

    private double millisOf(Server server, String route, int service, int fromHour, int toHour)
            throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        fetch(server, route, service, fromHour, toHour);
        return (double) (System.nanoTime() - startNanos) / 1e6;
    }

    private JsonNode ask(Server server, String route, int service, int fromHour, int toHour)
            throws IOException, InterruptedException {
        return new ObjectMapper().readTree(fetch(server, route, service, fromHour, toHour));
    }

    /** As a browser asks. */
    private byte[] fetch(Server server, String route, int service, int fromHour, int toHour)
            throws IOException, InterruptedException {
        URI query = URI.create(server.address() + "api/" + route + "?service=s" + service + "&from=" + hour(fromHour)
                + "&to=" + hour(toHour));
        HttpResponse<InputStream> response = client.send(
                HttpRequest.newBuilder(query).header("Accept-Encoding", "gzip").build(),
                HttpResponse.BodyHandlers.ofInputStream());
        try (InputStream body =
                response.headers().firstValue("Content-Encoding").isPresent()
                        ? new GZIPInputStream(response.body(), 1 << 16)
                        : response.body()) {
            if (response.statusCode() != 200)
                throw new IOException(query + ": " + new String(body.readAllBytes(), StandardCharsets.UTF_8));
            return body.readAllBytes();
        }
    }
}
