package dev.hotline.protocol.topics;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;

/**
 * A topic that was made with as many of its optional settings as the cluster takes.
 *
 * @param refusedSettings those that it was made without
 */
public record TopicCreation(int partitionCount, List<String> refusedSettings) {
    /** Those that a topic can do without, the least missed first. */
    private static final List<String> OPTIONAL_SETTINGS = List.of(
            TopicConfig.SEGMENT_MS_CONFIG,
            TopicConfig.MAX_DECOMPRESSED_MESSAGE_BYTES_CONFIG,
            TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG,
            TopicConfig.RETENTION_BYTES_CONFIG);

    /** A refusal need not name its setting, and a policy may demand one too. So it tries each choice, the fullest first. */
    public static TopicCreation make(Admin admin, NewTopic topic) {
        Map<String, String> wanted = topic.configs();
        List<String> optional =
                OPTIONAL_SETTINGS.stream().filter(wanted::containsKey).toList();
        String lastRefusal = "";
        for (List<String> omitted : subsetsOf(optional)) {
            Map<String, String> settings = new HashMap<>(wanted);
            omitted.forEach(settings::remove);
            try {
                int partitionCount = Cluster.await(
                        admin.createTopics(List.of(topic.configs(settings))).numPartitions(topic.name()));
                return new TopicCreation(partitionCount, omitted);
            } catch (KafkaException e) {
                if (!isAboutSettings(e)) throw e;
                lastRefusal = String.valueOf(e.getMessage());
            }
        }
        throw new PolicyViolationException(topic.name() + " is refused, even without its optional settings: "
                + lastRefusal + " docs/topics.md says how to make the topics yourself.");
    }

    private static List<List<String>> subsetsOf(List<String> names) {
        return IntStream.range(0, 1 << names.size())
                .mapToObj(bits -> IntStream.range(0, names.size())
                        .filter(at -> (bits >> at & 1) == 1)
                        .mapToObj(names::get)
                        .toList())
                .sorted(Comparator.comparingInt(List::size))
                .toList();
    }

    /** By the exact class, since a missing permission is a kind of invalid configuration to Kafka. */
    private static boolean isAboutSettings(KafkaException refusal) {
        return refusal instanceof PolicyViolationException
                || refusal instanceof InvalidRequestException
                || refusal.getClass() == InvalidConfigurationException.class;
    }
}
