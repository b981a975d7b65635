package dev.hotline.store.history.db;

import java.time.Instant;
import java.util.List;

/** A time range in whole windows, and where its rows are. Those that were written after {@code state} are left out. */
public record Span(int from, int to, State state) {
    /** Hours' stacks may be thinned, so a range up to this long is read from the minutes. */
    private static final int EXACT_MINUTES = 2 * Minutes.HOUR + 1;

    public enum Commits {
        ALL,
        ROLLED_UP,
        NOT_ROLLED_UP
    }

    /** Rows of one table. */
    public record Part(Grain grain, int from, int to, Commits commits) {}

    public static Span of(Instant from, Instant to, State state) {
        int first = Minutes.at(from);
        int end = Minutes.atOrAfter(to);
        return new Span(
                first < state.minutesFrom() ? Minutes.down(first, Minutes.HOUR) : first,
                end < state.minutesFrom() ? Minutes.up(end, Minutes.HOUR) : end,
                state);
    }

    public static Span ofAll(State state) {
        return new Span(0, Minutes.LAST + 1, state);
    }

    /** For the tables that have only minutes. */
    public Part whole() {
        return part(Grain.MINUTE, from, to, Commits.ALL);
    }

    /** For those that have hours too. Together they have each row once. */
    public List<Part> parts() {
        int hoursFrom = Minutes.up(from, Minutes.HOUR);
        int hoursTo = Math.min(Minutes.down(to, Minutes.HOUR), state.rolledTo());
        if (hoursFrom >= hoursTo || (from >= state.minutesFrom() && to - from <= EXACT_MINUTES))
            return List.of(whole());
        return List.of(
                part(Grain.MINUTE, from, hoursFrom, Commits.ALL),
                part(Grain.HOUR, hoursFrom, hoursTo, Commits.ROLLED_UP),
                part(Grain.MINUTE, hoursFrom, hoursTo, Commits.NOT_ROLLED_UP),
                part(Grain.MINUTE, hoursTo, to, Commits.ALL));
    }

    /** A database may free the rows that are no longer kept only later. */
    private Part part(Grain grain, int partFrom, int partTo, Commits commits) {
        return new Part(grain, Math.max(partFrom, state.keptFrom()), partTo, commits);
    }

    /** The first of the days under which its sites and its series are stored. */
    public int firstDay() {
        return Minutes.down(from, Minutes.DAY);
    }
}
