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

/** The records and offsets of one transaction, encoded before it begins so that it stays short. */
final class Flush {
    final List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    final Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    final List<Rejection> rejections = new ArrayList<>();
    final Map<Reason, Long> unresolvedSamples = new EnumMap<>(Reason.class);
    long sampleCount;
    long shedSamples;
    long frameCount;
    long rowCount;

    private final LineRowWriter rowWriter = new LineRowWriter();
    private final Cluster cluster;
    private final Map<Topic, Integer> partitionCounts;

    Flush(Cluster cluster, Map<Topic, Integer> partitionCounts) {
        this.cluster = cluster;
        this.partitionCounts = partitionCounts;
    }

    void add(int partition, PartitionResolver counts, List<Rejection> rejected, OffsetAndMetadata offset) {
        frameCount += counts.flush(new CountSink() {
            @Override
            public void line(LineRow row) {
                write(Topic.LINES, partition, rowWriter.write(row));
                tally(row);
            }

            @Override
            public void stacks(Series series, MergedStacks stacks) {
                StackTreeWriter.write(series, stacks, record -> write(Topic.STACKS, partition, record));
            }

            @Override
            public void coverage(Series series, List<Coverage> processes) {
                StackTreeWriter.write(series, processes, record -> write(Topic.STACKS, partition, record));
            }
        });
        for (Rejection rejection : rejected) write(Topic.REJECTED, partition, rejection.toJson());
        rejections.addAll(rejected);
        offsets.put(cluster.partition(Topic.SAMPLES, partition), offset);
    }

    private void write(Topic topic, int inputPartition, byte[] value) {
        int partition = inputPartition % requireNonNull(partitionCounts.get(topic));
        records.add(new ProducerRecord<>(cluster.name(topic), partition, null, value));
    }

    private void tally(LineRow row) {
        rowCount++;
        sampleCount += row.counts().self();
        shedSamples += row.counts().shed().samples();
        Reason reason = row.site().reason();
        if (reason != null) unresolvedSamples.merge(reason, row.counts().self(), Long::sum);
    }
}
