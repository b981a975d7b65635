package dev.hotline.bench.soak;

import dev.hotline.bench.ChurningFleet;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.SymbolPublisher;
import dev.hotline.store.profile.kafka.Backlog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.kafka.common.TopicPartition;

/** A simulated fleet against brokers and resolvers. What they commit must equal the sums of a resolver with no fault. */
final class ResolverScenario {
    static final int MIN_MINUTES_TO_LEVEL = 24;

    private final Sums expected = new Sums();
    private final Sums found = new Sums();
    private final List<String> failures;
    private final int minutes;

    /** {@code minutes} are for a run with no fault, after the faults. */
    ResolverScenario(int minutes, List<String> failures) {
        this.minutes = minutes;
        this.failures = failures;
    }

    void run(ChurningFleet fleet, Pipeline pipeline, List<ResolverFault> faults, Path folder)
            throws IOException, InterruptedException {
        pipeline.start();
        try (SymbolPublisher publisher =
                new SymbolPublisher(pipeline.cluster, warning -> Soak.say(warning.toString()))) {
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
                Soak.say("Fault " + (at + 1) + ": " + faults.get(at).label());
                // After a third of them all catches up. The others meet a pipeline that is still recovering.
                if (at % 3 == 2) {
                    Map<TopicPartition, Backlog.Range> before = pipeline.backlog();
                    pipeline.inject(faults.get(at));
                    awaitCounts(pipeline, fleet.sampleCount());
                    Patience.await(pipeline::checkAlive, "every partition to catch up", () -> pipeline.isPast(before));
                } else {
                    pipeline.inject(faults.get(at));
                    awaitCounts(pipeline, found.sampleCount() + 1);
                }
            }
            if (minutes > 0) watchLevels(pipeline, fleet, folder);
            fleet.stop();
            Cluster.await(producing);
            Patience.awaitAllCounted(pipeline::checkAlive, pipeline.cluster);
            pipeline.resolvers.stopAll();
            // One that was frozen a moment ago may have opened a transaction since.
            Patience.awaitAllCounted(() -> {}, pipeline.cluster);
            reader.finish();
        }
        Soak.say(pipeline.resolvers.describeWarnings());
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
        Soak.say("Restarting every resolver, with no store, under processes that are " + minutes
                + " minutes old. The topics keep " + Pipeline.CODE_RETENTION.toMinutes() + ".");
        pipeline.store.wipe();
        pipeline.inject(ResolverFault.RESTART_ALL_RESOLVERS);
        awaitCounts(pipeline, fleet.sampleCount() + 1);
    }

    private void awaitCounts(Pipeline pipeline, long sampleCount) throws IOException, InterruptedException {
        Patience.await(
                pipeline::checkAlive, sampleCount + " samples to be counted", () -> found.sampleCount() >= sampleCount);
    }

    private void compare(ChurningFleet fleet, int injectedCount) {
        Soak.say(String.format(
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
