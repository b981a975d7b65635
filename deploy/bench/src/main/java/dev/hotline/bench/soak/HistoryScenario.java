package dev.hotline.bench.soak;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hotline.bench.soak.CommandNode.Moment;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.testkit.ClickHouseLab;
import dev.hotline.testkit.Ports;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** Two servers of one history on two shards. No answer may have a part of a flush, and the last must have each once. */
final class HistoryScenario implements AutoCloseable {
    private static final Duration QUERY_PAUSE = Duration.ofSeconds(1);

    /** Some freezes outlast a server's session in its group, and some do not. */
    private static final int LONGEST_FREEZE_MILLIS = 10_000;

    private final Path folder;
    private final ClickHouseLab lab;
    private final Cluster cluster;
    private final List<String> failures;
    private final List<Supervised> servers = new ArrayList<>();
    private final List<Api> apis = new ArrayList<>();
    private final Queue<String> wrongAnswers = new ConcurrentLinkedQueue<>();
    private final AtomicLong answerCount = new AtomicLong();
    private final AtomicLong refusalCount = new AtomicLong();

    HistoryScenario(Path folder, ClickHouseLab lab, Cluster cluster, boolean restartsOften, List<String> failures)
            throws IOException {
        this.folder = folder;
        this.lab = lab;
        this.cluster = cluster;
        this.failures = failures;
        for (int port : Ports.free(2)) {
            String name = "serve-" + servers.size();
            // Each starts at another end, so that rows reach the shards by several ways.
            String urls = (servers.isEmpty() ? lab.urls() : lab.urls().reversed())
                    .stream().map(URI::toString).collect(Collectors.joining(","));
            apis.add(new Api(name, port));
            servers.add(new Supervised(
                    name,
                    folder,
                    restartsOften,
                    _ -> List.of(
                            "serve",
                            "--bootstrap=" + cluster.bootstrap(),
                            "--http=" + port,
                            "--clickhouse=" + urls,
                            "--clickhouse-cluster=" + ClickHouseLab.CLUSTER)));
        }
    }

    void run(List<HistoryFault> faults, boolean breaksCommit, SplittableRandom random)
            throws IOException, InterruptedException {
        for (Supervised server : servers) server.start();
        FlushWriter flushes = new FlushWriter(cluster, random.split());
        try (flushes;
                ScheduledExecutorService asking = Executors.newSingleThreadScheduledExecutor()) {
            for (Api api : apis) {
                Patience.await(this::checkAlive, api.name() + " to be ready", api::isReady);
                var _ = asking.scheduleWithFixedDelay(
                        () -> ask(api, flushes.expected), 0, QUERY_PAUSE.toMillis(), TimeUnit.MILLISECONDS);
            }
            if (breaksCommit) {
                var _ = asking.scheduleWithFixedDelay(
                        this::commitAllThatIsStored, 0, QUERY_PAUSE.toMillis(), TimeUnit.MILLISECONDS);
            }
            for (int at = 0; at < faults.size(); at++) {
                Soak.say("Fault " + (at + 1) + ": " + faults.get(at).label());
                inject(faults.get(at), random);
                flushes.checkAlive();
            }
        }
        compare(faults.size(), flushes.expected);
    }

    /** As if rows counted with no grant. */
    private void commitAllThatIsStored() {
        try {
            lab.ask(
                    "INSERT INTO hotline.commits_local (writer, batch) SELECT DISTINCT writer, batch FROM hotline.totals");
        } catch (IllegalStateException | CompletionException _) {
            // A server is away, and the next try makes up for it.
        }
    }

    private void checkAlive() throws IOException {
        for (Supervised server : servers) server.checkAlive();
    }

    /** A query may fail while something is away. */
    private void ask(Api api, LineSums sent) {
        try {
            JsonNode flame = api.flameOfAll();
            long samples = flame.requiredAt("/summary/samples").longValue();
            answerCount.incrementAndGet();
            if (samples % FlushWriter.FLUSH_SAMPLES != 0
                    || samples > sent.sampleCount()
                    || flame.required("stacks_total").longValue()
                            != flame.requiredAt("/summary/weight").longValue())
                wrongAnswers.add(api.name() + " at " + Soak.seconds() + " s gave " + samples
                        + " samples, and stacks that weigh " + flame.get("stacks_total"));
        } catch (IOException _) {
            refusalCount.incrementAndGet();
        }
    }

