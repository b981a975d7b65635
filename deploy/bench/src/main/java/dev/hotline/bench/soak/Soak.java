package dev.hotline.bench.soak;

import dev.hotline.app.ScratchFolder;
import dev.hotline.bench.ChurningFleet;
import dev.hotline.protocol.kafka.Cluster;
import dev.hotline.protocol.kafka.SymbolPublisher;
import dev.hotline.store.profile.kafka.Backlog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "hotline soak",
        sortOptions = false,
        abbreviateSynopsis = true,
        header = "Run a simulated fleet against real brokers and resolvers, break them, and check every sum.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  hotline soak --short",
            "  hotline soak --seed 2 --faults 50 --brokers 3",
            "  hotline soak --faults 0 --minutes 30"
        })
public final class Soak implements Callable<Integer> {
    static final Path HOME = Path.of(System.getProperty("hotline.home", ""));

    private static final Duration FLEETS_EPOCH_LIMIT = Duration.ofSeconds(37);
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final int MIN_MINUTES_TO_LEVEL = 24;
    private static final long START_NANOS = System.nanoTime();

    @Parameters(
            paramLabel = "CAPTURE",
            description = "Recordings of one process each, for the fleet to replay. Default: the demo's.")
    List<Path> captures = List.of(HOME.resolve("deploy/examples/routes"));

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "Chooses the faults, their victims and the fleet's life. Default: ${DEFAULT-VALUE}.")
    long seed = 1;

    @Option(names = "--faults", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
    int faultCount = 50;

    @Option(names = "--short", description = "Ten quick faults, in a fixed order.")
    boolean isShort;

    @Option(names = "--brokers", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
    int brokerCount = 1;

    @Option(
            names = "--minutes",
            paramLabel = "N",
            description = "Then run this long with no fault, and print the memory in use. From " + MIN_MINUTES_TO_LEVEL
                    + " up, it must level off.")
    int minutes;

    @Option(
            names = "--break-transactions",
            description = "Write rows outside their transaction, to show that the harness notices.")
    boolean breaksTransactions;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final Sums expected = new Sums();
    private final Sums found = new Sums();
    private final List<String> failures = new ArrayList<>();

    public static void main(String[] arguments) {
        System.setProperty(Pipeline.EPOCH_LIMIT_PROPERTY, Long.toString(FLEETS_EPOCH_LIMIT.toMillis()));
        System.exit(new CommandLine(new Soak()).execute(arguments));
    }

    static void say(String text) {
        System.out.printf(
                Locale.ROOT, "%5d s  %s%n", TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - START_NANOS), text);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        SplittableRandom random = new SplittableRandom(seed);
        List<Fault> faults = isShort ? Fault.shortForm() : Fault.deal(faultCount, random);
        ScratchFolder folder = ScratchFolder.in(Files.createDirectories(HOME.resolve("target/soak")));
        try (ScratchFolder store = ScratchFolder.in(Path.of("/dev/shm"));
                Brokers brokers = new Brokers(folder.path(), Math.max(1, brokerCount));
                Pipeline pipeline = new Pipeline(brokers, folder.path(), store.path(), breaksTransactions, random)) {
            run(new ChurningFleet(captures, seed), pipeline, faults, folder.path());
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

    private void run(ChurningFleet fleet, Pipeline pipeline, List<Fault> faults, Path folder)
            throws IOException, InterruptedException {
        pipeline.start();
        try (SymbolPublisher publisher = new SymbolPublisher(pipeline.cluster, Soak::say)) {
            fleet.symbols().forEach(publisher::publish);
        }
        FutureTask<Boolean> producing = new FutureTask<>(() -> {
            fleet.run(new TwinSink(pipeline.cluster, fleet.symbols(), expected));
            return true;
        });
        Thread.ofPlatform().daemon().start(producing);
        try (LiveReader reader = new LiveReader(pipeline.cluster, Pipeline.FIRST_PARTITIONS, found)) {
            awaitCounts(pipeline, 1);
            for (int at = 0; at < faults.size(); at++) {
                say("Fault " + (at + 1) + ": " + faults.get(at).label());
                // After a third of them all catches up. The others meet a pipeline that is still recovering.
                if (at % 3 == 2) {
                    Map<TopicPartition, Backlog.Range> before = pipeline.backlog();
                    pipeline.inject(faults.get(at));
                    awaitCounts(pipeline, fleet.sampleCount());
                    await(pipeline, "every partition to catch up", () -> pipeline.isPast(before));
                } else {
                    pipeline.inject(faults.get(at));
                    awaitCounts(pipeline, found.sampleCount() + 1);
                }
            }
            if (minutes > 0) watchLevels(pipeline, fleet, folder);
            fleet.stop();
            Cluster.await(producing);
            await(
                    pipeline,
                    "every batch to be counted",
                    () -> Backlog.batches(pipeline.cluster).orElse(1) == 0);
            pipeline.resolvers.stopAll();
            reader.finish();
        }
        say(pipeline.resolvers.describeWarnings());
        compare(fleet, faults.size());
    }

    private void watchLevels(Pipeline pipeline, ChurningFleet fleet, Path folder)
            throws IOException, InterruptedException {
        fleet.floodWithTables();
        Levels levels = new Levels();
        for (int minute = 0; minute < minutes; minute++) {
            Thread.sleep(Duration.ofMinutes(1));
            pipeline.checkAlive();
            levels.take(pipeline, folder.resolve("kafka-0"));
        }
        if (minutes >= MIN_MINUTES_TO_LEVEL) failures.addAll(levels.growing());
        say("Restarting every resolver, with no store, under processes that are " + minutes
                + " minutes old. The topics keep " + Pipeline.CODE_RETENTION.toMinutes() + ".");
        pipeline.store.wipe();
        pipeline.inject(Fault.RESTART_ALL_RESOLVERS);
        awaitCounts(pipeline, fleet.sampleCount() + 1);
    }

    private void awaitCounts(Pipeline pipeline, long sampleCount) throws IOException, InterruptedException {
        await(pipeline, sampleCount + " samples to be counted", () -> found.sampleCount() >= sampleCount);
    }

    private static void await(Pipeline pipeline, String what, BooleanSupplier isDone)
            throws IOException, InterruptedException {
        for (long startNanos = System.nanoTime(); !isDone.getAsBoolean(); Thread.sleep(200)) {
            pipeline.checkAlive();
            if (System.nanoTime() - startNanos > PATIENCE.toNanos())
                throw new IOException("it took too long for " + what);
        }
    }

    private void compare(ChurningFleet fleet, int injectedCount) {
        say(String.format(
                Locale.ROOT,
                "%d faults, %,d processes, %,d samples acknowledged, %,d counted in %,d sums, and %,d in stacks.",
                injectedCount,
                fleet.processCount(),
                fleet.sampleCount(),
                found.sampleCount(),
                found.rowCount(),
                found.stackSampleCount()));
        if (found.sampleCount() != fleet.sampleCount() || found.stackSampleCount() != fleet.sampleCount())
            failures.add("samples were lost or doubled");
        List<String> differences = found.differencesFrom(expected);
        if (!differences.isEmpty())
            failures.add(
                    differences.size() + " sums differ from those with no fault. The first: " + differences.getFirst());
    }
}
