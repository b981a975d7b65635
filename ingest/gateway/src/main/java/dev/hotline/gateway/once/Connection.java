package dev.hotline.gateway.once;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Warning;
import dev.hotline.producer.sink.KafkaSink;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;

/** A gateway's clients and the receipts that it has read, for as long as the topics stay the same. For any thread. */
final class Connection implements AutoCloseable {
    final Receipts receipts = new Receipts(requireNonNull(Topic.POSTS.retention()));
    final KafkaSink plain;

    private final Cluster cluster;
    private final int partitionCount;
    private final ReceiptReader reader;

    /** The last one used comes first, so that the retry of a post that failed ends that post's transaction. */
    private final Deque<Transaction> idle = new ArrayDeque<>();

    private boolean closed;

    Connection(Cluster cluster, int partitionCount, Consumer<Warning> warnings) {
        this.cluster = cluster;
        this.partitionCount = partitionCount;
        plain = new KafkaSink(cluster, PostWriter.PATIENCE_MILLIS);
        try {
            reader = new ReceiptReader(cluster, partitionCount, receipts, warnings);
        } catch (KafkaException e) {
            plain.close();
            throw e;
        }
    }

    /** Of {@code hotline.posts}. */
    int partitionOf(PostId id) {
        return Math.floorMod(id.content(), partitionCount);
    }

    synchronized Transaction borrow() {
        if (closed) throw new KafkaException("the topics were made anew, or this server is stopping");
        return idle.isEmpty() ? new Transaction(cluster) : idle.removeFirst();
    }

    synchronized void giveBack(Transaction transaction) {
        if (closed) transaction.close();
        else idle.addFirst(transaction);
    }

    @Override
    public synchronized void close() {
        closed = true;
        idle.forEach(Transaction::close);
        reader.close();
        plain.close();
    }
}
