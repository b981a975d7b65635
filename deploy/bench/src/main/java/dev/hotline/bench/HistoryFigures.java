package dev.hotline.bench;

import static java.util.Objects.requireNonNull;

import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.Series;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.lines.LineRowWriter;
import dev.hotline.protocol.stacks.StackRecords;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.store.history.History;
import dev.hotline.store.history.HistoryWriter;
import dev.hotline.store.history.Retention;
import dev.hotline.store.history.Upkeep;
import dev.hotline.store.history.kafka.Ingestion;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A real {@code serve} on an hour of the uniform fleet, and a day of one service: how fast it takes rows, and how fast it answers. */
final class HistoryFigures {
    private static final int SERVICES = Integer.getInteger("hotline.services", FleetKind.UNIFORM.serviceCount);
    private static final int MINUTES_THROUGH_KAFKA = 3;
    private static final int HOUR = 60;
    private static final int DAY = 24 * HOUR;
    private static final int ASKED_SERVICES = 20;
    private static final long MEMORY_BYTES = 1L << 30;
    private static final Retention ALL = new Retention(Duration.ofDays(30), Duration.ofDays(2), Long.MAX_VALUE);

    private final List<ServiceMinutes> programs = new ArrayList<>();
    private final SplittableRandom random = new SplittableRandom(1);

    /** Half past, so that the hour is no whole one, as the last hour hardly ever is. */
    private final Instant start = Instant.now().truncatedTo(ChronoUnit.HOURS).minus(Duration.ofMinutes(150));

    private long rowCount;
    private long nodeCount;

    static void print() throws IOException, InterruptedException {
        try (ScratchFolder folder = ScratchFolder.in(Machine.WORKLOADS);
                Server broker = Server.broker(folder.path().resolve("kafka"))) {
            new HistoryFigures().run(Cluster.at(broker.address()), folder.path());
        }
    }

    private Instant minute(int number) {
        return start.plus(Duration.ofMinutes(number));
    }

    private String between(int fromMinute, int toMinute) {
        return "from=" + minute(fromMinute) + "&to=" + minute(toMinute);
    }

    private void run(Cluster cluster, Path folder) throws IOException, InterruptedException {
        for (String program : FleetKind.UNIFORM.programs)
            programs.add(new ServiceMinutes(Machine.WORKLOADS.resolve(program)));
        publish(cluster);
        Benchmarks.print(
                "History: %,d rows and %,d nodes for each service and minute",
                rowCount / SERVICES / MINUTES_THROUGH_KAFKA, nodeCount / SERVICES / MINUTES_THROUGH_KAFKA);
        long publishedRows = rowCount;
        double ingestSeconds;
        double ingestCpuSeconds;
        try (HistoryApi api = new HistoryApi(cluster, folder)) {
            long startNanos = System.nanoTime();
            api.awaitSamples(between(0, HOUR), samplesIn(SERVICES, MINUTES_THROUGH_KAFKA));
            while (api.ask("usage?" + between(0, HOUR) + "&limit=100000")
                            .at("/labels/0/values")
                            .valueStream()
                            .mapToLong(host -> host.get("samples").asLong())
                            .sum()
                    < samplesIn(SERVICES, MINUTES_THROUGH_KAFKA)) Thread.sleep(500);
            ingestSeconds = (double) (System.nanoTime() - startNanos) / 1e9;
            ingestCpuSeconds = Machine.cpuSecondsOf(api.server.process());
        }
        write(folder, MINUTES_THROUGH_KAFKA, HOUR, SERVICES);
        long minutesBytes = usedBytes(folder, ALL, minute(0));
        long startNanos = System.nanoTime();
        long allBytes = usedBytes(folder, ALL, minute(2 * HOUR));
        double rollUpSeconds = (double) (System.nanoTime() - startNanos) / 1e9;
        Benchmarks.print(
                "  from Kafka: %,d rows with their trees in %.1f s and %.1f s of CPU, and %.1f s to roll up an hour, so %,.0f rows a second",
                publishedRows,
                ingestSeconds,
                ingestCpuSeconds,
                rollUpSeconds,
                (double) publishedRows / (ingestSeconds + rollUpSeconds * MINUTES_THROUGH_KAFKA / HOUR));
        // The hour lies in two whole ones, each of which is rolled up.
        Benchmarks.print(
                "  a day of %d services takes %.1f GiB by the minute, and %.1f GiB by the hour",
                SERVICES, 24.0 * minutesBytes / (1 << 30), 12.0 * (allBytes - minutesBytes) / (1 << 30));
        try (HistoryApi api = new HistoryApi(cluster, folder)) {
            printQueries(api);
        }
        write(folder, HOUR - DAY, 0, 1);
        usedBytes(folder, ALL, minute(2 * HOUR));
        try (HistoryApi api = new HistoryApi(cluster, folder)) {
            for (String route : List.of("flame", "top"))
                printMillis(
                        api,
                        route + " of one service's day",
                        "none",
                        5,
                        _ -> route + "?service=" + SimulatedService.nameOf(0) + "&" + between(HOUR - DAY, HOUR));
        }
    }

