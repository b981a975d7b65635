package dev.hotline.store.history.kafka;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Warning;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.store.history.HistoryWriter.Source;
import dev.hotline.store.profile.kafka.Backlog;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;

/** Reads the topics that a history copies, from the offsets that it has stored. Its calls fail while no broker answers, but for a poll. */
final class SinkFeed implements AutoCloseable {
    private static final List<Topic> TOPICS = List.of(Topic.LINES, Topic.STACKS, Topic.VM_PROFILES);
    private static final Duration POLL = Duration.ofMillis(100);

    private final Cluster cluster;
    private final LongConsumer skippedRecords;
    private final Consumer<Warning> warnings;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Admin admin;
    private final Map<Source, Long> stored;
    /** The next offset of each partition that has moved since. */
    private final Map<Source, Long> unstored = new HashMap<>();

    private Map<TopicPartition, Source> sources = Map.of();
    private boolean hasPlace;

    SinkFeed(
            Cluster cluster, Map<Source, Long> storedOffsets, LongConsumer skippedRecords, Consumer<Warning> warnings) {
        this.cluster = cluster;
        this.skippedRecords = skippedRecords;
        this.warnings = warnings;
        stored = new HashMap<>(storedOffsets);
        consumer = cluster.newConsumer(
                Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50, ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 10_000),
                // A reset would read a log that has become shorter twice, and pass over a gap with no word.
                Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none"));
        admin = cluster.newAdmin();
    }

    /** False until {@link #findPlace}, and again once an offset is out of range. */
    boolean hasPlace() {
        return hasPlace;
    }

    /** Goes on from the stored offsets, or the nearest that Kafka has. What was read since must be stored or forgotten. */
    void findPlace() {
        cluster.ensureTopics();
        sources = describe();
        Map<TopicPartition, ListOffsetsResultInfo> starts = offsets(OffsetSpec.earliest());
        // Not the consumer's own end, which an open transaction holds back.
        Map<TopicPartition, ListOffsetsResultInfo> ends = offsets(OffsetSpec.latest());
        consumer.assign(sources.keySet());
        sources.forEach((partition, source) -> {
            long start = requireNonNull(starts.get(partition)).offset();
            long end = requireNonNull(ends.get(partition)).offset();
            long next = stored.getOrDefault(source, start);
            if (next < start) {
                skippedRecords.accept(start - next);
                warnings.accept(Warning.about(
                        Warning.Kind.LOSS,
                        partition,
                        "Kafka dropped offsets " + next + " to " + (start - 1)
                                + " before they were read, so the history lacks their counts."));
                unstored.put(source, start);
            } else if (next > end) {
                warnings.accept(Warning.of(
                        Warning.Kind.LOSS,
                        partition + " ends at " + end + ", and was read up to " + next
                                + ": the broker lost records. Going on from its end."));
                unstored.put(source, end);
            }
            consumer.seek(partition, unstored.getOrDefault(source, next));
        });
        hasPlace = true;
    }

    /** False if a topic has new partitions, or was made anew. Records do not say which of two such topics they are from. */
    boolean hasSameTopics() {
        return describe().equals(sources);
    }

    private Map<TopicPartition, Source> describe() {
        Map<TopicPartition, Source> found = new HashMap<>();
        for (TopicDescription topic : Cluster.await(
                        admin.describeTopics(TOPICS.stream().map(cluster::name).toList())
                                .allTopicNames())
                .values()) {
            for (TopicPartitionInfo info : topic.partitions())
                found.put(
                        new TopicPartition(topic.name(), info.partition()),
                        new Source(topic.topicId().toString(), info.partition()));
        }
        return found;
    }

    private Map<TopicPartition, ListOffsetsResultInfo> offsets(OffsetSpec which) {
        return Cluster.await(
                admin.listOffsets(sources.keySet().stream().collect(Collectors.toMap(each -> each, _ -> which)))
                        .all());
    }

    ConsumerRecords<byte[], byte[]> poll() {
        try {
            ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
            records.nextOffsets()
                    .forEach((partition, next) -> unstored.put(requireNonNull(sources.get(partition)), next.offset()));
            return records;
        } catch (InvalidOffsetException _) {
            hasPlace = false;
            return ConsumerRecords.empty();
        }
    }

    Map<Source, Long> unstoredOffsets() {
        return unstored;
    }

    void markStored() {
        stored.putAll(unstored);
        unstored.clear();
    }

    /** What is not stored will be read again. */
    void forgetPlace() {
        unstored.clear();
        hasPlace = false;
    }

    long lagRecords() {
        return consumer.assignment().stream()
                .mapToLong(
                        partition -> Math.max(0, consumer.currentLag(partition).orElse(0)))
                .sum();
    }

    OptionalLong backlogBatches() {
        return Backlog.batches(cluster, admin);
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
        admin.close(Duration.ZERO);
    }
}
