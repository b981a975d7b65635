package dev.hotline.bench;

import static java.util.Objects.requireNonNull;

import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.resolver.setup.TopicPlan;
import dev.hotline.store.profile.kafka.SinkReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.common.GroupState;

/** How long counts pause when a resolver is killed, and another takes over all its processes. */
final class RecoveryFigures {
    private static final int PROCESSES = 1000;
    private static final int ENTRIES = 3000;
    private static final int SERVICES = 20;
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private final Cluster cluster;
    private final HotlineProducer producer;
    private final SinkReader reader;
    private final Output counted = new Output(Set.of());
    private final List<SimulatedProcess> processes = new ArrayList<>();
    private long sentCount;

    private RecoveryFigures(Cluster cluster, HotlineProducer producer, SinkReader reader) {
        this.cluster = cluster;
        this.producer = producer;
        this.reader = reader;
    }

    static void print() throws IOException, InterruptedException {
        try (ScratchFolder data = ScratchFolder.in(Machine.WORKLOADS);
                ScratchFolder stores = ScratchFolder.in(Machine.SHARED_MEMORY);
                Server broker = Server.broker(data.path())) {
            Cluster cluster = Cluster.at(broker.address());
            // With one partition, the second resolver has nothing until the first is gone.
            new TopicPlan(1, 1, Duration.ofDays(1), Duration.ofDays(1)).apply(cluster, _ -> {});
            try (HotlineProducer producer = HotlineProducer.builder().blocking().connect(broker.address());
                    SinkReader reader = new SinkReader(
                            cluster, Instant.EPOCH, List.of(Topic.LINES, Topic.STACKS), _ -> true, Benchmarks::warn)) {
                new RecoveryFigures(cluster, producer, reader).run(stores.path());
            }
        }
    }

    private void run(Path stores) throws IOException, InterruptedException {
        Program program = new Program(Snapshot.of(Machine.WORKLOADS.resolve("acorn"))).resize(ENTRIES);
        List<Build> builds = IntStream.range(0, SERVICES)
                .mapToObj(number -> new Build(program, number))
                .toList();
        SplittableRandom random = new SplittableRandom(1);
        for (int number = 0; number < PROCESSES; number++)
            processes.add(new SimulatedProcess(
                    builds.get(number % SERVICES),
                    producer,
                    new ProcessLabels(SimulatedService.nameOf(number % SERVICES), "1.0", Map.of()),
                    random.split()));
        sampleEach();
        Server owner = resolver(stores.resolve("first"));
        try {
            awaitCounts();
            for (String store : List.of("first", "second")) {
                try (Server victim = owner) {
                    owner = resolver(stores.resolve(store));
                    awaitMembers(2);
                    long startNanos = System.nanoTime();
                    victim.process().destroyForcibly();
                    sampleEach();
                    awaitMembers(1);
                    long takenNanos = System.nanoTime();
                    awaitCounts();
                    Benchmarks.print(
                            "Recovery of %,d processes of %,d entries, with a %s store: %.1f s from the kill until all are counted again (target 20), and %.1f s from the takeover",
                            PROCESSES,
                            program.entries.size(),
                            store.equals("first") ? "warm" : "cold",
                            (double) (System.nanoTime() - startNanos) / 1e9,
                            (double) (System.nanoTime() - takenNanos) / 1e9);
                }
            }
        } finally {
            owner.close();
        }
    }

    private Server resolver(Path store) throws IOException {
        return new Server(
                "-Xmx2g",
                "Resolving",
                "resolver",
                "--bootstrap",
                cluster.bootstrap(),
                "--store",
                store.toString(),
                "--flush",
                "60s");
    }

    private void awaitMembers(int count) throws InterruptedException {
        String group = cluster.resolverGroup();
        try (Admin admin = cluster.newAdmin()) {
            while (true) {
                ConsumerGroupDescription now = requireNonNull(Cluster.await(
                                admin.describeConsumerGroups(List.of(group)).all())
                        .get(group));
                if (now.members().size() == count && now.groupState() == GroupState.STABLE) return;
                Thread.sleep(200);
            }
        }
    }

    private void sampleEach() {
        for (SimulatedProcess process : processes) process.sample(++sentCount);
        SimulatedService.flush(producer);
    }

    private void awaitCounts() throws IOException, InterruptedException {
        for (long startNanos = System.nanoTime();
                counted.inStacks < sentCount || counted.self < sentCount;
                Thread.sleep(100)) {
            if (System.nanoTime() - startNanos > PATIENCE.toNanos())
                throw new IOException("the samples were never counted");
            reader.readAvailable(counted, (_, _) -> {});
        }
        counted.check(sentCount);
    }
}
