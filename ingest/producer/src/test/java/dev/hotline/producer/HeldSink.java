package dev.hotline.producer;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.model.Limits;
import dev.hotline.producer.sink.RecordSink;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.SampleBatch;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A sink whose acknowledgements can be held back, as in an outage. */
final class HeldSink implements RecordSink {
    final List<CodeRecord> code = new CopyOnWriteArrayList<>();
    final List<SampleBatch> batches = new CopyOnWriteArrayList<>();
    final Set<Integer> partitions = ConcurrentHashMap.newKeySet();
    volatile CompletableFuture<Void> broker = CompletableFuture.completedFuture(null);

    void hold() {
        broker = new CompletableFuture<>();
    }

    void release() {
        broker.complete(null);
    }

    @Override
    public int partitionCount() {
        return 8;
    }

    @Override
    public CompletableFuture<Long> send(Topic topic, int partition, byte[] record) {
        assertThat(record.length).isLessThanOrEqualTo(Limits.MAX_RECORD_BYTES);
        partitions.add(partition);
        try {
            if (topic == Topic.CODE) code.add(CodeRecord.parseFrom(record));
            else batches.add(SampleBatch.parseFrom(record));
        } catch (InvalidProtocolBufferException e) {
            throw new AssertionError(e);
        }
        long offset = 100L + code.size();
        return broker.thenApply(unused -> offset);
    }

    long sampleCount() {
        return batches.stream().mapToLong(SampleBatch::getSampleNewFramesCount).sum();
    }

    long shedCount() {
        return batches.stream()
                .mapToLong(batch -> batch.getHeader().getShedSamples())
                .sum();
    }

    List<CodeRecord> openings() {
        return code.stream().filter(record -> record.getSequence() == 1).toList();
    }

    @Override
    public void close() {}
}
