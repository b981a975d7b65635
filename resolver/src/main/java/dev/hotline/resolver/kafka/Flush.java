package dev.hotline.resolver.kafka;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Coverage;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Reason;
import dev.hotline.model.Series;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.lines.LineRowWriter;
import dev.hotline.protocol.stacks.StackTreeWriter;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.resolver.PartitionResolver;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One partition's records and offset, encoded before their transaction begins so that it stays short. */
final class Flush {
    final TopicPartition partition;
    final OffsetAndMetadata offset;
    final List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    final List<Rejection> rejections;
    final Map<Reason, Long> unresolvedSamples = new EnumMap<>(Reason.class);
    final Map<String, Long> rowsByService = new HashMap<>();
    final long frameCount;
    long sampleCount;
    long shedSamples;
    long rowCount;
    /** To encode it and to commit it. */
    long elapsedNanos;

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
        LineRowWriter rowWriter = new LineRowWriter();
        frameCount = counts.flush(new CountSink() {
            @Override
            public void line(LineRow row) {
                write(Topic.LINES, rowWriter.write(row));
                tally(row);
            }

            @Override
            public void stacks(Series series, MergedStacks stacks) {
                StackTreeWriter.write(series, stacks, record -> write(Topic.STACKS, record));
            }

            @Override
            public void coverage(Series series, List<Coverage> processes) {
                StackTreeWriter.write(series, processes, record -> write(Topic.STACKS, record));
            }
        });
        for (Rejection rejection : rejected) write(Topic.REJECTED, rejection.toJson());
    }

    boolean isCommittedAs(@Nullable OffsetAndMetadata committed) {
        return committed != null
                && committed.offset() == offset.offset()
                && committed.metadata().equals(offset.metadata());
    }

    private void write(Topic topic, byte[] value) {
        int number = partition.partition() % requireNonNull(partitionCounts.get(topic));
        records.add(new ProducerRecord<>(names.computeIfAbsent(topic, cluster::name), number, null, value));
    }

    private void tally(LineRow row) {
        rowCount++;
        rowsByService.merge(row.series().service(), 1L, Long::sum);
        sampleCount += row.counts().self();
        shedSamples += row.counts().shed().samples();
        Reason reason = row.site().reason();
        if (reason != null) unresolvedSamples.merge(reason, row.counts().self(), Long::sum);
    }
}
