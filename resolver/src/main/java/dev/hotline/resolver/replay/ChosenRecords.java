package dev.hotline.resolver.replay;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.replay.ReplayException;
import dev.hotline.protocol.topics.Cluster;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads the records at given offsets. It is in no group, so it commits nothing and moves no resolver. */
final class ChosenRecords implements AutoCloseable {
    interface Action {
        void take(ConsumerRecord<byte[], byte[]> record) throws BadRecordException;
    }

    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** Small, since one process's records lie far apart. Past this, a seek costs less than reading through. */
    private static final int FETCH_BYTES = 128 << 10;

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Runnable checkLimits;

    /** {@code checkLimits} runs at each poll, and throws to end the reading. */
    ChosenRecords(Cluster cluster, Runnable checkLimits) {
        this.checkLimits = checkLimits;
        consumer = cluster.newConsumer(
                Map.of(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) TIMEOUT.toMillis()),
                Map.of(
                        ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                        5,
                        ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG,
                        FETCH_BYTES,
                        // A poll unpacks only the records that it returns.
                        ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
                        8,
                        ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                        "none"));
    }

    /** Throws if Kafka has dropped the first of them. */
    void checkKept(TopicPartition partition, NavigableSet<Long> offsets) {
        if (!offsets.isEmpty()
                && offsets.first()
                        < requireNonNull(
                                consumer.beginningOffsets(List.of(partition)).get(partition)))
            throw tooOld(partition.toString(), oldestIn(List.of(partition)));
    }

    void checkKeptFrom(String topic, Instant from) {
        List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                .map(each -> new TopicPartition(topic, each.partition()))
                .toList();
        if (consumer.beginningOffsets(partitions).values().stream().allMatch(offset -> offset == 0)) return;
        Instant oldest = oldestIn(partitions);
        if (oldest == null || from.isBefore(oldest)) throw tooOld(topic, oldest);
    }

    /** Null if they are empty. */
    private @Nullable Instant oldestIn(List<TopicPartition> partitions) {
        return consumer
                .offsetsForTimes(partitions.stream().collect(Collectors.toMap(each -> each, _ -> 0L)))
                .values()
                .stream()
                .filter(Objects::nonNull)
                .map(oldest -> Instant.ofEpochMilli(oldest.timestamp()).truncatedTo(ChronoUnit.SECONDS))
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    private static ReplayException tooOld(String place, @Nullable Instant oldest) {
        return new ReplayException("A replay goes back only as far as Kafka's retention, and " + place
                + (oldest == null ? " is empty." : " starts at " + oldest + ".") + " Choose a later time range.");
    }

    /** In order. One that is not there is passed over, as is one that the action finds bad. */
    void read(TopicPartition partition, NavigableSet<Long> offsets, Action action) {
        if (offsets.isEmpty()) return;
        consumer.assign(List.of(partition));
        NavigableSet<Long> wanted = offsets.headSet(
                requireNonNull(consumer.endOffsets(List.of(partition)).get(partition)), false);
        long position = Long.MIN_VALUE;
        double meanBytes = FETCH_BYTES;
        for (Long next = wanted.ceiling(position); next != null; next = wanted.ceiling(position)) {
            checkLimits.run();
            if (position < 0 || (double) (next - position) * meanBytes > FETCH_BYTES) consumer.seek(partition, next);
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                meanBytes += (record.serializedValueSize() - meanBytes) / 8;
                if (record.value() != null && wanted.contains(record.offset())) take(record, action);
            }
            position = consumer.position(partition);
        }
    }

    private static void take(ConsumerRecord<byte[], byte[]> record, Action action) {
        try {
            action.take(record);
        } catch (BadRecordException _) {
            // Resolvers have counted the record that was there, so the topic was made anew. Its samples are found
            // missing.
        }
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
