package dev.hotline.store.history.clickhouse;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a history's database is doing. Taking one changes nothing.
 *
 * @param usedBytes null before the tables are made
 * @param troubles each with its cure
 */
public record Checkup(
        String version,
        int shardCount,
        int serverCount,
        @Nullable Long usedBytes,
        List<String> troubles) {
    private static final double LEAST_FREE_SHARE = 0.1;

    /** Throws a {@link HistoryException} if it cannot be used at all. */
    public static Checkup of(ClickHouse database) {
        Layout layout = database.survey();
        Session session = database.sessionIn(layout);
        List<String> troubles = new ArrayList<>();
        // It fails if a shard is away. Old servers have no table of disks.
        if (session.number("SELECT count() FROM " + layout.systemTable("tables")
                                + " WHERE database = 'system' AND name = 'disks'")
                        == layout.shardCount()
                && session.number("SELECT count() FROM " + layout.systemTable("disks") + " WHERE free_space < "
                                + LEAST_FREE_SHARE + " * total_space")
                        > 0)
            troubles.add("A disk of ClickHouse is over nine tenths full. Add room, or lower --minute-retention.");
        Facts facts = new Facts(session, layout);
        facts.checkShards();
        if (facts.isHalfCopied()) troubles.add(Facts.HALF_COPIED);
        if (facts.schemaVersion() == 0)
            return new Checkup(layout.version(), layout.shardCount(), layout.serverCount(), null, troubles);
        Commits.checkReplicas(session, layout);
        if (layout.hasReplicas()) {
            long awayCount = layout.serverCount() - layout.sumOverShards(session, Table.FACTS, "active_replicas");
            if (awayCount > 0)
                troubles.add(awayCount + " of its " + layout.serverCount()
                        + " servers are away, or lack the tables. Start them, and then restart one `serve`.");
        }
        return new Checkup(
                layout.version(), layout.shardCount(), layout.serverCount(), database.usedBytes(layout), troubles);
    }
}