    private static long samplesIn(int serviceCount, int minuteCount) {
        return (long) serviceCount * minuteCount * ServiceMinutes.MINUTE_SAMPLES;
    }

    private static long usedBytes(Path folder, Retention retention, Instant now) throws IOException {
        try (History history = History.open(folder, MEMORY_BYTES, _ -> {})) {
            Upkeep upkeep = history.upkeep(retention, Benchmarks::warn);
            upkeep.run(now);
            return upkeep.usedBytes().orElseThrow();
        }
    }

    private void write(Path folder, int fromMinute, int toMinute, int serviceCount) throws IOException {
        try (History history = History.open(folder, MEMORY_BYTES, _ -> {});
                HistoryWriter writer = history.writer(Benchmarks::warn)) {
            for (int minute = fromMinute; minute < toMinute; minute++) {
                flush(minute, serviceCount, writer, () -> {
                    if (writer.pendingRowCount() >= Ingestion.COMMIT_ROWS) writer.commit(Map.of());
                });
            }
            writer.commit(Map.of());
        }
    }

    private void flush(int minute, int serviceCount, CountSink sink, Runnable afterService) {
        programs.stream().limit(serviceCount).forEach(program -> program.draw(random));
        for (int service = 0; service < serviceCount; service++) {
            ServiceMinutes program = programs.get(service % programs.size());
            program.flush(
                    new Series(
                            minute(minute).toEpochMilli(),
                            SimulatedService.nameOf(service),
                            "v1",
                            Map.of(),
                            EventType.implied("cpu-clock", "nanoseconds")),
                    sink);
            rowCount += program.rowCount();
            nodeCount += program.nodeCount();
            afterService.run();
        }
    }

    /** In batches as a resolver's are. */
    private void publish(Cluster cluster) {
        int partitionCount = requireNonNull(cluster.ensureTopics().get(Topic.LINES));
        LineRowWriter rows = new LineRowWriter();
        try (KafkaProducer<byte[], byte[]> producer = cluster.newProducer(
                Map.of(ProducerConfig.BATCH_SIZE_CONFIG, 256 << 10, ProducerConfig.LINGER_MS_CONFIG, 100), Map.of())) {
            CountSink kafka = new StackRecords() {
                @Override
                public void line(LineRow row) {
                    send(Topic.LINES, row.series(), rows.write(row));
                }

                @Override
                protected void write(Series series, byte[] record) {
                    send(Topic.STACKS, series, record);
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
            for (int minute = 0; minute < MINUTES_THROUGH_KAFKA; minute++) flush(minute, SERVICES, kafka, () -> {});
        }
    }

    /** The server keeps no answers, only names and disk blocks. */
    private void printQueries(HistoryApi api) throws IOException, InterruptedException {
        String hour = between(0, HOUR);
        printMillis(api, "the overview", "1,000", 6, _ -> "overview?" + hour);
        printMillis(api, "the top packages", "1,000", 6, _ -> "top?by=package&" + hour);
        printMillis(api, "the timeline by service", "none", 6, _ -> "timeline?by=service&" + hour);
        int askedCount = Math.min(SERVICES, ASKED_SERVICES + 1);
        for (String route : List.of("flame", "top", "usage"))
            printMillis(
                    api,
                    route + " of one service, another each time",
                    route.equals("flame") ? "500" : "none",
                    askedCount,
                    turn -> route + "?service="
                            + SimulatedService.nameOf((turn + (route.equals("top") ? askedCount : 0)) % SERVICES) + "&"
                            + hour);
        if (api.ask("overview?" + hour).at("/summary/samples").asLong() != samplesIn(SERVICES, HOUR))
            throw new IllegalStateException("the hour's samples do not add up");
        Benchmarks.print("  serve: %s", api.server.peakMemory());
    }

    /** The first finds the JVM cold, and is given apart. */
    private static void printMillis(
            HistoryApi api, String what, String target, int turnCount, IntFunction<String> query)
            throws IOException, InterruptedException {
        double firstMillis = api.millisOf(query.apply(0));
        double[] millis = new double[turnCount - 1];
        for (int turn = 1; turn < turnCount; turn++) millis[turn - 1] = api.millisOf(query.apply(turn));
        Arrays.sort(millis);
        Benchmarks.print(
                "  %s: %,.0f ms in the median and %,.0f at the most (target %s); %,.0f the first time",
                what, millis[millis.length / 2], millis[millis.length - 1], target, firstMillis);
    }
}
