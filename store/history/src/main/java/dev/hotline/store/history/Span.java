package dev.hotline.store.history;

import java.time.Instant;
import java.util.List;

/** A time range in whole windows, and where its rows are. */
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
    List<String> parts(String linesOrTrees) {
        String minutes = "minute_" + linesOrTrees;
        int hoursFrom = Minutes.up(from, Minutes.HOUR);
        int hoursTo = Math.min(Minutes.down(to, Minutes.HOUR), state.rolledTo());
        if (hoursFrom >= hoursTo || (from >= state.minutesFrom() && to - from <= EXACT_MINUTES))
            return List.of(part(minutes, from, to));
        return List.of(
                part(minutes, from, hoursFrom),
                part("hour_" + linesOrTrees, hoursFrom, hoursTo),
                part(minutes, hoursFrom, hoursTo) + " AND batch > " + state.rolledBatch(),
                part(minutes, hoursTo, to));
    }

    static String part(String table, int from, int to) {
        return table + " WHERE minute >= " + from + " AND minute < " + to;
    }
}
