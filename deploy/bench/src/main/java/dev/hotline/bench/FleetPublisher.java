package dev.hotline.bench;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.hotline.producer.sink.KafkaSink;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.SymbolPublisher;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.SampleBatch;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Sends a fleet's records to a broker with the client's own settings, so each record is compressed alone, as on its host. */
final class FleetPublisher {
    private static final int BATCHES_PER_ROUND_TRIP = 64;

    /** A record that closes an epoch has only that epoch's labels, so a larger one need not be parsed. */
    private static final int MAX_CLOSING_BYTES = 512;

    /** A batch with the last code that it needs, or with none a record that closes an epoch. */
    private record Waiting(
            int partition, ByteString record, @Nullable Future<RecordMetadata> code) {}

    private final Fleet fleet;
    private final Cluster cluster;
    private final Map<Integer, Future<RecordMetadata>> lastCode = new HashMap<>();
    private final Map<Integer, Future<RecordMetadata>> lastBatchByPartition = new HashMap<>();

    FleetPublisher(Fleet fleet, Cluster cluster) throws IOException {
        this.fleet = fleet;
        this.cluster = cluster;
        try (SymbolPublisher publisher = new SymbolPublisher(cluster, Benchmarks::warn)) {
            fleet.symbols().forEach(publisher::publish);
        }
    }

    interface Pace {
        void after(double doneShare) throws InterruptedException;
    }

    /** Evenly over the duration, or as soon after that as it can. */
    void publish(Phase phase, Duration duration) throws IOException, BadRecordException, InterruptedException {
        long startNanos = System.nanoTime();
        publish(
                phase,
                doneShare -> TimeUnit.NANOSECONDS.sleep(
                        startNanos + (long) (doneShare * (double) duration.toNanos()) - System.nanoTime()));
    }

    void publish(Phase phase, Pace pace) throws IOException, BadRecordException, InterruptedException {
        int partitionCount = requireNonNull(cluster.ensureTopics().get(Topic.SAMPLES));
        int turnCount = Fleet.PROCESSES_PER_SERVICE * Math.max(1, phase.rounds);
        List<Waiting> waiting = new ArrayList<>();
        // The opening is many gigabytes, and its size is not measured.
        Map<String, Object> tuning = Map.of(
                ProducerConfig.BATCH_SIZE_CONFIG,
                0,
                ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION,
                5,
                ProducerConfig.COMPRESSION_ZSTD_LEVEL_CONFIG,
                phase == Phase.OPENING ? 1 : KafkaSink.ZSTD_LEVEL);
        try (KafkaProducer<byte[], byte[]> producer = cluster.newProducer(tuning, Map.of());
                Traffic traffic = fleet.open(phase, _ -> true)) {
            for (int turn = 1; turn <= turnCount; turn++) {
                traffic.read(1, (service, topic, record) -> {
                    int partition = fleet.partitionOf(service) % partitionCount;
                    if (topic == Topic.CODE
                            && record.length <= MAX_CLOSING_BYTES
                            && CodeRecord.parseFrom(record).hasClosingBatchOffset()) {
                        waiting.add(new Waiting(partition, UnsafeByteOperations.unsafeWrap(record), null));
                        return;
                    }
                    if (topic == Topic.CODE) {
                        lastCode.put(
                                service,
                                producer.send(new ProducerRecord<>(cluster.name(topic), partition, null, record)));
                        return;
                    }
                    waiting.add(new Waiting(
                            partition, UnsafeByteOperations.unsafeWrap(record), requireNonNull(lastCode.get(service))));
                    if (waiting.size() >= 2 * BATCHES_PER_ROUND_TRIP)
                        send(waiting.subList(0, BATCHES_PER_ROUND_TRIP), producer);
                });
                pace.after((double) turn / turnCount);
            }
            send(waiting, producer);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A lost batch shows in the count.
    private void send(List<Waiting> batches, KafkaProducer<byte[], byte[]> producer) {
        for (Waiting each : batches) {
            if (each.code == null) continue;
            // A second header is merged into the first.
            ByteString offset = SampleBatch.newBuilder()
                    .setHeader(BatchHeader.newBuilder()
                            .setCodeOffset(Cluster.await(each.code).offset()))
                    .build()
                    .toByteString();
            lastBatchByPartition.put(each.partition, send(producer, Topic.SAMPLES, each, offset));
        }
        for (Waiting each : batches) {
            if (each.code != null) continue;
            // With the offset that is on disk, a restarted resolver would take the epoch's batches to be counted
            // already.
            long batchOffset = Cluster.await(requireNonNull(lastBatchByPartition.get(each.partition)))
                    .offset();
            send(
                    producer,
                    Topic.CODE,
                    each,
                    CodeRecord.newBuilder()
                            .setClosingBatchOffset(batchOffset)
                            .build()
                            .toByteString());
        }
        batches.clear();
    }

    private Future<RecordMetadata> send(
            KafkaProducer<byte[], byte[]> producer, Topic topic, Waiting waiting, ByteString moreFields) {
        return producer.send(new ProducerRecord<>(
                cluster.name(topic),
                waiting.partition,
                null,
                waiting.record.concat(moreFields).toByteArray()));
    }
}
