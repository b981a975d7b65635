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
import dev.hotline.protocol.topics.FlushEdge;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.store.history.History;
import dev.hotline.store.history.HistoryWriter;
import dev.hotline.store.history.Retention;
import dev.hotline.store.history.Upkeep;
import dev.hotline.store.history.duckdb.DuckDb;
import dev.hotline.store.history.kafka.Ingestion;
import dev.hotline.testkit.ClickHouseLab;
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

/** A real {@code serve} on an hour of the uniform fleet, and a day of one service: how fast it takes rows and answers, with either database. */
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
        try (ClickHouseLab lab = ClickHouseLab.start(folder.resolve("clickhouse"), 1, 1)) {
            printIntake("DuckDB", cluster, List.of(), 1, "--data", folder.toString());
            List<ProcessHandle> database = List.of(lab.servers().getFirst().process());
            for (int serverCount = 1; serverCount <= 2; serverCount++) {
                printIntake("ClickHouse", cluster, database, serverCount, "--clickhouse", lab.urlsText());
                lab.ask("DROP DATABASE hotline");
            }
            fill(folder);
            try (HistoryApi api = new HistoryApi(cluster, folder)) {
                printQueries("DuckDB", api);
            }
            long startNanos = System.nanoTime();
            Machine.run(
                    Machine.launcher(), "history", "copy", "--data", folder.toString(), "--clickhouse", lab.urlsText());
            Benchmarks.print("Copied to ClickHouse in %.0f s", secondsSince(startNanos));
            Benchmarks.print(
                    "  there a day of %d services takes %.1f GiB by the minute, and %.1f GiB by the hour",
                    SERVICES,
                    gibADay(lab, "NOT LIKE", HOUR * SERVICES + DAY - HOUR),
                    gibADay(lab, "LIKE", 2 * HOUR * SERVICES + DAY - HOUR));
            try (HistoryApi api = new HistoryApi(cluster, "--clickhouse", lab.urlsText())) {
                printQueries("ClickHouse", api);
            }
            Benchmarks.print("  its server: %s", Server.peakMemoryOf(database.getFirst()));
        }
    }

    private static double gibADay(ClickHouseLab lab, String isOfHours, int serviceMinutes) {
        String bytes =
                lab.ask("SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND table " + isOfHours + " 'hour%'");
        return Double.parseDouble(bytes) / serviceMinutes * SERVICES * DAY / (1 << 30);
    }

    private static double secondsSince(long startNanos) {
        return (double) (System.nanoTime() - startNanos) / 1e9;
    }

    /** From the start of the servers until they have stored all that Kafka has. */
    private void printIntake(
            String name, Cluster cluster, List<ProcessHandle> database, int serverCount, String... flags)
            throws IOException, InterruptedException {
        double databaseSeconds =
                -database.stream().mapToDouble(Machine::cpuSecondsOf).sum();
        long startNanos = System.nanoTime();
        List<HistoryApi> servers = new ArrayList<>();
        try {
            while (servers.size() < serverCount) servers.add(new HistoryApi(cluster, flags));
            // A commit has whole flushes, so the last rows come with their trees.
            while (servers.stream().mapToLong(HistoryApi::storedRowCount).sum() < rowCount) Thread.sleep(200);
            double seconds = secondsSince(startNanos);
            double ownSeconds = servers.stream()
                    .mapToDouble(api -> Machine.cpuSecondsOf(api.server.process()))
                    .sum();
            databaseSeconds +=
                    database.stream().mapToDouble(Machine::cpuSecondsOf).sum();
            Benchmarks.print(
                    "  into %s, by %d: %s rows with their trees in %.1f s, with %.1f s of CPU and %.1f of the database's server, so %,.0f rows a CPU second",
                    name,
                    serverCount,
                    servers.stream().map(HistoryApi::storedRowCount).toList(),
                    seconds,
                    ownSeconds,
                    databaseSeconds,
                    (double) rowCount / (ownSeconds + databaseSeconds));
            servers.getFirst().awaitSamples(between(0, HOUR), samplesIn(SERVICES, MINUTES_THROUGH_KAFKA));
        } finally {
            servers.forEach(HistoryApi::close);
        }
    }

    /** With the rest of the hour, and the day before of one service. */
    private void fill(Path folder) throws IOException {
        write(folder, MINUTES_THROUGH_KAFKA, HOUR, SERVICES);
        try (History history = new History(DuckDb.open(folder, MEMORY_BYTES, _ -> {}))) {
            Upkeep upkeep = history.upkeep(ALL, Benchmarks::warn);
            long minutesBytes = upkeep.usedBytes().orElseThrow();
            long startNanos = System.nanoTime();
            upkeep.run(minute(2 * HOUR));
            // The hour lies in two whole ones, each of which is rolled up.
            Benchmarks.print(
                    "  in DuckDB a day of %d services takes %.1f GiB by the minute, and %.1f GiB by the hour; an hour's roll-up takes %.0f s",
                    SERVICES,
                    24.0 * minutesBytes / (1 << 30),
                    12.0 * (upkeep.usedBytes().orElseThrow() - minutesBytes) / (1 << 30),
                    secondsSince(startNanos));
        }
        write(folder, HOUR - DAY, 0, 1);
        try (History history = new History(DuckDb.open(folder, MEMORY_BYTES, _ -> {}))) {
            history.upkeep(ALL, Benchmarks::warn).run(minute(2 * HOUR));
        }
    }

    private static long samplesIn(int serviceCount, int minuteCount) {
        return (long) serviceCount * minuteCount * ServiceMinutes.MINUTE_SAMPLES;
    }

    private void write(Path folder, int fromMinute, int toMinute, int serviceCount) throws IOException {
        try (History history = new History(DuckDb.open(folder, MEMORY_BYTES, _ -> {}));
                HistoryWriter writer = history.writer(Benchmarks::warn)) {
            for (int minute = fromMinute; minute < toMinute; minute++) {
                programs.stream().limit(serviceCount).forEach(program -> program.draw(random));
                for (int service = 0; service < serviceCount; service++) {
                    flush(minute, service, writer);
                    if (writer.pendingRowCount() >= Ingestion.COMMIT_ROWS) writer.commit(Map.of());
                }
            }
            writer.commit(Map.of());
        }
    }

    /** What its program has drawn last. */
    private void flush(int minute, int service, CountSink sink) {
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
    }

    /** As resolvers send them: each partition's minute is one flush. */
    @SuppressWarnings("FutureReturnValueIgnored") // The history's sums are checked.
    private void publish(Cluster cluster) {
        int partitionCount = requireNonNull(cluster.ensureTopics().get(Topic.LINES));
        LineRowWriter rows = new LineRowWriter();
        Map<Topic, List<byte[]>> records = Map.of(Topic.LINES, new ArrayList<>(), Topic.STACKS, new ArrayList<>());
        CountSink encoder = new StackRecords() {
            @Override
            public void line(LineRow row) {
                requireNonNull(records.get(Topic.LINES)).add(rows.write(row));
            }

            @Override
            protected void write(Series series, byte[] record) {
                requireNonNull(records.get(Topic.STACKS)).add(record);
            }
        };
        try (KafkaProducer<byte[], byte[]> producer = cluster.newProducer(
                Map.of(ProducerConfig.BATCH_SIZE_CONFIG, 256 << 10, ProducerConfig.LINGER_MS_CONFIG, 100), Map.of())) {
            for (int minute = 0; minute < MINUTES_THROUGH_KAFKA; minute++) {
                programs.forEach(program -> program.draw(random));
                FlushEdge edge = new FlushEdge(minute, /* hasPeer= */ true);
                for (int partition = 0; partition < partitionCount; partition++) {
                    for (int service = partition * SERVICES / partitionCount;
                            service < (partition + 1) * SERVICES / partitionCount;
                            service++) flush(minute, service, encoder);
                    for (Map.Entry<Topic, List<byte[]>> ofTopic : records.entrySet()) {
                        List<byte[]> values = ofTopic.getValue();
                        for (int at = 0; at < values.size(); at++)
                            producer.send(edge.mark(
                                    new ProducerRecord<>(
                                            cluster.name(ofTopic.getKey()), partition, null, values.get(at)),
                                    at,
                                    values.size()));
                        values.clear();
                    }
                }
            }
        }
    }

    /** The server keeps no answers, only names and disk blocks. */
    private void printQueries(String name, HistoryApi api) throws IOException, InterruptedException {
        api.awaitReady();
        Benchmarks.print("Queries of %s", name);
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
        for (String route : List.of("flame", "top"))
            printMillis(
                    api,
                    route + " of one service's day",
                    "none",
                    5,
                    _ -> route + "?service=" + SimulatedService.nameOf(0) + "&" + between(HOUR - DAY, HOUR));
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
