package dev.hotline.store.history.clickhouse;

import dev.hotline.protocol.event.Measure;
import dev.hotline.store.history.db.CountFields;
import dev.hotline.store.history.db.Grain;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.Referee;
import dev.hotline.store.history.db.Span;
import dev.hotline.store.history.db.State;
import dev.hotline.store.history.db.Tending;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Writes hours under a writer's id of its own, and makes them count with a new {@link Round}. Other servers write on meanwhile. */
final class ClickTending implements Tending {
    /** So that one statement's sums fit a server's memory. */
    private static final int SERIES_AT_ONCE = 50;

    private static final double HUGE = 0x1p62;

    private final Session session;
    private final Layout layout;
    private final InstantSource clock;
    private final ClickAppending hours;
    private final Instant startedAt;
    private final long readAtSeconds;
    private final Round last;
    private final Visible visible;
    private final SortedSet<Integer> writtenHours = new TreeSet<>();

    ClickTending(Session session, Layout layout, Commits commits, InstantSource clock) {
        this.session = session;
        this.layout = layout;
        this.clock = clock;
        hours = new ClickAppending(session, Referee.NONE, () -> 0, clock);
        startedAt = clock.instant();
        readAtSeconds = session.number("SELECT toInt64(toUInt32(now()))");
        Commits.checkReplicas(session, layout);
        last = commits.latestRound(session, layout);
        // From all the commits that are kept, so that writers whose rows are gone drop out.
        SortedMap<Long, Long> lastBatches = Commits.since(session, layout, 0);
        lastBatches.replaceAll(
                (writer, batch) -> Math.max(batch, last.rolledUp().getOrDefault(writer, 0L)));
        visible = new Visible(last, lastBatches);
    }

    @Override
    public State state() {
        return visible.state();
    }

    @Override
    public List<Pending> pending(int to) {
        String totals = " FROM " + session.nameOf(Table.TOTALS) + " WHERE minute >= " + last.keptFrom()
                + " AND minute < " + to + " AND " + visible.isCommitted();
        String isNew = "(minute >= " + last.rolledTo() + " OR " + visible.isNotRolledUp() + ")";
        List<Long> hoursSince1970 = session.list(
                "SELECT DISTINCT toInt64(intDiv(minute, 60))" + totals + " AND " + isNew, RowReader::int64);
        if (hoursSince1970.isEmpty()) return List.of();
        Set<Long> sinceStart = Set.copyOf(session.list(
                "SELECT id FROM " + session.nameOf(Table.SERIES) + " WHERE measure = "
                        + Terms.text(Measure.SINCE_START.label()),
                RowReader::int64));
        List<Pending> pending = new ArrayList<>();
        session.forEach(
                "SELECT toInt32(intDiv(minute, 60) * 60) AS hour, series, maxIf(snapshot, samples > 0), max(snapshot),"
                        + " greatest(sum(toFloat64(samples)), sum(toFloat64(weight)))" + totals + " AND "
                        + Terms.isIn("intDiv(minute, 60)", hoursSince1970)
                        + " GROUP BY hour, series HAVING countIf(" + isNew + ") > 0 ORDER BY hour, series",
                row -> {
                    int hour = row.int32();
                    long series = row.int64();
                    LongStream latest = LongStream.of(row.int64(), row.int64())
                            .filter(snapshot -> snapshot != 0)
                            .distinct();
                    boolean isHuge = row.float64() >= HUGE;
                    (sinceStart.contains(series) ? latest : LongStream.of(0))
                            .forEach(snapshot -> pending.add(new Pending(hour, series, snapshot, isHuge)));
                });
        return pending;
    }

