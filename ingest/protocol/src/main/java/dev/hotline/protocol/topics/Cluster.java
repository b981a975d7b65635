package dev.hotline.protocol.topics;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Where Hotline's topics are, and how to make clients for them.
 *
 * @param clientProperties the user's own, such as TLS and SASL. They win over tuning, but not over the settings that
 *     keep counts exact.
 */
public record Cluster(String bootstrap, String topicPrefix, Map<String, String> clientProperties) {
    public static final String DEFAULT_TOPIC_PREFIX = "hotline";

    private static final int ADMIN_TIMEOUT_MILLIS = 15_000;

    public static Cluster at(String bootstrap) {
        return new Cluster(bootstrap, DEFAULT_TOPIC_PREFIX, Map.of());
    }

    public String name(Topic topic) {
        return topicPrefix + "." + topic.suffix();
    }

    /** The reverse of {@link #name}. */
    public Topic topicNamed(String name) {
        return Topic.withSuffix(name.substring(topicPrefix.length() + 1));
    }

    public TopicPartition partition(Topic topic, int number) {
        return new TopicPartition(name(topic), number);
    }

    /** The consumer group that the resolvers share. */
    public String resolverGroup() {
        return topicPrefix + ".resolvers";
    }

    /** The consumer group of the servers that share the history with that id. */
    public String historyGroup(String historyId) {
        return topicPrefix + ".history." + historyId;
    }

    /** For a caller that must notice an outage soon, and loses nothing by asking again. */
    public Cluster impatient() {
        Map<String, String> properties = new HashMap<>(clientProperties);
        properties.putIfAbsent(
                CommonClientConfigs.DEFAULT_API_TIMEOUT_MS_CONFIG, Integer.toString(ADMIN_TIMEOUT_MILLIS));
        return new Cluster(bootstrap, topicPrefix, properties);
    }

    public Admin newAdmin() {
        return resolving(() -> Admin.create(settings(
                Map.of(
                        AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, ADMIN_TIMEOUT_MILLIS,
                        AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, ADMIN_TIMEOUT_MILLIS),
                Map.of())));
    }

    /** An idempotent producer, which writes each record once and in order. */
    public KafkaProducer<byte[], byte[]> newProducer(Map<String, Object> tuning, Map<String, Object> required) {
        Map<String, Object> settings = settings(tuning, required);
        settings.putIfAbsent(ProducerConfig.COMPRESSION_TYPE_CONFIG, "zstd");
        // A broker that is still making a partition can refuse the first request and take the second, and then refuses
        // the first for ever. In a transaction it takes only the first.
        if (!settings.containsKey(ProducerConfig.TRANSACTIONAL_ID_CONFIG))
            settings.putIfAbsent(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
        settings.put(ProducerConfig.ACKS_CONFIG, "all");
        return resolving(() -> new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    /** A consumer that never sees an aborted record, and never commits by itself. */
    public KafkaConsumer<byte[], byte[]> newConsumer(Map<String, Object> tuning, Map<String, Object> required) {
        Map<String, Object> settings = settings(tuning, Map.of());
        settings.remove(ConsumerConfig.GROUP_ID_CONFIG);
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        settings.putAll(required);
        settings.putIfAbsent(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        return resolving(() -> new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
    }

    /** A container's name is gone while it restarts. Kafka takes that for a wrong setting, which no caller would wait out. */
    private static <T> T resolving(Supplier<T> newClient) {
        try {
            return newClient.get();
        } catch (KafkaException e) {
            if (e.getCause() instanceof ConfigException cause
                    && String.valueOf(cause.getMessage()).startsWith("No resolvable bootstrap urls"))
                throw new NetworkException("no host of that name is known");
            throw e;
        }
    }

    private Map<String, Object> settings(Map<String, Object> tuning, Map<String, Object> required) {
        Map<String, Object> settings = new HashMap<>(tuning);
        settings.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
        settings.put(CommonClientConfigs.RETRY_BACKOFF_MS_CONFIG, 10);
        settings.putAll(clientProperties);
        settings.putAll(required);
        settings.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, bootstrap);
        return settings;
    }

    /**
     * Makes the topics that are missing, but for the one that only a gateway needs.
     *
     * @return each topic's number of partitions
     * @throws KafkaException a {@link RetriableException} if no broker answers in time
     */
    public Map<Topic, Integer> ensureTopics() {
        return ensureTopics(EnumSet.complementOf(EnumSet.of(Topic.POSTS)));
    }

    public Map<Topic, Integer> ensureTopics(Set<Topic> topics) {
        Map<Topic, Integer> partitionCounts = new EnumMap<>(Topic.class);
        try (Admin admin = newAdmin()) {
            for (Topic topic : topics) partitionCounts.put(topic, ensure(admin, topic));
        }
        return partitionCounts;
    }

    private int ensure(Admin admin, Topic topic) {
        String name = name(topic);
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(ADMIN_TIMEOUT_MILLIS);
        while (true) {
            // Asking first needs no right to create topics.
            try {
                return requireNonNull(await(admin.describeTopics(List.of(name)).allTopicNames())
                                .get(name))
                        .partitions()
                        .size();
            } catch (UnknownTopicOrPartitionException missing) {
                try {
                    return TopicCreation.make(admin, topic.toCreate(name)).partitionCount();
                } catch (TopicExistsException madeByAnotherClient) {
                    if (System.nanoTime() - deadlineNanos > 0) throw missing;
                }
            }
        }
    }

    /** Without the properties, which hold secrets. */
    @Override
    public String toString() {
        return topicPrefix + " at " + bootstrap;
    }

    /** Waits for a call to Kafka, and throws its own failure. */
    public static <T> T await(Future<T> result) {
        try {
            return result.get();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
        }
    }
}
