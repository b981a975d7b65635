package dev.hotline.store.profile.kafka;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Series;
import dev.hotline.model.Warning;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.SinkRecords;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.MethodProfile;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;

/** Reads what resolvers have committed to {@code hotline.lines} and {@code hotline.stacks}, and JVMs' own profiles, from a time on. */
public final class SinkReader implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(15);
    private static final Duration POLL = Duration.ofMillis(100);

    /**
     * Whose a record is.
     *
     * @param isCounted a resolver wrote it, with only the labels that it keeps; a JVM's own profile has them all
     */
    public record Origin(String service, String version, Map<String, String> labels, boolean isCounted) {
        static Origin of(Series series) {
            return new Origin(series.service(), series.version(), series.labels(), true);
        }

        static Origin of(MethodProfile method) {
            return new Origin(method.getService(), method.getVersion(), Labels.fromWire(method.getLabelsList()), false);
        }
    }

    private final Cluster cluster;
    private final Predicate<Origin> wanted;
    private final Consumer<Warning> warnings;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final List<Topic> topics;
    private final long sinceMillis;
    private final Set<TopicPartition> partitions = new HashSet<>();

    public SinkReader(
            Cluster cluster, Instant since, List<Topic> topics, Predicate<Origin> wanted, Consumer<Warning> warnings) {
        this.cluster = cluster;
        this.wanted = wanted;
        this.warnings = warnings;
        this.topics = topics;
        sinceMillis = Math.max(0, since.toEpochMilli());
        consumer = cluster.newConsumer(
                Map.of(
                        ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50,
                        ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 10_000,
                        ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) TIMEOUT.toMillis()),
                Map.of());
    }

    /** Gives the sink all that is committed now and that it has not had yet, and returns whether there was any. {@code progress} gets offsets read and in all. */
    public boolean readAvailable(CountSink sink, BiConsumer<Long, Long> progress) {
        assignNewPartitions();
        if (partitions.isEmpty()) return false;
        Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
        consumer.resume(partitions);
        long allOffsets = offsetsLeft(ends);
        long skippedCount = 0;
        FilteredSink filter = new FilteredSink(sink, wanted);
        for (long left = allOffsets; left > 0; left = offsetsLeft(ends)) {
            progress.accept(allOffsets - left, allOffsets);
            ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
            // A poll is silent about a broker that has gone, and this is not.
            if (records.isEmpty()) consumer.endOffsets(partitions);
            for (ConsumerRecord<byte[], byte[]> record : records) {
                TopicPartition partition = new TopicPartition(record.topic(), record.partition());
                // A later transaction may be only half fetched, so it is left whole for the next call.
                if (record.offset() >= requireNonNull(ends.get(partition))) continue;
                try {
                    SinkRecords.read(cluster.topicNamed(record.topic()), record.value(), filter);
                } catch (BadRecordException e) {
                    if (skippedCount++ == 0)
                        warnings.accept(Warning.of(
                                Warning.Kind.DAMAGE,
                                "skipped " + partition + " offset " + record.offset() + ": " + e.getMessage()));
                }
            }
        }
        ends.forEach((partition, end) -> {
            if (consumer.position(partition) > end) consumer.seek(partition, end);
        });
        if (skippedCount > 1)
            warnings.accept(Warning.of(Warning.Kind.DAMAGE, "skipped " + skippedCount + " records in all"));
        return filter.passedAny;
    }

    private void assignNewPartitions() {
        Map<TopicPartition, Long> added = new HashMap<>();
        for (Topic topic : topics) {
            for (PartitionInfo info : consumer.partitionsFor(cluster.name(topic))) {
                TopicPartition partition = cluster.partition(topic, info.partition());
                if (!partitions.contains(partition)) added.put(partition, sinceMillis);
            }
        }
        if (added.isEmpty()) return;
        Map<TopicPartition, Long> ends = consumer.endOffsets(added.keySet());
        Map<TopicPartition, OffsetAndTimestamp> starts = consumer.offsetsForTimes(added);
        partitions.addAll(added.keySet());
        consumer.assign(partitions);
        ends.forEach((partition, end) -> {
            OffsetAndTimestamp start = starts.get(partition);
            consumer.seek(partition, start == null ? end : start.offset());
        });
    }

    /** By position, since the markers of transactions take offsets that no record has. */
    private long offsetsLeft(Map<TopicPartition, Long> ends) {
        long left = 0;
        for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
            long partitionLeft = end.getValue() - consumer.position(end.getKey());
            if (partitionLeft > 0) left += partitionLeft;
            else consumer.pause(List.of(end.getKey()));
        }
        return left;
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
