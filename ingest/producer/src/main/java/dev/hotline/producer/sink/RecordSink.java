package dev.hotline.producer.sink;

import dev.hotline.protocol.topics.Topic;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** Takes a producer's records. Only the producer's sending thread calls it, so every method may block. */
public interface RecordSink extends AutoCloseable {
    /** How many partition numbers both input topics have. */
    int partitionCount();

    /** Completes with the record's offset once it is stored. A partition keeps the order of the calls. */
    CompletableFuture<Long> send(Topic topic, int partition, byte[] record);

    /** The time that Kafka gave the record which it acknowledged last. Any thread may ask. */
    default OptionalLong lastStoredMillis() {
        return OptionalLong.empty();
    }

    @Override
    void close();
}
