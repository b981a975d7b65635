package dev.hotline.store.history.clickhouse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.hotline.store.history.db.HistoryException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads which commits and which round of upkeep count, for any thread. */
final class Commits {
    /** A commit's time is that at which its insert began, and a server may have stood still since. */
    private static final Duration LATEST_ARRIVAL = Duration.ofHours(1);

    private static final int KNOWN_ROUNDS = 32;

    /** By generation and id. A round never changes. */
    private final Cache<List<Long>, Round> rounds = Caffeine.newBuilder()
            .maximumSize(KNOWN_ROUNDS)
            .executor(Runnable::run)
            .build();

    private volatile int keptFrom;

    int lastKeptFrom() {
        return keptFrom;
    }

    /** Null if it is gone, or never was. */
    @Nullable
    Round roundOf(Session session, long generation, long id) {
        if (generation == 0) return Round.NONE;
        Round round = rounds.getIfPresent(List.of(generation, id));
        if (round == null) round = Round.read(session, generation, id).orElse(null);
        if (round != null) rounds.put(List.of(generation, id), round);
        return round;
    }

    Round latestRound(Session session, Layout layout) {
        List<Long> name = session
                .list(
                        "SELECT generation, id FROM " + session.nameOf(Table.ROUNDS) + " WHERE " + layout.isSettled()
                                + " ORDER BY generation DESC, id DESC LIMIT 1",
                        row -> List.of(row.int64(), row.int64()))
                .stream()
                .findFirst()
                .orElse(List.of(0L, 0L));
        Round round = roundOf(session, name.getFirst(), name.getLast());
        if (round == null) throw HistoryException.passing("ClickHouse has lost the history's last round of upkeep.");
        keptFrom = round.keptFrom();
        return round;
    }

    /** The last round has all but the recent commits, so few are read. */
    Visible latest(Session session, Layout layout) {
        checkReplicas(session, layout);
        Round round = latestRound(session, layout);
        SortedMap<Long, Long> lastBatches = new TreeMap<>(round.rolledUp());
        since(session, layout, round.readAtSeconds() - LATEST_ARRIVAL.toSeconds())
                .forEach((writer, batch) -> lastBatches.merge(writer, batch, Math::max));
        return new Visible(round, lastBatches);
    }

    /** Each writer's last batch, if it has one of that time or later. */
    static SortedMap<Long, Long> since(Session session, Layout layout, long unixSeconds) {
        SortedMap<Long, Long> lastBatches = new TreeMap<>();
        session.forEach(
                "SELECT writer, max(batch) FROM " + session.nameOf(Table.COMMITS) + " WHERE time >= toDateTime("
                        + Math.max(0, unixSeconds) + ") AND " + layout.isSettled() + " GROUP BY writer",
                row -> lastBatches.put(row.int64(), row.int64()));
        return lastBatches;
    }

    /** A replica that is cut off from ZooKeeper does not know that it is behind. To count its peers, it must ask there. */
    static void checkReplicas(Session session, Layout layout) {
        if (layout.hasReplicas()
                && layout.sumOverShards(session, Table.COMMITS, "total_replicas > 0 AND NOT is_readonly")
                        < layout.shardCount()) {
            session.leaveServer();
            throw HistoryException.passing(
                    "A replica of ClickHouse has lost ZooKeeper, so it cannot tell whether it has all rows.");
        }
    }

    static void add(Session session, Collection<Batch> batches) {
        RowWriter rows = new RowWriter();
        batches.forEach(batch -> rows.int64(batch.writer).int64(batch.number));
        session.insert(Table.COMMITS, rows);
    }

    record Batch(long writer, long number) {}
}
