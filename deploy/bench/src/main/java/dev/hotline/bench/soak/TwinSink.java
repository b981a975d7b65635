package dev.hotline.bench.soak;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.producer.sink.KafkaSink;
import dev.hotline.producer.sink.RecordSink;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.SampleBatch;
import dev.hotline.resolver.InProcessResolver;
import dev.hotline.resolver.settings.ResolverSettings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * Sends each record to Kafka, and to a resolver in this process that meets no fault. For one epoch in five, Kafka never
 * hears of the end, as if its producer had died.
 */
final class TwinSink implements RecordSink {
    private final KafkaSink kafka;
    private final InProcessResolver faultFree;

    TwinSink(Cluster cluster, List<NativeTable> symbols, Sums expected) {
        kafka = new KafkaSink(new Cluster(
                cluster.bootstrap(), cluster.topicPrefix(), Map.of(ProducerConfig.METADATA_MAX_AGE_CONFIG, "5000")));
        faultFree = new InProcessResolver(
                new ResolverSettings(Set.of(), ResolverSettings.NO_STACKS), symbols, expected, System.err::println);
    }

    @Override
    public int partitionCount() {
        return kafka.partitionCount();
    }

    @Override
    public CompletableFuture<Long> send(Topic topic, int partition, byte[] record) {
        try {
            faultFree.receive(topic, 0, record);
            boolean isEnd;
            Epoch epoch;
            if (topic == Topic.CODE) {
                CodeRecord code = CodeRecord.parseFrom(record);
                isEnd = code.hasClosingBatchOffset();
                epoch = code.getEpoch();
            } else {
                SampleBatch batch = SampleBatch.parseFrom(record);
                isEnd = batch.getHeader().getClosesEpoch() && batch.getSampleNewFramesCount() == 0;
                epoch = batch.getHeader().getEpoch();
            }
            return isEnd && epoch.getIdLow() % 5 == 0
                    ? CompletableFuture.completedFuture(0L)
                    : kafka.send(topic, partition, record);
        } catch (BadRecordException | InvalidProtocolBufferException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public void close() {
        kafka.close();
        faultFree.close();
    }
}
