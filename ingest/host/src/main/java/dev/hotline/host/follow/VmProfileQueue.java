package dev.hotline.host.follow;

import dev.hotline.model.Warning;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.VmProfilePublisher;
import dev.hotline.protocol.wire.MethodProfile;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;

/** Publishes snapshots on a thread of its own. One that cannot be sent is given up, since the next one replaces it. */
public final class VmProfileQueue implements AutoCloseable {
    private static final int MAX_WAITING = 8;

    private final Cluster cluster;
    private final Consumer<Warning> warnings;
    private final ExecutorService sender;

    public VmProfileQueue(Cluster cluster, Consumer<Warning> warnings) {
        this.cluster = cluster;
        this.warnings = warnings;
        sender = new ThreadPoolExecutor(
                0,
                1,
                1,
                TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(MAX_WAITING),
                Thread.ofPlatform().daemon().name("hotline-vm-profiles").factory(),
                (_, _) -> warnings.accept(Warning.of(
                        Warning.Kind.LOSS, "a JVM's own profiles were not sent, since too many wait for Kafka.")));
    }

    public void offer(ProcessLabels labels, List<MethodProfile> methods) {
        sender.execute(() -> {
            try {
                VmProfilePublisher.publish(cluster, labels.service(), labels.version(), labels.labels(), methods);
            } catch (KafkaException e) {
                warnings.accept(Warning.of(Warning.Kind.LOSS, "a JVM's own profiles were not sent: " + e.getMessage()));
            }
        });
    }

    @Override
    public void close() {
        sender.close();
    }
}
