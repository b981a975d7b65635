package dev.hotline.bench.soak;

import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.bench.ChurningFleet;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.testkit.ClickHouseLab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "hotline soak",
        sortOptions = false,
        abbreviateSynopsis = true,
        header = "Run real processes under load, break them, and check every sum.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  hotline soak --short",
            "  hotline soak --seed 2 --faults 50 --brokers 3",
            "  hotline soak --scenario servers --faults 100",
            "  hotline soak --scenario clickhouse --replicas 2",
            "  hotline soak --faults 0 --minutes 30"
        })
public final class Soak implements Callable<Integer> {
    enum Scenario {
        RESOLVERS,
        SERVERS,
        CLICKHOUSE
    }

    static final Path HOME = Path.of(System.getProperty("hotline.home", ""));

    private static final Path SHARED_MEMORY = Path.of("/dev/shm");
    private static final long START_NANOS = System.nanoTime();

    @Parameters(
            paramLabel = "CAPTURE",
            description = "Recordings of one process each, for the fleet to replay. Default: the demo's.")
    List<Path> captures = List.of(HOME.resolve("deploy/examples/routes"));

    @Option(
            names = "--scenario",
            paramLabel = "resolvers|servers|clickhouse",
            description =
                    "Break resolvers and brokers under a simulated fleet, or `up`, `serve` and an agent under posts,"
                            + " or two servers and two shards of ClickHouse."
                            + " Default: resolvers, or with --short all.")
    @Nullable
    Scenario scenario;

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "Chooses the faults, their victims and the fleet's life. Default: ${DEFAULT-VALUE}.")
    long seed = 1;

    @Option(names = "--faults", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
    int faultCount = 50;

    @Option(names = "--short", description = "A few quick faults, in a fixed order.")
    boolean isShort;

    @Option(names = "--brokers", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
    int brokerCount = 1;

    @Option(
            names = "--replicas",
            paramLabel = "N",
            description = "Of each shard of ClickHouse. Default: ${DEFAULT-VALUE}.")
    int replicaCount = 1;

    @Option(
            names = "--minutes",
            paramLabel = "N",
            description = "Then run this long with no fault, and print the memory in use. From "
                    + ResolverScenario.MIN_MINUTES_TO_LEVEL + " up, it must level off.")
    int minutes;

    @Option(
            names = "--break-transactions",
            description = "Write rows outside their transaction, to show that the harness notices.")
    boolean breaksTransactions;

    @Option(
            names = "--break-retries",
            description = "Make each retry of a post differ from the attempt before, to show the same for the servers.")
    boolean breaksRetries;

    @Option(
            names = "--break-commit",
            description = "Make every batch count that ClickHouse has stored, to show the same for that.")
    boolean breaksCommit;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final List<String> failures = new ArrayList<>();

    public static void main(String[] arguments) {

        System.exit(new CommandLine(new Soak())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    static void say(String text) {
        System.out.printf(Locale.ROOT, "%5.0f s  %s%n", seconds(), text);
    }

    /** Since the start, to the millisecond. */
    static double seconds() {
        return (double) TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - START_NANOS) / 1000;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        ScratchFolder folder = ScratchFolder.in(Files.createDirectories(HOME.resolve("target/soak")));
        try {
            if (scenario == null || scenario == Scenario.RESOLVERS) breakResolvers(folder.path());
            if (scenario == Scenario.SERVERS || (scenario == null && isShort)) breakServers(folder.path());
            if (scenario == Scenario.CLICKHOUSE || (scenario == null && isShort))
                breakHistory(folder.path().resolve("clickhouse"));
        } catch (IOException | KafkaException | CompletionException e) {
            failures.add(String.valueOf(e.getMessage()));
        }
        failures.forEach(failure -> say("FAILED: " + failure));
        if (failures.isEmpty()) folder.close();
        say(
                failures.isEmpty()
                        ? "Passed, with seed " + seed + "."
                        : "The logs and Kafka's records of seed " + seed + " are in " + folder.path() + ".");
        return failures.isEmpty() ? 0 : 1;
    }

    private void breakResolvers(Path folder) throws IOException, InterruptedException {
        SplittableRandom random = new SplittableRandom(seed);
        List<ResolverFault> faults = isShort ? ResolverFault.shortForm() : ResolverFault.deal(faultCount, random);
        try (ScratchFolder store = ScratchFolder.in(SHARED_MEMORY);
                Brokers brokers = new Brokers(folder, Math.max(1, brokerCount));
                Pipeline pipeline = new Pipeline(brokers, folder, store.path(), breaksTransactions, random)) {
            new ResolverScenario(minutes, failures).run(new ChurningFleet(captures, seed), pipeline, faults, folder);
        }
    }

    private void breakHistory(Path folder) throws IOException, InterruptedException {
        if (!ClickHouseLab.hasServer())
            throw new IOException("the scenario needs Debian's clickhouse-server and zookeeper");
        SplittableRandom random = new SplittableRandom(seed);
        List<HistoryFault> deck = HistoryFault.deck(replicaCount > 1);
        List<HistoryFault> faults = isShort ? HistoryFault.shortForm() : Fault.deal(deck, deck, faultCount, random);
        try (Brokers brokers = new Brokers(Files.createDirectories(folder), 1);
                ClickHouseLab lab = ClickHouseLab.start(folder, 2, Math.max(1, replicaCount));
                HistoryScenario history = new HistoryScenario(
                        folder, lab, Cluster.at(brokers.bootstrap()), /* restartsOften= */ !isShort, failures)) {
            brokers.awaitReady();
            history.run(faults, breaksCommit, random);
        }
    }

    private void breakServers(Path folder) throws IOException, InterruptedException {
        SplittableRandom random = new SplittableRandom(seed);
        try (ScratchFolder store = ScratchFolder.in(SHARED_MEMORY);
                Installation installation = new Installation(folder, store.path(), /* restartsOften= */ !isShort)) {
            Set<ServerFault> possible = installation.possibleFaults();
            List<ServerFault> faults = isShort
                    ? ServerFault.shortForm().stream()
                            .filter(possible::contains)
                            .toList()
                    : Fault.deal(possible, possible, faultCount, random);
            // A kill in the instant of an answer can miscount a post with neither key nor time, and CI must not fail by
            // chance.
            List<Post.Kind> posts = isShort ? List.of(Post.Kind.KEYED, Post.Kind.TIMED) : List.of(Post.Kind.values());
            new ServerScenario(installation, failures).run(faults, posts, breaksRetries, random);
        }
    }
}
