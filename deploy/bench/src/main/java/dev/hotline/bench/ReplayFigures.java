package dev.hotline.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.topics.Cluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Replays from one partition that has 13 services of the uniform fleet, and one more process that has run for most of its epoch. */
final class ReplayFigures {
    private static final int SERVICES = 13;

    /** With the fleet's own batches, it stays short of the 50 minutes after which an epoch may end. */
    private static final int EARLIER_BATCHES = 275;

    private final Fleet fleet = new Fleet(FleetKind.UNIFORM, SERVICES);
    private int sentBatches;

    static void print() throws IOException, BadRecordException, InterruptedException {
        try (ScratchFolder folder = ScratchFolder.in(Machine.WORKLOADS);
                ScratchFolder store = ScratchFolder.in(Machine.SHARED_MEMORY);
                Server broker = Server.broker(folder.path().resolve("kafka"))) {
            Machine.run(Machine.launcher(), "topics", "create", "--partitions", "1", "--bootstrap", broker.address());
            new ReplayFigures().run(Cluster.at(broker.address()), folder.path(), store.path());
        }
    }

    private void run(Cluster cluster, Path folder, Path store)
            throws IOException, BadRecordException, InterruptedException {
        fleet.make();
        long samples = publish(cluster);
        try (ResolverProcess resolver = new ResolverProcess(Machine.launcher(), "-Xmx2g", cluster, store, List.of())) {
            resolver.awaitCommitted(samples);
        }
        Instant start = Instant.EPOCH.plusNanos(SimulatedProcess.WALL_START_NANOS);
        try (HistoryApi api = new HistoryApi(cluster, folder)) {
            api.awaitSamples("from=" + start.minusSeconds(3600) + "&to=" + start.plusSeconds(3600), samples);
            while (api.ask("usage?limit=1&from=" + start.minusSeconds(3600) + "&to=" + start.plusSeconds(3600))
                            .at("/labels/0/value_count")
                            .asInt()
                    <= Fleet.PROCESSES_PER_SERVICE) Thread.sleep(500);
            Thread.sleep(5000);
            for (int turn = 0; turn < 4; turn++) {
                boolean isOneProcess = turn < 3;
                Instant from = start.plusSeconds(125 + turn);
                String query = "top?replay=true&service=" + SimulatedService.nameOf(0)
                        + (isOneProcess ? "&label=host=late" : "") + "&from=" + from + "&to=" + from.plusSeconds(60);
                double millis = api.millisOf(query);
                JsonNode top = api.ask(query);
                if (!top.get("notices").isEmpty()
                        || top.at("/summary/unresolved/code lost").asLong() > 0)
                    throw new IllegalStateException(
                            "the replay is not whole: " + top.get("notices") + top.get("summary"));
                Benchmarks.print(
                        "A replay of %s minute%s: %,.0f ms for %,d samples (target %s)",
                        isOneProcess ? "one process's" : "the whole service's",
                        turn == 0 ? ", the server's first" : "",
                        millis,
                        top.at("/summary/samples").asLong(),
                        isOneProcess ? "3,000" : "none");
            }
        }
    }

    /** Returns how many samples there are. The late process's code lies in small records all through that of the others. */
    private long publish(Cluster cluster) throws IOException, BadRecordException, InterruptedException {
        String name = fleet.kind().programs.getFirst();
        Build build = new Build(new Program(Snapshot.of(Machine.WORKLOADS.resolve(name)), fleet.kind()), 0);
        long samples = 0;
        try (HotlineProducer producer =
                HotlineProducer.builder().blocking().sharesLiveCode().connect(cluster.bootstrap())) {
            SimulatedProcess late = new SimulatedProcess(
                    build,
                    producer,
                    new ProcessLabels(SimulatedService.nameOf(0), "1.0", Map.of("host", "late")),
                    new SplittableRandom(0));
            FleetPublisher publisher = new FleetPublisher(fleet, cluster);
            for (Phase phase : List.of(Phase.OPENING, Phase.FIRST, Phase.WARM_UP, Phase.MEASURED)) {
                int firstBatch = sentBatches;
                int batchCount = phase == Phase.OPENING ? EARLIER_BATCHES : phase.rounds;
                publisher.publish(phase, doneShare -> {
                    while (sentBatches < firstBatch + Math.round(doneShare * batchCount)) {
                        late.runBatch((sentBatches++ - EARLIER_BATCHES) * SimulatedProcess.BATCH_NANOS);
                        SimulatedService.flush(producer);
                    }
                });
                samples += fleet.samplesOf(phase);
            }
        }
        return samples + (long) sentBatches * SimulatedProcess.BATCH_SAMPLES;
    }
}
