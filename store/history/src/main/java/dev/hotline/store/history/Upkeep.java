package dev.hotline.store.history;

import dev.hotline.model.Limits;
import dev.hotline.model.Warning;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Rolls up the hours that have ended, and drops what is too old or too much. */
public final class Upkeep {
    /** Most of an hour's rows have come by then. */
    private static final int SETTLING_MINUTES = 5;
    /** The history is cut to this share of its size limit, so that it does not reach the limit again at once. */
    private static final double TARGET_SHARE = 0.9;

    private static final Duration RETRY_PAUSE = Duration.ofMillis(20);

    private final Sql root;
    private final Retention retention;
    private final Duration maxWait;
    private final Consumer<Warning> warnings;

    Upkeep(Sql root, Retention retention, Duration maxWait, Consumer<Warning> warnings) {
        this.root = root;
        this.retention = retention;
        this.maxWait = maxWait;
        this.warnings = warnings;
    }

    /** Says what {@link #run} would drop of the counts that there are. Returns whether there is any such thing. */
    public boolean giveNotice(Instant clockTime, Duration notice) {
        long usedBytes = usedBytes().orElse(0);
        try (Sql sql = root.another(null)) {
            List<String> losses = DropNotice.of(sql, retention, usedBytes, clockTime);
            if (!losses.isEmpty())
                warnings.accept(Warning.of(
                        Warning.Kind.LOSS,
                        String.join("; ", losses) + ". That starts in " + notice.toSeconds()
                                + " s. To keep them, stop it now, and start it with a larger value."));
            return !losses.isEmpty();
        }
    }

    /** Returns {@link #usedBytes} as it was before. */
    public OptionalLong run(Instant clockTime) {
        try (Sql sql = root.another(null)) {
            OptionalLong size = usedBytes();
            // Nothing is dropped for a size that is not known.
            long usedBytes = size.orElse(0);
            sql.begin();
            Instant now = believable(sql, clockTime);
            State state = State.read(sql);
            int rolledTo = Math.max(state.rolledTo(), Minutes.down(Minutes.at(now) - SETTLING_MINUTES, Minutes.HOUR));
            RollUp.run(sql, state, rolledTo);
            int keptFrom = Math.clamp(
                    Minutes.down(Minutes.at(now.minus(retention.age())), Minutes.HOUR), state.keptFrom(), rolledTo);
            int minutesFrom = Math.clamp(
                    Minutes.down(Minutes.at(now.minus(retention.minutesAge())), Minutes.HOUR),
                    Math.max(keptFrom, state.minutesFrom()),
                    rolledTo);
            // What ages out now is measured by the next run.
            if (usedBytes > retention.maxBytes()
                    && endOfExcess(sql, state.minutesFrom(), minutesFrom, usedBytes) == state.minutesFrom()) {
                int fewerMinutesFrom = endOfExcess(sql, minutesFrom, rolledTo, usedBytes);
                int fewerHoursFrom = fewerMinutesFrom > minutesFrom
                        ? keptFrom
                        : endOfExcess(sql, keptFrom, Math.min(minutesFrom, rolledTo - Minutes.HOUR), usedBytes);
                if (fewerHoursFrom > keptFrom)
                    warnings.accept(Warning.of(
                            Warning.Kind.LOSS,
                            "the history is past its size of " + (retention.maxBytes() >> 20) + " MiB, so all before "
                                    + Minutes.startOf(fewerHoursFrom) + " is dropped."));
                minutesFrom = fewerMinutesFrom;
                keptFrom = fewerHoursFrom;
            }
            drop(sql, state, minutesFrom, keptFrom);
            sql.commit();
            return size;
        }
    }

    /** Time stops once the newest counts are rolled up, so that a clock which is wrong for a moment cannot empty the history. */
    private static Instant believable(Sql sql, Instant clockTime) {
        int clockMinute = Minutes.at(clockTime);
        int newest = sql.list("SELECT coalesce(max(minute), ?) FROM totals", row -> row.getInt(1), clockMinute)
                .getFirst();
        return Minutes.startOf(Math.min(clockMinute, newest + Minutes.HOUR + SETTLING_MINUTES));
    }

    /**
     * Rows that were deleted count until a checkpoint, and that must wait for the queries that began before the last
     * commit. Empty if one outlasts the wait.
     */
    public OptionalLong usedBytes() {
        try (Sql sql = root.another(null)) {
            long startNanos = System.nanoTime();
            while (!sql.tryCheckpoint()) {
                if (System.nanoTime() - startNanos >= maxWait.toNanos()) return OptionalLong.empty();
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
            return OptionalLong.of(
                    sql.list("SELECT used_blocks * block_size FROM pragma_database_size()", row -> row.getLong(1))
                            .getFirst());
        }
    }

    /** The end of the oldest hours that make up the excess, if all with counts are alike. */
    private int endOfExcess(Sql sql, int from, int to, long usedBytes) {
        List<Integer> hours = sql.list(
                "SELECT DISTINCT minute - minute % 60 FROM totals WHERE minute >= ? AND minute < ? ORDER BY 1",
                row -> row.getInt(1), from, to);
        int count =
                (int) Math.ceil(hours.size() * (1 - TARGET_SHARE * (double) retention.maxBytes() / (double) usedBytes));
        return count == 0 ? from : hours.get(count - 1) + Minutes.HOUR;
    }

    private static void drop(Sql sql, State before, int minutesFrom, int keptFrom) {
        for (String table : List.of("minute_lines", "minute_trees", "minute_outlines", "minute_usage"))
            sql.run("DELETE FROM " + table + " WHERE minute < ?", minutesFrom);
        for (String table :
                List.of("hour_lines", "hour_trees", "hour_outlines", "hour_usage", "totals", "coverage", "vm_profiles"))
            sql.run("DELETE FROM " + table + " WHERE minute < ?", keptFrom);
        sql.run("""
                DELETE FROM vm_profiles WHERE minute >= $1 AND minute < $2 AND rowid NOT IN (
                  SELECT arg_max(rowid, unix_millis) FROM vm_profiles WHERE minute >= $1 AND minute < $2
                  GROUP BY minute // 60, service, version, labels, file, method)""", before.minutesFrom(), minutesFrom);
        // An epoch's rows go together, once its last batch is older than the minutes.
        sql.run("DELETE FROM provenance WHERE opened < ?", minutesFrom - Limits.EPOCH_LIMIT.toMinutes());
        int firstDay = Minutes.down(keptFrom, Minutes.DAY);
        if (firstDay > before.keptFrom()) {
            sql.run("DELETE FROM sites WHERE day < ?", firstDay);
            sql.run("DELETE FROM series WHERE day < ?", firstDay);
        }
        sql.run("UPDATE state SET minutes_from = ?, kept_from = ?", minutesFrom, keptFrom);
    }
}
