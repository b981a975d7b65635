package dev.hotline.resolver.setup;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Limits;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Looks at a cluster's features, topics and resolvers, and changes nothing. */
public final class ClusterCheck {
    private final Cluster cluster;
    private final Admin admin;
    private final List<Finding> findings = new ArrayList<>();
    private final List<String> topicsWithNoUnpackedLimit = new ArrayList<>();
    private final Map<Topic, Integer> partitionCounts = new EnumMap<>(Topic.class);
    private final Map<Topic, Long> retentionsMillis = new EnumMap<>(Topic.class);

    private ClusterCheck(Cluster cluster, Admin admin) {
        this.cluster = cluster;
        this.admin = admin;
    }

    /** Throws {@link KafkaException} if no broker answers, or lets this client in. */
    public static List<Finding> of(Cluster cluster) {
        try (Admin admin = cluster.newAdmin()) {
            return new ClusterCheck(cluster, admin).run();
        }
    }

    private List<Finding> run() {
        int brokerCount = Cluster.await(admin.describeCluster().nodes()).size();
        findings.add(Finding.ok("Kafka answers at " + cluster.bootstrap() + ". Brokers: " + brokerCount + "."));
        findings.addAll(BrokerFeatures.check(admin));
        ifAllowed("the topics", () -> checkTopics(brokerCount));
        ifAllowed("the resolvers' group", this::checkResolvers);
        return findings;
    }

    private void ifAllowed(String what, Runnable check) {
        try {
            check.run();
        } catch (AuthorizationException e) {
            findings.add(Finding.warning("This client may not look at " + what
                    + ". Allow it Describe and DescribeConfigs. Kafka says: " + e.getMessage()));
        }
    }

    private void checkTopics(int brokerCount) {
        int earlierCount = findings.size();
        List<String> missing = new ArrayList<>();
        for (Topic topic : Topic.values()) {
            try {
                checkTopic(topic, brokerCount);
            } catch (UnknownTopicOrPartitionException _) {
                // A gateway makes its own topic when the first profile is posted.
                if (topic != Topic.POSTS) missing.add(cluster.name(topic));
            }
        }
        if (missing.isEmpty()) checkCodeCoversSamples();
        else
            findings.add(Finding.problem(
                    "These topics are missing: " + String.join(", ", missing) + ". Run `hotline topics create`."));
        if (findings.size() == earlierCount)
            findings.add(Finding.ok("All " + partitionCounts.size() + " topics are set up right."));
        if (!topicsWithNoUnpackedLimit.isEmpty())
            findings.add(Finding.warning(
                    "These brokers have no limit on what a record unpacks to, as Kafka 4.2.2 has. So one record can stop the readers of "
                            + String.join(", ", topicsWithNoUnpackedLimit) + "."));
    }

    private void checkTopic(Topic topic, int brokerCount) {
        String name = cluster.name(topic);
        List<TopicPartitionInfo> partitions = requireNonNull(
                        Cluster.await(admin.describeTopics(List.of(name)).allTopicNames())
                                .get(name))
                .partitions();
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
        Config config = requireNonNull(
                Cluster.await(admin.describeConfigs(List.of(resource)).all()).get(resource));
        partitionCounts.put(topic, partitions.size());
        String retentionMillis = valueOf(config, TopicConfig.RETENTION_MS_CONFIG);
        if (retentionMillis != null)
            retentionsMillis.put(
                    topic, retentionMillis.startsWith("-") ? Long.MAX_VALUE : Long.parseLong(retentionMillis));

        expect(name, config, TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime");
        expect(name, config, TopicConfig.CLEANUP_POLICY_CONFIG, topic.retention() == null ? "compact" : "delete");
        String maxBytes = valueOf(config, TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
        if (maxBytes != null && Long.parseLong(maxBytes) < Limits.MAX_READ_RECORD_BYTES)
            expect(name, config, TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Integer.toString(Limits.MAX_READ_RECORD_BYTES));
        if (topic.isInput()) checkUnpackedLimit(name, config);
        if (topic == Topic.CODE) expect(name, config, TopicConfig.RETENTION_BYTES_CONFIG, "-1");
        if (partitions.stream()
                .anyMatch(partition ->
                        partition.leader() == null || partition.leader().isEmpty()))
            findings.add(Finding.problem(name + " has a partition with no leader. Start the broker that holds it."));
        if (brokerCount > 1 && partitions.getFirst().replicas().size() == 1)
            findings.add(Finding.warning(name
                    + " has one replica, so it goes with its broker. Add more with kafka-reassign-partitions.sh."));
    }

    /** Null for a setting that the brokers lack, or that a managed service does not show. */
    private static @Nullable String valueOf(Config config, String setting) {
        ConfigEntry entry = config.get(setting);
        return entry == null ? null : entry.value();
    }

    private void checkUnpackedLimit(String topic, Config config) {
        String setting = TopicConfig.MAX_DECOMPRESSED_MESSAGE_BYTES_CONFIG;
        String limit = valueOf(config, setting);
        if (limit == null) topicsWithNoUnpackedLimit.add(topic);
        else if (Long.parseLong(limit) > Limits.MAX_UNPACKED_RECORD_BYTES)
            findings.add(Finding.warning(topic + " takes records that unpack to any size, so one can stop its readers. "
                    + cure(topic, setting, Limits.MAX_UNPACKED_RECORD_BYTES)));
    }

    private void expect(String topic, Config config, String setting, String wanted) {
        String value = valueOf(config, setting);
        if (value == null)
            findings.add(Finding.warning(topic + " does not show its " + setting + ", which must be " + wanted + "."));
        else if (!value.equals(wanted))
            findings.add(
                    Finding.problem(topic + " has " + setting + "=" + value + ". " + cure(topic, setting, wanted)));
    }

    private static String cure(String topic, String setting, Object value) {
        return "Run `kafka-configs.sh --alter --topic " + topic + " --add-config " + setting + "=" + value + "`.";
    }

    private void checkCodeCoversSamples() {
        String code = cluster.name(Topic.CODE);
        int needed = requireNonNull(partitionCounts.get(Topic.SAMPLES));
        if (requireNonNull(partitionCounts.get(Topic.CODE)) < needed)
            findings.add(Finding.problem(
                    code + " has fewer partitions than the samples. Run `hotline topics create --partitions " + needed
                            + "`."));
        Long samplesMillis = retentionsMillis.get(Topic.SAMPLES);
        Long codeMillis = retentionsMillis.get(Topic.CODE);
        if (samplesMillis == null || codeMillis == null) return;
        if (codeMillis != Long.MAX_VALUE && codeMillis - Limits.EPOCH_LIMIT.toMillis() < samplesMillis)
            findings.add(Finding.problem(code
                    + " does not outlast the samples by an epoch, so old batches would lose their code. "
                    + cure(
                            code,
                            TopicConfig.RETENTION_MS_CONFIG,
                            samplesMillis == Long.MAX_VALUE ? -1 : samplesMillis + 2 * Limits.EPOCH_LIMIT.toMillis())));
    }

    private void checkResolvers() {
        String group = cluster.resolverGroup();
        int count;
        try {
            count = requireNonNull(Cluster.await(
                                    admin.describeConsumerGroups(List.of(group)).all())
                            .get(group))
                    .members()
                    .size();
        } catch (GroupIdNotFoundException _) {
            count = 0;
        }
        findings.add(
                count > 0
                        ? Finding.ok("Resolvers running: " + count + ".")
                        : Finding.warning("No resolver is running, so nothing is counted. Start `hotline resolver`."));
    }
}
