package dev.hotline.store.history.clickhouse;

import dev.hotline.store.history.db.HistoryException;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.StoredProvenance;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Frees the disk by dropping whole partitions, which is the one kind of deletion that costs ClickHouse nothing. */
final class Partitions {
    /** No query that began before a round ended is still running after this. */
    private static final Duration QUERY_TIME = Duration.ofMinutes(1);

    /** No batch that began in an hour is still being written or committed this many hours after its start. */
    private static final int WRITING_HOURS = 3;

    private final Session session;
    private final Layout layout;
    private @Nullable HistoryException firstFailure;

    Partitions(Session session, Layout layout) {
        this.session = session;
        this.layout = layout;
    }

    /** Those that were unneeded already as of the round before this one, whose place no other can take any more. The commits were read at that time. */
    void dropUnneeded(Visible visible, Instant readAt) {
        Round round = visible.round();
        if (round.endedAtSeconds() > readAt.minus(QUERY_TIME).getEpochSecond()) return;
        // A batch that is not committed may have been granted, and be published yet.
        List<Long> neededHours = session.list(
                "SELECT DISTINCT toInt64(written) FROM " + session.nameOf(Table.TOTALS) + " WHERE minute >= "
                        + round.minutesFrom() + " OR (" + visible.isCommitted() + " AND " + visible.isNotRolledUp()
                        + ")",
                RowReader::int64);
        for (Table table : Table.values()) {
            if (table.life.equals(Table.Life.BY_ARRIVAL))
                drop(
                        table,
                        "written <= " + (Minutes.at(readAt) / Minutes.HOUR - WRITING_HOURS) + " AND NOT ("
                                + Terms.isIn("written", neededHours) + ")");
            else if (table.life.minute() != null) drop(table, table.life.minute() + " < " + firstDayOf(table, round));
        }
        if (firstFailure != null) throw firstFailure;
    }

    private static int firstDayOf(Table table, Round round) {
        int firstMinute = switch (table) {
            case PROVENANCE -> (int) StoredProvenance.firstOpeningKept(round.minutesFrom());
            // Its time is the server's, which a host's clock may be ahead of.
            case COMMITS -> round.keptFrom() - Minutes.DAY;
            default -> round.keptFrom();
        };
        return Minutes.down(firstMinute, Minutes.DAY);
    }

    private void drop(Table table, String condition) {
        for (long partition : session.list(
                "SELECT DISTINCT toInt64(" + table.life.partition() + ") FROM " + session.nameOf(table) + " WHERE "
                        + condition,
                RowReader::int64)) {
            try {
                layout.alter(session, "ALTER TABLE " + layout.storeOf(session, table), "DROP PARTITION " + partition);
            } catch (HistoryException e) {
                // One that a server refuses, as for its size, must not keep all the others.
                if (firstFailure == null) firstFailure = e;
            }
        }
    }
}
