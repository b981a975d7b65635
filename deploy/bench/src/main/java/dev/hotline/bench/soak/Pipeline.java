package dev.hotline.bench.soak;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.resolver.setup.TopicPlan;
import dev.hotline.store.profile.kafka.Backlog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;

/** Brokers, topics, resolvers and their store, and the ways to break them. */
final class Pipeline implements AutoCloseable {
    static final int FIRST_PARTITIONS = 4;

    /** Three times the fleet's epochs, so that a batch may wait out a broker's outage. */
    static final Duration EPOCH_LIMIT = Duration.ofSeconds(90);

    static final Duration SAMPLES_RETENTION = Duration.ofMinutes(4);
    static final Duration CODE_RETENTION = Duration.ofMinutes(6);

    private static final Duration PAST_THE_SESSION = Duration.ofSeconds(8);
    private static final int MIN_RESOLVERS = 2;
    private static final int MAX_RESOLVERS = 3;

    final Cluster cluster;
    final StoreFiles store;
    final Resolvers resolvers;
    private final Brokers brokers;
    private final SplittableRandom random;
    private int partitionCount = FIRST_PARTITIONS;

    Pipeline(Brokers brokers, Path folder, Path storeFolder, boolean breaksTransactions, SplittableRandom random)
            throws IOException {
        this.brokers = brokers;
        this.random = random;
        cluster = Cluster.at(brokers.bootstrap());
        store = new StoreFiles(storeFolder);
        resolvers = new Resolvers(
                folder, cluster, store, List.of("-D" + TransactionTrap.BREAKS_TRANSACTIONS + "=" + breaksTransactions));
    }

    void start() throws IOException, InterruptedException {
        brokers.awaitReady();
        new TopicPlan(FIRST_PARTITIONS, Math.min(3, brokers.count()), SAMPLES_RETENTION, SAMPLES_RETENTION)
                .apply(cluster, _ -> {});
        Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
        Map.of(
                        Topic.CODE,
                        CODE_RETENTION,
                        Topic.SAMPLES,
                        SAMPLES_RETENTION,
                        Topic.LINES,
                        SAMPLES_RETENTION,
                        Topic.STACKS,
                        SAMPLES_RETENTION)
                .forEach((topic, retention) -> changes.put(
                        new ConfigResource(ConfigResource.Type.TOPIC, cluster.name(topic)),
                        List.of(
                                set(TopicConfig.RETENTION_MS_CONFIG, retention),
                                set(TopicConfig.SEGMENT_MS_CONFIG, Duration.ofSeconds(30)))));
        try (Admin admin = cluster.newAdmin()) {
            Cluster.await(admin.incrementalAlterConfigs(changes).all());
        }
        replaceResolvers();
    }

    private static AlterConfigOp set(String name, Duration time) {
        return new AlterConfigOp(new ConfigEntry(name, Long.toString(time.toMillis())), AlterConfigOp.OpType.SET);
    }

    private void replaceResolvers() throws IOException {
        while (resolvers.count() < MIN_RESOLVERS) resolvers.add();
    }

    void inject(ResolverFault fault) throws IOException, InterruptedException {
        switch (fault) {
            case KILL_RESOLVER -> resolvers.kill(resolvers.pick(random));
            case KILL_IN_TRANSACTION ->
                resolvers.kill(resolvers.catchAt(ResolverNode.Order.PAUSE_IN_TRANSACTION, random));
            case KILL_WITH_CATALOG_LOCK -> resolvers.kill(resolvers.catchAt(ResolverNode.Order.LOCK_CATALOG, random));
            case FREEZE_RESOLVER -> resolvers.pick(random).freezeFor(PAST_THE_SESSION);
            case FREEZE_IN_TRANSACTION ->
                resolvers
                        .catchAt(ResolverNode.Order.PAUSE_IN_TRANSACTION, random)
                        .freezeFor(PAST_THE_SESSION);
            case FREEZE_WITH_CATALOG_LOCK ->
                resolvers.catchAt(ResolverNode.Order.LOCK_CATALOG, random).freezeFor(PAST_THE_SESSION);
            case KILL_BROKER, RESTART_BROKER -> {
                resolvers.awaitStart();
                brokers.restart(random.nextInt(brokers.count()), fault == ResolverFault.KILL_BROKER);
            }
            case ADD_RESOLVER -> {
                if (resolvers.count() == MAX_RESOLVERS) resolvers.stop(resolvers.pick(random));
                resolvers.add();
            }
            case REMOVE_RESOLVER -> resolvers.stop(resolvers.pick(random));
            case RESTART_ALL_RESOLVERS -> resolvers.stopAll();
            case HOLD_RESOLVERS_BACK -> {
                resolvers.stopAll();
                Thread.sleep(EPOCH_LIMIT.plusSeconds(5));
            }
            case ADD_PARTITIONS -> addPartition();
            case WIPE_STORE -> store.wipe();
            case DAMAGE_STORE -> store.damage(random.split());
            case FILL_STORE -> {
                Path ballast = store.fill();
                Thread.sleep(Duration.ofSeconds(4));
                Files.delete(ballast);
            }
        }
        replaceResolvers();
    }

    private void addPartition() {
        partitionCount++;
        try (Admin admin = cluster.newAdmin()) {
            for (Topic topic : List.of(Topic.CODE, Topic.SAMPLES))
                Cluster.await(
                        admin.createPartitions(Map.of(cluster.name(topic), NewPartitions.increaseTo(partitionCount)))
                                .all());
        }
    }

    Map<TopicPartition, Backlog.Range> backlog() {
        try (Admin admin = cluster.newAdmin()) {
            return Backlog.byPartition(cluster, admin);
        }
    }

    /** A sum of counts cannot show that one partition is left behind. */
    boolean isPast(Map<TopicPartition, Backlog.Range> earlier) {
        Map<TopicPartition, Backlog.Range> now = backlog();
        return earlier.entrySet().stream()
                .allMatch(then -> requireNonNull(now.get(then.getKey())).startOffset()
                        >= then.getValue().endOffset());
    }

    void checkAlive() throws IOException {
        brokers.checkAlive();
        resolvers.checkAlive();
    }

    @Override
    public void close() {
        resolvers.close();
    }
}
