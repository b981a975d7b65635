package dev.hotline.resolver.setup;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.topics.TopicCreation;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;

/**
 * The topics as an operator wants them.
 *
 * @param partitions of each topic that has more than one
 */
public record TopicPlan(int partitions, int replicas, Duration samplesRetention, Duration countsRetention) {
    /** Makes those that are missing and grows those that have fewer partitions. {@code report} hears of each. */
    public void apply(Cluster cluster, Consumer<String> report) {
        try (Admin admin = cluster.newAdmin()) {
            // In this order, `code` has a partition before `samples` does.
            for (Topic topic : Topic.values()) report.accept(apply(admin, wanted(topic, cluster.name(topic))));
        }
    }

    private NewTopic wanted(Topic topic, String name) {
        NewTopic usual = topic.toCreate(name);
        Map<String, String> settings = new HashMap<>(usual.configs());
        settings.put(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, replicas >= 3 ? "2" : "1");
        Duration retention = switch (topic) {
            case SAMPLES -> samplesRetention;
            case CODE ->
                samplesRetention
                        .plus(requireNonNull(topic.retention()))
                        .minus(requireNonNull(Topic.SAMPLES.retention()));
            case LINES, STACKS, VM_PROFILES, REJECTED -> countsRetention;
            case SYMBOLS, SYMBOLS_CHUNKS, POSTS -> topic.retention();
        };
        if (retention != null) settings.put(TopicConfig.RETENTION_MS_CONFIG, Long.toString(retention.toMillis()));
        // The order of all its records matters in a topic of one partition.
        boolean isFixed = usual.numPartitions() == 1;
        return new NewTopic(name, isFixed ? usual.numPartitions() : partitions, (short) replicas).configs(settings);
    }

    private String apply(Admin admin, NewTopic topic) {
        String name = topic.name();
        try {
            List<String> refused = TopicCreation.make(admin, topic).refusedSettings();
            return "Made " + name + ": partitions " + topic.numPartitions() + ", replicas " + replicas + "."
                    + (refused.isEmpty() ? "" : " The cluster does not take " + String.join(", ", refused) + ".");
        } catch (TopicExistsException _) {
            int count = requireNonNull(
                            Cluster.await(admin.describeTopics(List.of(name)).allTopicNames())
                                    .get(name))
                    .partitions()
                    .size();
            if (count >= topic.numPartitions()) return name + " exists, and stays as it is: partitions " + count + ".";
            Cluster.await(admin.createPartitions(Map.of(name, NewPartitions.increaseTo(topic.numPartitions())))
                    .all());
            return "Grew " + name + " from " + count + " partitions to " + topic.numPartitions()
                    + ". Its replicas and retention stay.";
        }
    }
}
