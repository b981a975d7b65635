package dev.hotline.gateway.once;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Warning;
import dev.hotline.producer.sink.KafkaSink;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** A gateway's clients, its open epochs and the receipts that it has read, for as long as the topics stay the same. */
final class Connection implements AutoCloseable {
    /** Of {@code hotline.posts}. With several, two transactions could each wait in one for the other. */
    static final int RECEIPTS_PARTITION = 0;

    // For any thread.
    final Receipts receipts = new Receipts(requireNonNull(Topic.POSTS.retention()));
    final KafkaSink plain;
    // For the committing thread.
    final Transaction transaction;
    private @Nullable Encoder encoder;
    private final ReceiptReader reader;

    Connection(Cluster cluster, Consumer<Warning> warnings) {
        plain = new KafkaSink(cluster, PostWriter.PATIENCE_MILLIS);
        transaction = new Transaction(cluster);
        try {
            reader = new ReceiptReader(cluster, receipts, warnings);
        } catch (KafkaException e) {
            plain.close();
            throw e;
        }
    }

    Encoder encoder() {
        if (encoder == null) encoder = new Encoder(plain);
        return encoder;
    }

    /** After a failure, when Kafka may lack some of the code that was sent. Later posts open new epochs. */
    void forgetCode() {
        if (encoder != null) Thread.startVirtualThread(encoder::close);
        encoder = null;
    }

    void closeOldEpochs() {
        if (encoder != null) encoder.closeOldEpochs();
    }

    /** Resolvers keep its open epochs until they run out. */
    @Override
    public void close() {
        transaction.close();
        reader.close();
        plain.close();
        forgetCode();
    }
}