    @Override
    public void addSums(int hour, List<Pending> pending) {
        writtenHours.add(hour);
        List<Long> snapshots = Stream.concat(Stream.of(0L), pending.stream().map(Pending::snapshot))
                .toList();
        for (boolean isHuge : List.of(false, true)) {
            pending.stream()
                    .filter(each -> each.isHuge() == isHuge)
                    .map(Pending::series)
                    .distinct()
                    .gather(Gatherers.windowFixed(SERIES_AT_ONCE))
                    .forEach(series -> {
                        String rows = notYetIn(hour) + " AND " + Terms.isIn("series", series);
                        String wanted = rows + " AND " + Terms.isIn("snapshot", snapshots);
                        addCounts(hour, Table::lines, "series, snapshot, site", wanted, isHuge);
                        addCounts(hour, Table::outlines, "series, snapshot, outline, site", wanted, isHuge);
                        addUsage(hour, rows);
                    });
        }
    }

    /** Up to the columns that follow the minute. The names differ from the table's, which the conditions mean. */
    private String insertInto(Table table, int hour) {
        return "INSERT INTO " + session.nameOf(table) + " SELECT toUInt64(" + hours.writer
                + ") AS new_writer, toInt64(1) AS new_batch," + " toInt32(0) AS new_written, toInt32(" + hour
                + ") AS new_minute, ";
    }

    private void addCounts(int hour, Function<Grain, Table> table, String keys, String condition, boolean isHuge) {
        session.run(insertInto(table.apply(Grain.HOUR), hour) + keys + ", "
                + CountFields.each(isHuge ? name -> name : Terms::sum) + " FROM "
                + session.nameOf(table.apply(Grain.MINUTE)) + " WHERE " + condition
                + (isHuge ? "" : " GROUP BY " + keys));
    }

    private void addUsage(int hour, String condition) {
        session.run(insertInto(Table.HOUR_USAGE, hour)
                + "series, label, value, all_samples, all_weight FROM (SELECT series, label, value, "
                + Terms.sum("samples") + " AS all_samples, " + Terms.sum("weight") + " AS all_weight FROM "
                + session.nameOf(Table.MINUTE_USAGE)
                + " WHERE " + condition + " GROUP BY series, label, value) ORDER BY all_weight DESC, value LIMIT "
                + HOUR_USAGE_VALUES + " BY series, label");
    }

    private String notYetIn(int hour) {
        return visible.conditionOf(new Span.Part(
                Grain.MINUTE,
                hour,
                hour + Minutes.HOUR,
                hour < last.rolledTo() ? Span.Commits.NOT_ROLLED_UP : Span.Commits.ALL));
    }

    @Override
    public void forEachTree(Pending pending, Consumer<byte[]> action) {
        session.forEach(
                "SELECT tree FROM " + session.nameOf(Table.MINUTE_TREES) + " WHERE series = " + pending.series()
                        + " AND snapshot = " + pending.snapshot() + " AND " + notYetIn(pending.hour())
                        + " ORDER BY minute, writer, batch, size_bytes",
                row -> action.accept(row.bytes()));
    }

    @Override
    public void addTree(Pending pending, byte[] tree) {
        hours.addTree(pending.key(), tree);
    }

    @Override
    public void commit(int rolledTo, int minutesFrom, int keptFrom) {
        hours.flush();
        // A replica that lost ZooKeeper meanwhile may have given too few rows.
        Commits.checkReplicas(session, layout);
        List<Round.HourWriter> hourWriters = new ArrayList<>(last.hourWriters());
        if (!writtenHours.isEmpty())
            hourWriters.add(new Round.HourWriter(hours.writer, writtenHours.getFirst(), writtenHours.getLast()));
        hourWriters.removeIf(writer -> writer.last() < keptFrom);
        new Round(
                        last.generation() + 1,
                        ClickHouse.newId(),
                        readAtSeconds,
                        clock.instant().getEpochSecond(),
                        rolledTo,
                        minutesFrom,
                        keptFrom,
                        visible.lastBatches(),
                        hourWriters)
                .write(session);
        new Partitions(session, layout).dropUnneeded(visible, startedAt);
    }

    @Override
    public void close() {}
}
