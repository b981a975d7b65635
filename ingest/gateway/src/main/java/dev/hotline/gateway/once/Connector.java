package dev.hotline.gateway.once;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Warning;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Gives each transaction a connection that fits the topics as they are now. Once they are made anew, the old offsets would pass
 * over receipts, and a new cluster may have given the old producers' ids to others. For any thread.
 */
final class Connector implements AutoCloseable {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

    private final Cluster cluster;
    private final Consumer<Warning> warnings;
    private @Nullable Admin admin;
    private @Nullable List<Uuid> topics;
    private @Nullable Connection connection;
    private boolean closed;

    Connector(Cluster cluster, Consumer<Warning> warnings) {
        this.cluster = cluster;
        this.warnings = warnings;
    }

    /** Asks Kafka, and makes the topics that are missing. */
    Connection connect() throws InterruptedException {
        try {
            return connectTo(describe());
        } catch (UnknownTopicOrPartitionException _) {
            cluster.ensureTopics(EnumSet.allOf(Topic.class));
        }
        // Brokers take a moment to learn of a new topic.
        for (long deadlineNanos = PostWriter.deadlineNanos(); ; Thread.sleep(RETRY_PAUSE)) {
            try {
                return connectTo(describe());
            } catch (UnknownTopicOrPartitionException e) {
                if (System.nanoTime() - deadlineNanos > 0) throw e;
            }
        }
    }

    private List<Uuid> describe() {
        List<String> names = Stream.of(Topic.CODE, Topic.SAMPLES, Topic.POSTS)
                .map(cluster::name)
                .toList();
        Map<String, TopicDescription> byName = Cluster.await(
                admin().describeTopics(names, new DescribeTopicsOptions().timeoutMs(PostWriter.PATIENCE_MILLIS))
                        .allTopicNames());
        return names.stream()
                .map(name -> requireNonNull(byName.get(name)).topicId())
                .toList();
    }

    /** As it was at the last post. */
    synchronized @Nullable Connection latest() {
        return connection;
    }

    private synchronized Admin admin() {
        checkOpen();
        if (admin == null) admin = cluster.newAdmin();
        return admin;
    }

    private synchronized Connection connectTo(List<Uuid> described) {
        checkOpen();
        if (connection == null || !described.equals(topics)) {
            Connection fresh = new Connection(cluster, warnings);
            if (connection != null) connection.close();
            connection = fresh;
            topics = described;
        }
        return connection;
    }

    private void checkOpen() {
        if (closed) throw new KafkaException("this server is stopping");
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (connection != null) connection.close();
        if (admin != null) admin.close(Duration.ZERO);
    }
}
