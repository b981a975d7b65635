package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.protocol.topics.Cluster;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.FeatureUpdate;
import org.apache.kafka.clients.admin.UpdateFeaturesOptions;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker with a topic policy, with transactions as on Kafka 3.9, and that offers the features of 4.3. */
class ManagedKafkaTest {
    private static Path folder;
    private static EmbeddedBroker broker;

    /** Takes the settings that MSK Serverless documents, and never says which one it refused. */
    public static final class Policy implements CreateTopicPolicy {
        private static final Set<String> EDITABLE = Set.of(
                "cleanup.policy",
                "compression.type",
                "max.message.bytes",
                "message.timestamp.type",
                "retention.bytes",
                "retention.ms");

        @Override
        public void validate(RequestMetadata request) {
            Set<String> given = request.configs().keySet();
            boolean isAllowed = switch (request.topic().split("\\.", -1)[0]) {
                case "__consumer_offsets", "__transaction_state" -> true;
                case "banned" -> false;
                case "durable" -> given.contains("min.insync.replicas") && !given.contains("segment.ms");
                default -> EDITABLE.containsAll(given);
            };
            if (!isAllowed) throw new PolicyViolationException("Not on this cluster.");
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    @BeforeAll
    static void start(@TempDir Path temporary) throws Exception {
        folder = temporary;
        broker = EmbeddedBroker.start(
                EmbeddedBroker.ANY_PORT,
                folder.resolve("kafka"),
                Uuid.randomUuid(),
                Map.of(
                        "create.topic.policy.class.name", Policy.class.getName(),
                        "unstable.feature.versions.enable", "true",
                        "log.retention.bytes", "1000000000"));
        try (Admin admin = Cluster.at(broker.bootstrap()).newAdmin()) {
            FeatureUpdate older = new FeatureUpdate((short) 0, FeatureUpdate.UpgradeType.SAFE_DOWNGRADE);
            admin.updateFeatures(Map.of("transaction.version", older), new UpdateFeaturesOptions())
                    .all()
                    .get();
        }
    }

    @AfterAll
    static void stop() {
        if (broker != null) broker.close();
    }

    private static Object[] on(String prefix, Object... arguments) {
        return Stream.concat(
                        Stream.of(arguments), Stream.of("--bootstrap", broker.bootstrap(), "--topic-prefix", prefix))
                .toArray();
    }

    private static void awaitSettings(String topic, String... names) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        try (Admin admin = Cluster.at(broker.bootstrap()).newAdmin()) {
            await().atMost(Child.PATIENCE)
                    .ignoreExceptions()
                    .untilAsserted(() -> assertThat(
                                    admin.describeConfigs(List.of(resource)).all().get().values().stream()
                                            .flatMap(config -> config.entries().stream())
                                            .filter(entry ->
                                                    entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
                                            .map(ConfigEntry::name))
                            .containsExactlyInAnyOrder(names));
        }
    }

    @Test
    void topicsAreMadeWithoutTheRefusedSettingsAndDoctorOnlyWarns() {
        assertThat(Run.of(on("made", "topics", "create", "--partitions", "2"))
                        .succeeded()
                        .err())
                .contains(
                        "Made made.lines: partitions 2, replicas 1. The cluster does not take segment.ms, min.insync.replicas.");
        Object[] doctor = on("made", "doctor", "--store", folder.resolve("store"), "--store-size", "4M");
        await().atMost(Child.PATIENCE)
                .untilAsserted(() -> assertThat(Run.of(doctor).succeeded().out())
                        .contains(
                                "warning  transaction.version is 0",
                                "warning  Kafka 4.3.0 or later runs on broker 1."));
    }

    @Test
    void firstUseMakesTheTopicsAndTheResolverCountsAndWarnsOfTheBrokers() throws Exception {
        try (Child resolver = Child.hotline(
                folder, on("used", "resolver", "--store", "store", "--store-size", "64M", "--flush", "100ms"))) {
            Run.of(on("used", "publish", Run.DEMO, "--no-symbols")).succeeded();
            await().atMost(Child.PATIENCE)
                    .until(() ->
                            Run.of(on("used", "top", "--format", "tsv")).out().contains("app.js"));
            assertThat(resolver.stop().succeeded().err()).contains("KAFKA-20734", "transaction.version is 0");
        }
        awaitSettings("used.code", "cleanup.policy", "message.timestamp.type", "retention.bytes", "retention.ms");
    }

    @Test
    void settingThatThePolicyDemandsStays() {
        Run.of(on("durable", "topics", "create", "--partitions", "1")).succeeded();
        awaitSettings("durable.symbols", "cleanup.policy", "message.timestamp.type", "min.insync.replicas");
    }

    @Test
    void topicThatIsRefusedInAnyFormIsAnErrorWithThePolicysWords() {
        Run run = Run.of(on("banned", "topics", "create"));
        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).contains("banned.symbols.chunks is refused", "Not on this cluster.");
    }
}
