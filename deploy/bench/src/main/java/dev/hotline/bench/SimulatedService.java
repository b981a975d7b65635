package dev.hotline.bench;

import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.sink.RecordSink;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.Epoch;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The processes of one build, which take turns to send a batch through the real client. */
final class SimulatedService {
    interface Receiver {
        void receive(Phase phase, Topic topic, byte[] record) throws IOException;

        default void endTurn(Phase phase) throws IOException {}
    }

    /** An epoch lasts 55 minutes, on average. */
    private static final int BATCHES_PER_EPOCH = 330;

    /** In the everyday fleet, two brief processes take one turn in so many. */
    private static final int TURNS_PER_BRIEF_TURN = 10;

    private static final int ZONES = 3;

    private final Build build;
    private final int number;
    private final HotlineProducer producer;
    private final SplittableRandom random;
    private final List<SimulatedProcess> processes = new ArrayList<>();

    private SimulatedService(Build build, int number, HotlineProducer producer) {
        this.build = build;
        this.number = number;
        this.producer = producer;
        random = new SplittableRandom(number);
    }

    static String nameOf(int number) {
        return "service-" + number;
    }

    /**
     * The batches name code offset 0, for whoever stores them to replace.
     *
     * @param ofFormat1 gets the same code and samples with their raw addresses
     */
    static void run(Build build, int number, int processCount, Receiver receiver, @Nullable Receiver ofFormat1)
            throws IOException {
        PhasedSink sink = new PhasedSink(receiver);
        Map<Epoch, RawEpoch> rawEpochs = new LinkedHashMap<>();
        // Each process stands for a host of its own, so together they get far more than one client's budget.
        try (HotlineProducer producer = HotlineProducer.builder()
                .blocking()
                .sharesLiveCode()
                .memoryBudgetBytes(1L << 30)
                .observe(epoch -> ofFormat1 == null ? null : rawEpochs.computeIfAbsent(epoch, RawEpoch::new))
                .writeTo(sink)) {
            SimulatedService service = new SimulatedService(build, number, producer);
            long turn = 0;
            for (Phase phase : Phase.values()) {
                sink.phase = phase;
                for (int step = 0; step < Math.max(1, phase.rounds) * processCount; step++) {
                    int host = step % processCount;
                    if (phase == Phase.OPENING) service.processes.add(service.start(host, 0));
                    else service.takeTurn(host, turn++ * SimulatedProcess.BATCH_NANOS / processCount);
                    flush(producer);
                    receiver.endTurn(phase);
                    if (ofFormat1 == null) continue;
                    for (RawEpoch epoch : rawEpochs.values()) epoch.write(phase, ofFormat1);
                    ofFormat1.endTurn(phase);
                }
            }
            sink.phase = null;
        }
    }

    private ProcessLabels labelsOn(int host) {
        Map<String, String> labels = new HashMap<>(Map.of("host", "host-" + host));
        if (build.program.kind == FleetKind.EVERYDAY) {
            labels.put(FleetKind.ZONE_LABEL, "zone-" + host % ZONES);
            labels.put("pid", Integer.toString(random.nextInt(1 << 22)));
        }
        return new ProcessLabels(nameOf(number), "1.0", labels);
    }

    private SimulatedProcess start(int host, long nowNanos) {
        SimulatedProcess process = new SimulatedProcess(build, producer, labelsOn(host), random.split());
        process.coverEpoch(nowNanos);
        return process;
    }

    private void takeTurn(int host, long startNanos) {
        if (random.nextInt(BATCHES_PER_EPOCH) == 0)
            processes.set(host, start(host, startNanos)).exit();
        if (build.program.kind == FleetKind.UNIFORM || random.nextInt(TURNS_PER_BRIEF_TURN) > 0) {
            processes.get(host).runBatch(startNanos);
            return;
        }
        for (long lateNanos : List.of(0L, SimulatedProcess.BATCH_NANOS / 2))
            SimulatedProcess.runBriefly(build, producer, labelsOn(host), random.split(), startNanos + lateNanos);
    }

    static void flush(HotlineProducer producer) {
        if (!producer.flush(Duration.ofMinutes(5))) throw new IllegalStateException("the sink takes no records");
    }

    private static final class PhasedSink implements RecordSink {
        private final Receiver receiver;
        /** Null once the traffic is over, so that the epochs stay open. */
        volatile @Nullable Phase phase;

        PhasedSink(Receiver receiver) {
            this.receiver = receiver;
        }

        @Override
        public int partitionCount() {
            return 1;
        }

        @Override
        public CompletableFuture<Long> send(Topic topic, int partition, byte[] record) {
            try {
                Phase now = phase;
                if (now != null && (topic == Topic.CODE || isReal(Batch.headerOf(record))))
                    receiver.receive(now, topic, record);
                return CompletableFuture.completedFuture(0L);
            } catch (IOException | BadRecordException e) {
                return CompletableFuture.failedFuture(e);
            }
        }

        private static boolean isReal(BatchHeader batch) {
            return batch.getClosesEpoch() || !batch.getEvent().equals(SimulatedProcess.REST_OF_EPOCH.name());
        }

        @Override
        public void close() {}
    }
}
