package dev.hotline.store.history.clickhouse;

import dev.hotline.store.history.db.HistoryException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What kind of installation the tables are in, and how statements must run there.
 *
 * @param cluster null for one server
 * @param slotCount the sum of the shards' weights. A sharding key below it names a slot, and every shard has some.
 * @param hasZooKeeper whether one server can pass a change of tables on to the others
 * @param settings those that the server knows, of the ones that every statement needs
 */
record Layout(
        String version,
        @Nullable String cluster,
        int shardCount,
        int slotCount,
        int serverCount,
        boolean hasZooKeeper,
        boolean isReplicated,
        Map<String, Object> settings) {
    /** A replica that is this far behind is not asked. */
    private static final int MAX_REPLICA_DELAY_SECONDS = 4;

    /** So a commit shows only when it is older than that, with room for the rounding of seconds. */
    private static final int REPLICA_SETTLING_SECONDS = MAX_REPLICA_DELAY_SECONDS + 2;

    /** What keeps an answer whole. */
    static final Map<String, Object> WHOLE_ANSWERS = Map.of(
            "skip_unavailable_shards", 0,
            "max_replica_delay_for_distributed_queries", MAX_REPLICA_DELAY_SECONDS,
            "fallback_to_stale_replicas_for_distributed_queries", 0);

    private static final long SPILL_BYTES = 1L << 30;

    private static final Map<String, Object> OTHER_SETTINGS = Map.ofEntries(
            // An insert is answered once every shard has its rows.
            Map.entry("insert_distributed_sync", 1),
            Map.entry("async_insert", 0),
            Map.entry("join_use_nulls", 0),
            // With no `internal_replication`, each replica is sent every block, and also fetches it from the others.
            Map.entry("insert_deduplicate", 1),
            Map.entry("max_partition_size_to_drop", 0),
            Map.entry("max_table_size_to_drop", 0),
            // Every statement then goes to the replica whose link to ZooKeeper was checked.
            Map.entry("load_balancing", "in_order"),
            Map.entry("connect_timeout_with_failover_ms", 1000),
            Map.entry("distributed_ddl_task_timeout", 30),
            Map.entry("max_partitions_per_insert_block", 0),
            Map.entry("max_ast_elements", 10_000_000),
            Map.entry("max_expanded_ast_elements", 10_000_000),
            Map.entry("max_bytes_before_external_group_by", SPILL_BYTES),
            Map.entry("max_bytes_before_external_sort", SPILL_BYTES),
            Map.entry("distributed_aggregation_memory_efficient", 1));

    /** It changes nothing. */
    static Layout survey(Session session, ClickHouseAddress address) {
        String version = session.list("SELECT version()", RowReader::text).stream()
                .filter(text -> text.matches("[\\d.]+"))
                .findFirst()
                .orElseThrow(() -> new HistoryException(address
                        + " is some other kind of server. ClickHouse's HTTP port is mostly 8123, or 8443 with TLS."));
        Map<String, Object> settings = new HashMap<>(OTHER_SETTINGS);
        settings.putAll(WHOLE_ANSWERS);
        settings.keySet().retainAll(Set.copyOf(session.list("SELECT name FROM system.settings", RowReader::text)));
        String cluster = address.cluster();
        if (cluster == null) {
            if (address.urls().size() > 1)
                throw new HistoryException(
                        "several servers of ClickHouse hold one history only as a cluster. Name it with --clickhouse-cluster.");
            return new Layout(version, null, 1, 1, 1, false, false, settings);
        }
        List<Long> shards = session.list(
                "SELECT toInt64(shard_num) FROM system.clusters WHERE cluster = " + Terms.text(cluster),
                RowReader::int64);
        if (shards.isEmpty())
            throw new HistoryException(address + " knows no cluster " + cluster + ". Its `remote_servers` have "
                    + session.list("SELECT DISTINCT cluster FROM system.clusters", RowReader::text) + ".");
        int shardCount = Set.copyOf(shards).size();
        int slotCount = (int)
                session.number("SELECT sum(shard_weight) FROM system.clusters WHERE replica_num = 1 AND cluster = "
                        + Terms.text(cluster));
        boolean hasZooKeeper =
                session.number("SELECT count() FROM system.tables WHERE database = 'system' AND name = 'zookeeper'")
                        > 0;
        boolean isReplicated = hasZooKeeper
                && session.number("SELECT count() FROM system.macros WHERE macro IN ('shard', 'replica')") == 2;
        if (shards.size() > shardCount && !isReplicated)
            throw new HistoryException("the cluster " + cluster
                    + " has replicas, so its servers need ZooKeeper or Keeper, and the macros `shard` and `replica`.");
        if (!hasZooKeeper && address.urls().size() != shards.size())
            throw new HistoryException("the cluster " + cluster
                    + " has no ZooKeeper or Keeper to pass new tables on, so give --clickhouse the URL of each of its "
                    + shards.size() + " servers, with commas between.");
        return new Layout(version, cluster, shardCount, slotCount, shards.size(), hasZooKeeper, isReplicated, settings);
    }

    boolean hasReplicas() {
        return serverCount > shardCount;
    }

    /** A condition on the column {@code time}: every replica that is asked has the rows that were written before. */
    String isSettled() {
        return hasReplicas() ? "time <= now() - " + REPLICA_SETTLING_SECONDS : "1";
    }

    /** The table that holds one server's rows. In a cluster, that of the plain name passes statements on to the shards. */
    String storeOf(Session session, Table table) {
        return session.nameOf(table) + (cluster == null ? "" : "_local");
    }

    /** Runs a statement on every server. Its two parts stand before and after the place of {@code ON CLUSTER}. */
    void alter(Session session, String head, String tail) {
        if (hasZooKeeper) session.run(head + " ON CLUSTER `" + cluster + "` " + tail);
        else session.runOnEach(head + " " + tail);
    }

    /** One number from the row of {@code system.replicas} for a table, summed over the replica of each shard that is asked. */
    long sumOverShards(Session session, Table table, String expression) {
        return session.number(
                "SELECT toInt64(sum(" + expression + ")) FROM " + systemTable("replicas") + " WHERE database = "
                        + Terms.text(session.databaseName()) + " AND table = '" + table.sqlName() + "_local'");
    }

    /** A table of {@code system}, from one replica of each shard. */
    String systemTable(String name) {
        return onEachShard("system." + name);
    }

    String onEachShard(String table) {
        return cluster == null ? table : "cluster('" + cluster + "', " + table + ")";
    }
}
