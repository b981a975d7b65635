package dev.hotline.protocol.topics;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Notices when the topics of code, samples or symbols are made anew. Kafka's clients go on by a topic's name, with
 * offsets that no longer mean anything; only its id tells. For use by one thread.
 */
public final class TopicIds implements AutoCloseable {
    private static final List<Topic> WATCHED = List.of(Topic.CODE, Topic.SAMPLES, Topic.SYMBOLS, Topic.SYMBOLS_CHUNKS);
    private static final int MAX_TRIES = 150;
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

    private final Cluster cluster;
    private final Admin admin;
    private final Map<Topic, Uuid> ids = new EnumMap<>(Topic.class);

    public TopicIds(Cluster cluster) {
        this.cluster = cluster;
        admin = cluster.newAdmin();
    }

    /** For topics that exist, though perhaps so newly that a broker has yet to learn of them. */
    public static TopicIds asOfNow(Cluster cluster) {
        TopicIds topics = new TopicIds(cluster);
        for (int triesLeft = MAX_TRIES; ; triesLeft--) {
            try {
                topics.findRemade();
                return topics;
            } catch (KafkaException e) {
                if (triesLeft == 0 || !(e instanceof UnknownTopicOrPartitionException)) {
                    topics.close();
                    throw e;
                }
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
        }
    }

    /**
     * Asks Kafka, and returns the topics that were made anew since the last answer.
     *
     * @throws UnknownTopicOrPartitionException while one is missing
     */
    public Set<Topic> findRemade() {
        Set<Topic> remade = EnumSet.noneOf(Topic.class);
        List<String> names = WATCHED.stream().map(cluster::name).toList();
        for (TopicDescription description :
                Cluster.await(admin.describeTopics(names).allTopicNames()).values()) {
            Topic topic = cluster.topicNamed(description.name());
            Uuid earlier = ids.put(topic, description.topicId());
            if (earlier != null && !earlier.equals(description.topicId())) remade.add(topic);
        }
        return remade;
    }

    /** As of the last answer. */
    public Uuid idOf(Topic topic) {
        return requireNonNull(ids.get(topic));
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
