package dev.hotline.resolver.setup;

import dev.hotline.protocol.topics.Cluster;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeFeaturesOptions;
import org.apache.kafka.clients.admin.FeatureMetadata;
import org.apache.kafka.clients.admin.FinalizedVersionRange;
import org.apache.kafka.clients.admin.SupportedVersionRange;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Judges how far the brokers' transactions can be trusted. Brokers state no release, but its features give it away. */
public final class BrokerFeatures {
    private static final String TRANSACTIONS = "transaction.version";
    private static final int FENCED_TRANSACTIONS_LEVEL = 2;
    private static final String METADATA = "metadata.version";
    /** 4.3-IV0. A broker offers it as soon as it is upgraded, whatever level the cluster has been raised to. */
    private static final int KAFKA_4_3_METADATA_LEVEL = 30;

    private BrokerFeatures() {}

    /** None of its findings is a problem: all these brokers work. */
    public static List<Finding> check(Admin admin) {
        List<Finding> findings = new ArrayList<>();
        try {
            findings.add(
                    judgeTransactions(Cluster.await(admin.describeFeatures().featureMetadata())));
        } catch (UnsupportedVersionException _) {
            return List.of(withoutFencedTransactions());
        }
        List<String> losingIds = Cluster.await(admin.describeCluster().nodes()).stream()
                .filter(broker -> losesEndsOfTransactions(admin, broker))
                .map(Node::idString)
                .sorted()
                .toList();
        if (!losingIds.isEmpty())
            findings.add(
                    Finding.warning(
                            "Kafka 4.3.0 or later runs on broker " + String.join(", ", losingIds)
                                    + ". Releases 4.3.0 to 4.4.0 lose the end of a transaction whose partition has no leader"
                                    + " (KAFKA-20734), which can double counts. Keep three replicas, and never stop two brokers at once."));
        return findings;
    }

    private static Finding judgeTransactions(FeatureMetadata features) {
        FinalizedVersionRange inUse = features.finalizedFeatures().get(TRANSACTIONS);
        int level = inUse == null ? 0 : inUse.maxVersionLevel();
        if (level >= FENCED_TRANSACTIONS_LEVEL) return Finding.ok(TRANSACTIONS + " is " + level + ".");
        if (offeredLevel(features, TRANSACTIONS) < FENCED_TRANSACTIONS_LEVEL) return withoutFencedTransactions();
        return Finding.warning(TRANSACTIONS + " is " + level
                + ", so a write that the network delays can land in the next transaction and be counted twice."
                + " Run `kafka-features.sh upgrade --feature transaction.version=2`.");
    }

    private static Finding withoutFencedTransactions() {
        return Finding.warning("These brokers, like Kafka 3.9 and Redpanda, offer no transaction.version 2. They work,"
                + " and docs/operations.md says what is weaker on them.");
    }

    private static boolean losesEndsOfTransactions(Admin admin, Node broker) {
        try {
            FeatureMetadata features =
                    Cluster.await(admin.describeFeatures(new DescribeFeaturesOptions().nodeId(broker.id()))
                            .featureMetadata());
            return offeredLevel(features, METADATA) >= KAFKA_4_3_METADATA_LEVEL;
        } catch (RetriableException _) {
            // One broker that is away must not keep a resolver from starting.
            return false;
        }
    }

    private static int offeredLevel(FeatureMetadata features, String name) {
        SupportedVersionRange range = features.supportedFeatures().get(name);
        return range == null ? 0 : range.maxVersion();
    }
}
