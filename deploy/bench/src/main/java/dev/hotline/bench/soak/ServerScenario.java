package dev.hotline.bench.soak;

import static java.util.Objects.requireNonNull;

import dev.hotline.bench.soak.ServerFault.Victim;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Posts and an agent against {@code up} and {@code serve}. Each server's API must give the sums of a run with no fault. */
final class ServerScenario {
    private final Installation installation;
    private final Cluster cluster;
    private final List<String> failures;
    private final LineSums expected = new LineSums();
    private final LineSums committed = new LineSums();

    ServerScenario(Installation installation, List<String> failures) {
        this.installation = installation;
        this.failures = failures;
        cluster = installation.cluster;
    }

    void run(List<ServerFault> faults, List<Post.Kind> posts, boolean variesRetries, SplittableRandom random)
            throws IOException, InterruptedException {
        installation.start();
        Map<Topic, Integer> partitionCounts = cluster.ensureTopics();
        try (LiveReader input = new LiveReader(
                        cluster,
                        List.of(Topic.CODE, Topic.SAMPLES),
                        requireNonNull(partitionCounts.get(Topic.SAMPLES)),
                        installation.agentRecords);
                LiveReader output =
                        new LiveReader(cluster, requireNonNull(partitionCounts.get(Topic.LINES)), committed);
                Senders senders = new Senders(
                        installation.servers(),
                        posts,
                        expected,
                        installation.folder.resolve("posts.log"),
                        variesRetries,
                        random.split())) {
            inject(faults, senders, random);
            for (Victim victim : Victim.values()) installation.awaitWork(victim);
            installation.stopAgent();
            senders.finish(installation::checkServersAlive);
            Patience.awaitAllCounted(installation::checkServersAlive, cluster);
            input.finish();
            output.finish();
            Soak.say(installation.describeRuns() + " " + senders.describeAttempts());
            compare(faults.size(), senders.postCount());
        }
    }

    /** A fault waits only for the last one of its own victim, so most meet a system that another has just hit. */
    private void inject(List<ServerFault> faults, Senders senders, SplittableRandom random)
            throws IOException, InterruptedException {
        Map<Victim, Future<?>> underWay = new EnumMap<>(Victim.class);
        Patience.Check check = () -> {
            senders.checkAlive();
            for (Future<?> fault : underWay.values()) {
                if (fault.state() == Future.State.FAILED)
                    throw new IOException(fault.exceptionNow().getMessage(), fault.exceptionNow());
            }
        };
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            try {
                for (int at = 0; at < faults.size(); at++) {
                    ServerFault fault = faults.get(at);
                    finish(underWay.get(fault.victim), check);
                    Soak.say("Fault " + (at + 1) + ": " + fault.label());
                    SplittableRandom own = random.split();
                    underWay.put(fault.victim, threads.submit(() -> {
                        installation.inject(fault, own);
                        return fault;
                    }));
                }
                for (Future<?> fault : underWay.values()) finish(fault, check);
            } finally {
                threads.shutdownNow();
            }
        }
    }

    /** A fault's own waits are bounded. */
    private static void finish(@Nullable Future<?> fault, Patience.Check check)
            throws IOException, InterruptedException {
        for (; fault != null && !fault.isDone(); Thread.sleep(100)) check.run();
        check.run();
    }

    private void compare(int faultCount, int postCount) throws IOException, InterruptedException {
        JitNames names = new JitNames();
        installation.agentRecords.resolveInto(names);
        installation.agentRecords.resolveInto(expected);
        failures.addAll(names.failures());
        Soak.say(String.format(
                Locale.ROOT,
                "%d faults, %,d posts in %,d batches, and %,d samples from the agent: %,d samples in %,d sums.",
                faultCount,
                postCount,
                installation.agentRecords.postedBatchCount(),
                names.sampleCount(),
                expected.sampleCount(),
                expected.lineCount()));
        // It tells a fault of a history from one before it.
        committed.report("Kafka", expected, installation.folder, failures);
        for (Api server : installation.servers()) {
            // A history that never gets there has lost samples, and the comparison shows which.
            Patience.holdsInTime(
                    installation::checkServersAlive, () -> server.lines().sampleCount() >= committed.sampleCount());
            server.lines().report(server.name(), expected, installation.folder, failures);
            for (String service : server.servicesWhoseStacksDiffer())
                failures.add("the stacks of " + service + " in " + server.name() + " do not add up to its lines");
        }
    }
}
