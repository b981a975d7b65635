package dev.hotline.resolver.kafka;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.LineRow;
import dev.hotline.model.Reason;
import dev.hotline.model.Series;
import dev.hotline.protocol.lines.LineRowWriter;
import dev.hotline.protocol.stacks.StackRecords;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.FlushEdge;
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

    private final List<byte[]> stackRecords = new ArrayList<>();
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
                stackRecords.add(record);
            }
        });
    }

    int recordCount() {
        return rows.size() + stackRecords.size() + rejections.size();
    }

    void forEachRecord(Consumer<ProducerRecord<byte[], byte[]>> send) {
        LineRowWriter writer = new LineRowWriter();
        FlushEdge edge = new FlushEdge(
                offset.offset(),
                !rows.isEmpty() && !stackRecords.isEmpty() && numberIn(Topic.LINES) == numberIn(Topic.STACKS));
        for (int at = 0; at < rows.size(); at++)
            send.accept(edge.mark(recordOf(Topic.LINES, writer.write(rows.get(at))), at, rows.size()));
        for (int at = 0; at < stackRecords.size(); at++)
            send.accept(edge.mark(recordOf(Topic.STACKS, stackRecords.get(at)), at, stackRecords.size()));
        for (Rejection rejection : rejections) send.accept(recordOf(Topic.REJECTED, rejection.toJson()));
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
        return new ProducerRecord<>(names.computeIfAbsent(topic, cluster::name), numberIn(topic), null, value);
    }

    private int numberIn(Topic topic) {
        return partition.partition() % requireNonNull(partitionCounts.get(topic));
    }

    private void tally(LineRow row) {

        rowsByService.merge(row.series().service(), 1L, Long::sum);
        sampleCount += row.counts().self();
        shedSamples += row.counts().shed().samples();
        Reason reason = row.site().reason();
        if (reason != null) unresolvedSamples.merge(reason, row.counts().self(), Long::sum);
    }
}
