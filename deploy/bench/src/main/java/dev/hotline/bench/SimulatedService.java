package dev.hotline.bench;

import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.sink.RecordSink;
import dev.hotline.protocol.topics.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The processes of one build, which take turns to send a batch through the real client. */
final class SimulatedService {
    interface Receiver {
        void receive(Phase phase, Topic topic, byte[] record) throws IOException;
    }

    /** An epoch lasts 55 minutes, on average. */
    private static final int BATCHES_PER_EPOCH = 330;

    private SimulatedService() {}

    static String nameOf(int number) {
        return "service-" + number;
    }

    /** The batches name code offset 0, for whoever stores them to replace. */
    static void run(Build build, int number, int processCount, Receiver receiver) {
        SplittableRandom random = new SplittableRandom(number);
        PhasedSink sink = new PhasedSink(receiver);
        try (HotlineProducer producer = HotlineProducer.builder().blocking().writeTo(sink)) {
            IntFunction<SimulatedProcess> start = host -> new SimulatedProcess(
                    build,
                    producer,
                    new ProcessLabels(nameOf(number), "1.0", Map.of("host", "host-" + host)),
                    random.split());
            List<SimulatedProcess> processes = new ArrayList<>();
            for (int host = 0; host < processCount; host++) {
                processes.add(start.apply(host));
                processes.getLast().sample(1);
                flush(producer);
            }
            long turn = 0;
            for (Phase phase : List.of(Phase.WARM_UP, Phase.MINUTE)) {
                sink.phase = phase;
                for (int left = phase.batchesPerProcess * processCount; left > 0; left--, turn++) {
                    int host = (int) (turn % processCount);
                    if (random.nextInt(BATCHES_PER_EPOCH) == 0)
                        processes.set(host, start.apply(host)).exit();
                    processes.get(host).runBatch(turn * SimulatedProcess.BATCH_NANOS / processCount);
                    flush(producer);
                }
            }
            sink.phase = null;
        }
    }

    static void flush(HotlineProducer producer) {
        if (!producer.flush(Duration.ofMinutes(5))) throw new IllegalStateException("the sink takes no records");
    }

    private static final class PhasedSink implements RecordSink {
        private final Receiver receiver;
        /** Null once the traffic is over, so that the epochs stay open. */
        volatile @Nullable Phase phase = Phase.OPENING;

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
                if (now != null) receiver.receive(now, topic, record);
                return CompletableFuture.completedFuture(0L);
            } catch (IOException e) {
                return CompletableFuture.failedFuture(e);
            }
        }

        @Override
        public void close() {}
    }
}
