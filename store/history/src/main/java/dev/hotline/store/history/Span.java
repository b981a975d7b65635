package dev.hotline.store.history;

import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/** A time range in whole windows, and where its rows are. Those that were written after {@code state} are left out. */
record Span(int from, int to, State state) {
    /** Hours' stacks may be thinned, so a range up to this long is read from the minutes. */
    private static final int EXACT_MINUTES = 2 * Minutes.HOUR + 1;

    static Span of(Instant from, Instant to, State state) {
        int first = Minutes.at(from);
        int end = Minutes.atOrAfter(to);
        return new Span(
                first < state.minutesFrom() ? Minutes.down(first, Minutes.HOUR) : first,
                end < state.minutesFrom() ? Minutes.up(end, Minutes.HOUR) : end,
                state);
    }

    /** Each is {@code TABLE WHERE FILTER}, and together they have each row once. */
    List<String> parts(String table) {
        return parts("minute_" + table, "hour_" + table);
    }

    /** Those parts as one subquery. */
    String rowsOf(String table, String columns, String filter) {
        return parts(table).stream()
                .map(part -> "SELECT " + columns + " FROM " + part + " AND " + filter)
                .collect(Collectors.joining(" UNION ALL ", "(", ")"));
    }

    /** Whether all its rows are still there, now that the history has moved on to {@code latest}. */
    boolean isStillKept(Sql sql, State latest) {
        if (Math.max(from, state.keptFrom()) < Math.min(to, latest.keptFrom())) return false;
        if (latest.minutesFrom() == state.minutesFrom()) return true;
        // The totals outlast a minute's lines and trees, so they tell whether it had any.
        String dropped = " AND minute >= " + state.minutesFrom() + " AND minute < " + latest.minutesFrom();
        return parts("totals", "hour_lines").stream()
                .filter(part -> part.startsWith("totals"))
                .allMatch(part -> sql.list("SELECT 1 FROM " + part + dropped + " LIMIT 1", _ -> true)
                        .isEmpty());
    }

    private List<String> parts(String minutes, String hours) {
        int hoursFrom = Minutes.up(from, Minutes.HOUR);
        int hoursTo = Math.min(Minutes.down(to, Minutes.HOUR), state.rolledTo());
        if (hoursFrom >= hoursTo || (from >= state.minutesFrom() && to - from <= EXACT_MINUTES))
            return List.of(part(minutes, from, to));
        return List.of(
                part(minutes, from, hoursFrom),
                part(hours, hoursFrom, hoursTo) + " AND batch <= " + state.rolledBatch(),
                part(minutes, hoursFrom, hoursTo) + " AND batch > " + state.rolledBatch(),
                part(minutes, hoursTo, to));
    }

    String part(String table, int partFrom, int partTo) {
        return table + " WHERE minute >= " + partFrom + " AND minute < " + partTo + " AND batch <= " + state.batch();
    }
}
