package dev.hotline.producer.sink;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.topics.Topic;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Hands each record to a receiver in this process, as if to a topic with one partition. */
public final class MemorySink implements RecordSink {
    /** Called on the producer's sending thread. */
    public interface Receiver {
        void receive(Topic topic, long offset, byte[] record) throws BadRecordException;
    }

    private final Receiver receiver;
    private final Map<Topic, Long> recordCounts = new EnumMap<>(Topic.class);

    public MemorySink(Receiver receiver) {
        this.receiver = receiver;
    }

    @Override
    public int partitionCount() {
        return 1;
    }

    @Override
    public CompletableFuture<Long> send(Topic topic, int partition, byte[] record) {
        long offset = recordCounts.merge(topic, 1L, Long::sum) - 1;
        try {
            receiver.receive(topic, offset, record);
            return CompletableFuture.completedFuture(offset);
        } catch (BadRecordException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public void close() {}
}