    private void inject(HistoryFault fault, SplittableRandom random) throws IOException, InterruptedException {
        Supervised serve = servers.get(random.nextInt(servers.size()));
        ClickHouseLab.Node database =
                lab.servers().get(random.nextInt(lab.servers().size()));
        Duration time = Duration.ofMillis(random.nextInt(500, LONGEST_FREEZE_MILLIS));
        switch (fault.blow) {
            case KILL_SERVE, STOP_SERVE -> {
                serve.end(
                        fault.blow == HistoryFault.Blow.KILL_SERVE ? Supervised.SIGKILL : Supervised.SIGTERM,
                        fault.moment);
                serve.start();
            }
            case FREEZE_SERVE -> serve.freeze(fault.moment, time);
            case KILL_DATABASE -> {
                during(serve, fault.moment, database::kill);
                database.start();
            }
            case FREEZE_DATABASE -> {
                during(serve, fault.moment, () -> Node.signal(database.process(), "STOP"));
                try {
                    Thread.sleep(time);
                } finally {
                    Node.signal(database.process(), "CONT");
                }
            }
            case HOLD_BACK_REPLICA -> {
                // One table alone, so that the replica has commits whose rows it lacks, or rows with no offsets.
                String table = List.of("minute_lines", "minute_trees", "totals", "offsets")
                        .get(random.nextInt(4));
                database.ask("SYSTEM STOP FETCHES hotline." + table + "_local");
                Thread.sleep(time);
                inject(HistoryFault.KILL_SERVE, random);
                Thread.sleep(LONGEST_FREEZE_MILLIS);
                database.ask("SYSTEM START FETCHES hotline." + table + "_local");
            }
        }
    }

    /** The server stands still at that moment until the blow has fallen. */
    private static void during(Supervised serve, Moment moment, Patience.Check blow)
            throws IOException, InterruptedException {
        serve.awaitFrozen(moment);
        try {
            blow.run();
        } finally {
            Node.signal(serve.node().handle(), "CONT");
        }
    }

    private void compare(int faultCount, LineSums expected) throws IOException, InterruptedException {
        Soak.say(String.format(
                Locale.ROOT,
                "%d faults and %,d flushes. Meanwhile %,d queries were answered, %,d of them wrongly, and %,d failed.",
                faultCount,
                expected.sampleCount() / FlushWriter.FLUSH_SAMPLES,
                answerCount.get(),
                wrongAnswers.size(),
                refusalCount.get()));
        wrongAnswers.stream().limit(3).forEach(failures::add);
        for (Api api : apis) {
            // A history that never gets there has lost samples, and the comparison shows which.
            Patience.holdsInTime(this::checkAlive, () -> samplesOf(api) >= expected.sampleCount());
            api.lines().report(api.name(), expected, folder, failures);
            for (String service : api.servicesWhoseStacksDiffer())
                failures.add("the stacks of " + service + " in " + api.name() + " do not add up to its lines");
        }
        String inView = lab.ask("SELECT sum(self) FROM hotline.lines");
        if (Long.parseLong(inView) != expected.sampleCount()) failures.add("the view has " + inView + " samples");
        Soak.say(lab.ask("SELECT count() FROM hotline.rounds") + " rounds of upkeep ran, and "
                + lab.ask(
                        "SELECT uniqExact(writer, batch) FROM hotline.minute_lines WHERE (writer, batch) GLOBAL NOT IN (SELECT writer, batch FROM hotline.commits)")
                + " batches were stored and never committed.");
    }

    private static long samplesOf(Api api) {
        try {
            return api.flameOfAll().requiredAt("/summary/samples").longValue();
        } catch (IOException _) {
            return 0;
        }
    }

    @Override
    public void close() throws IOException {
        for (Supervised server : servers) server.close();
    }
}
