package dev.hotline.resolver.kafka;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.LineRow;
import dev.hotline.model.Reason;
import dev.hotline.model.Series;
import dev.hotline.protocol.lines.LineRowWriter;
import dev.hotline.protocol.stacks.StackRecords;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.resolver.PartitionResolver;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One partition's records and offset, to be sent in one transaction. */
final class Flush {
    final TopicPartition partition;
    final OffsetAndMetadata offset;

    final List<Rejection> rejections;
    final Map<Reason, Long> unresolvedSamples = new EnumMap<>(Reason.class);
    final Map<String, Long> rowsByService = new HashMap<>();
    final long frameCount;
    long sampleCount;
    long shedSamples;

    /** To make it and to commit it. */
    long elapsedNanos;

    /** Encoded only as they are sent, since a row's JSON takes several times the room of the row. */
    private final List<LineRow> rows = new ArrayList<>();

    private final List<ProducerRecord<byte[], byte[]>> otherRecords = new ArrayList<>();
    private final Cluster cluster;
    /** Kafka's client hashes a record's topic several times, and a string remembers its hash. */
    private final Map<Topic, String> names = new EnumMap<>(Topic.class);

    private final Map<Topic, Integer> partitionCounts;

    Flush(
            Cluster cluster,
            OwnedPartition owner,
            PartitionResolver counts,
            List<Rejection> rejected,
            OffsetAndMetadata offset) {
        this.cluster = cluster;
        this.offset = offset;
        partition = owner.partition;
        partitionCounts = owner.topics.partitionCounts();
        rejections = List.copyOf(rejected);

        frameCount = counts.flush(new StackRecords() {
            @Override
            public void line(LineRow row) {
                rows.add(row);
                tally(row);
            }

            @Override
            protected void write(Series series, byte[] record) {
                otherRecords.add(recordOf(Topic.STACKS, record));
            }
        });
        for (Rejection rejection : rejected) otherRecords.add(recordOf(Topic.REJECTED, rejection.toJson()));
    }

    int recordCount() {
        return rows.size() + otherRecords.size();
    }

    void forEachRecord(Consumer<ProducerRecord<byte[], byte[]>> send) {
        LineRowWriter writer = new LineRowWriter();
        for (LineRow row : rows) send.accept(recordOf(Topic.LINES, writer.write(row)));
        otherRecords.forEach(send);
    }

    int rowCount() {
        return rows.size();
    }

    boolean isCommittedAs(@Nullable OffsetAndMetadata committed) {
        return committed != null
                && committed.offset() == offset.offset()
                && committed.metadata().equals(offset.metadata());
    }

    private ProducerRecord<byte[], byte[]> recordOf(Topic topic, byte[] value) {
        int number = partition.partition() % requireNonNull(partitionCounts.get(topic));
        return new ProducerRecord<>(names.computeIfAbsent(topic, cluster::name), number, null, value);
    }

    private void tally(LineRow row) {

        rowsByService.merge(row.series().service(), 1L, Long::sum);
        sampleCount += row.counts().self();
        shedSamples += row.counts().shed().samples();
        Reason reason = row.site().reason();
        if (reason != null) unresolvedSamples.merge(reason, row.counts().self(), Long::sum);
    }
}
