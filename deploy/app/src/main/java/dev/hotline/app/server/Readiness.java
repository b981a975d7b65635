package dev.hotline.app.server;

import dev.hotline.protocol.topics.Cluster;
import java.time.Duration;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Whether a process can do its work now. It asks Kafka anew each time, since an idle client notices no outage. */
final class Readiness implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 3000;

    private final Cluster cluster;
    private @Nullable Admin admin;

    Readiness(Cluster cluster) {
        this.cluster = cluster;
    }

    /** On first use, since no client can be made while the brokers' names are unknown. */
    private synchronized Admin admin() {
        if (admin == null) admin = cluster.newAdmin();
        return admin;
    }

    /** Null if it is ready. It names no address, since anyone may ask. */
    @Nullable
    String whyNot(boolean isWorking) {
        try {
            Cluster.await(admin().describeCluster(new DescribeClusterOptions().timeoutMs(PATIENCE_MILLIS))
                    .nodes());
            return isWorking ? null : "It is starting or stopping.";
        } catch (KafkaException e) {
            return "Kafka does not answer.";
        }
    }

    @Override
    public synchronized void close() {
        if (admin != null) admin.close(Duration.ZERO);
    }
}
