package dev.hotline.store.history.clickhouse;

import dev.hotline.store.history.db.CountFields;
import dev.hotline.store.history.db.Grain;
import dev.hotline.store.history.db.Span;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The view {@code lines}, for users' own SQL. It takes the rows that a {@link Span} of all time would, with minutes wherever they are kept. */
final class LinesView {
    private LinesView() {}

    static String query(Session session, Layout layout) {
        String round = " FROM " + session.nameOf(Table.ROUNDS) + " WHERE " + layout.isSettled()
                + " ORDER BY generation DESC, id DESC LIMIT 1" + settings(layout);
        // Through an aggregate, so that there is a value before the first round.
        String minutesFrom =
                "(SELECT arrayReduce('max', arrayPushBack(groupArray(minutes_from), toInt32(0))) FROM (SELECT minutes_from"
                        + round + "))";
        String keptFrom = minutesFrom.replace("minutes_from", "kept_from");
        String isOld = "minute >= " + keptFrom + " AND minute < " + minutesFrom;
        String parts = String.join(
                " UNION ALL ",
                rowsOf(session, layout, Grain.MINUTE, "minute >= " + minutesFrom, Span.Commits.ALL),
                rowsOf(session, layout, Grain.MINUTE, isOld, Span.Commits.NOT_ROLLED_UP),
                rowsOf(session, layout, Grain.HOUR, isOld, Span.Commits.ALL));
        // The writers of hours are in no commit, and have one batch each.
        String lastBatches =
                "SELECT writer, max(committed) AS last_committed, max(rolled_up) AS last_rolled_up, max(of_hours) AS last_of_hours FROM ("
                        + "SELECT writer, max(batch) AS committed, toInt64(0) AS rolled_up, toInt64(0) AS of_hours FROM "
                        + session.nameOf(Table.COMMITS) + " WHERE " + layout.isSettled() + " GROUP BY writer"
                        + settings(layout)
                        + " UNION ALL SELECT writer, toInt64(0) AS committed, rolled_up, toInt64(0) AS of_hours FROM (SELECT writers, batches"
                        + round + ") AS round ARRAY JOIN writers AS writer, batches AS rolled_up"
                        + " UNION ALL SELECT arrayJoin(hour_writers) AS writer, toInt64(0) AS committed, toInt64(0) AS rolled_up, toInt64(1) AS of_hours FROM (SELECT hour_writers"
                        + round + ")"
                        + ") GROUP BY writer";
        String counts = String.join(", ", CountFields.NAMES);
        String rows = "SELECT `window`, window_seconds, series, snapshot, site, " + counts + " FROM (" + parts
                + ") AS parts ANY LEFT JOIN (" + lastBatches + ") AS marks USING writer"
                + " WHERE batch <= if(window_seconds = " + Grain.HOUR.windowSeconds
                + ", last_of_hours, last_committed) AND (NOT is_late OR batch > last_rolled_up)";
        String ofSeries = "service, version, labels, event, unit, measure, sender";
        String ofSite =
                "file, line, `column`, bytecode_index, function, function_file, function_line, hidden, inferred, kind, tier, uncertain, module, build_id, `offset`";
        return "SELECT `window`, window_seconds, " + ofSeries + ", snapshot, " + ofSite + ", reason, " + counts
                + " FROM (SELECT `window`, window_seconds, " + ofSeries + ", snapshot, site, " + counts + " FROM ("
                + rows + ") AS counts"
                + " ANY LEFT JOIN (SELECT id AS series, " + ofSeries + " FROM " + session.nameOf(Table.SERIES)
                + settings(layout) + ") AS known USING series) AS named"
                + " ANY LEFT JOIN (SELECT id AS site, " + ofSite + ", reason FROM " + session.nameOf(Table.SITES)
                + settings(layout) + ") AS places USING site";
    }

    private static String rowsOf(Session session, Layout layout, Grain grain, String condition, Span.Commits commits) {
        return "SELECT toDateTime(minute * 60, 'UTC') AS `window`, toInt32(" + grain.windowSeconds
                + ") AS window_seconds, " + (commits == Span.Commits.NOT_ROLLED_UP ? 1 : 0)
                + " AS is_late, writer, batch, series, snapshot, site, " + String.join(", ", CountFields.NAMES)
                + " FROM "
                + session.nameOf(Table.lines(grain)) + " WHERE " + condition + settings(layout);
    }

    private static String settings(Layout layout) {
        return layout.cluster() == null
                ? ""
                : new TreeMap<>(Layout.WHOLE_ANSWERS)
                        .entrySet().stream()
                                .map(each -> each.getKey() + " = " + each.getValue())
                                .collect(Collectors.joining(", ", " SETTINGS ", ""));
    }
}
