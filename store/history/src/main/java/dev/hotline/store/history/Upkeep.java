package dev.hotline.store.history;

import dev.hotline.model.Warning;
import dev.hotline.store.history.db.Database;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.Reading;
import dev.hotline.store.history.db.Span;
import dev.hotline.store.history.db.State;
import dev.hotline.store.history.db.Tending;
import dev.hotline.store.history.db.TotalQueries;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Rolls up the hours that have ended, and drops what is too old or too much. */
public final class Upkeep {
    /** Most of an hour's rows have come by then. */
    private static final int SETTLING_MINUTES = 5;
    /** The history is cut to this share of its size limit, so that it does not reach the limit again at once. */
    private static final double TARGET_SHARE = 0.9;

    private static final Duration SURVEY_PATIENCE = Duration.ofMinutes(2);

    private final Database database;
    private final Retention retention;
    private final Duration maxWait;
    private final Consumer<Warning> warnings;

    Upkeep(Database database, Retention retention, Duration maxWait, Consumer<Warning> warnings) {
        this.database = database;
        this.retention = retention;
        this.maxWait = maxWait;
        this.warnings = warnings;
    }

    /** Says what {@link #run} would drop of the counts that there are. Returns whether there is any such thing. */
    public boolean giveNotice(Instant clockTime, Duration notice) {
        long usedBytes = usedBytes().orElse(0);
        List<String> losses = DropNotice.of(survey(), retention, usedBytes, clockTime);
        if (!losses.isEmpty())
            warnings.accept(Warning.of(
                    Warning.Kind.LOSS,
                    String.join("; ", losses) + ". That starts in " + notice.toSeconds()
                            + " s. To keep them, stop it now, and start it with a larger value."));
        return !losses.isEmpty();
    }

    /** The hours that have counts. */
    record Survey(State state, List<TotalQueries.Hour> hours) {
        List<TotalQueries.Hour> between(int from, int to) {
            return hours.stream()
                    .filter(hour -> hour.first() >= from && hour.first() < to)
                    .toList();
        }
    }

    private Survey survey() {
        try (Reading stored = database.read(SURVEY_PATIENCE)) {
            State state = stored.state();
            return new Survey(state, stored.totals().hours(Span.ofAll(state).whole(), state));
        }
    }

    /** Returns {@link #usedBytes} as it was before. */
    public OptionalLong run(Instant clockTime) {
        OptionalLong size = usedBytes();
        // Nothing is dropped for a size that is not known.
        long usedBytes = size.orElse(0);
        Survey survey = survey();
        Instant now = believable(survey, clockTime);
        try (Tending round = database.tend()) {
            State state = round.state();
            int rolledTo = Math.max(state.rolledTo(), Minutes.down(Minutes.at(now) - SETTLING_MINUTES, Minutes.HOUR));
            RollUp.run(round, rolledTo);
            int keptFrom = Math.clamp(
                    Minutes.down(Minutes.at(now.minus(retention.age())), Minutes.HOUR), state.keptFrom(), rolledTo);
            int minutesFrom = Math.clamp(
                    Minutes.down(Minutes.at(now.minus(retention.minutesAge())), Minutes.HOUR),
                    Math.max(keptFrom, state.minutesFrom()),
                    rolledTo);
            // What ages out now is measured by the next run.
            if (usedBytes > retention.maxBytes()
                    && endOfExcess(survey, state.minutesFrom(), minutesFrom, usedBytes) == state.minutesFrom()) {
                int fewerMinutesFrom = endOfExcess(survey, minutesFrom, rolledTo, usedBytes);
                int fewerHoursFrom = fewerMinutesFrom > minutesFrom
                        ? keptFrom
                        : endOfExcess(survey, keptFrom, Math.min(minutesFrom, rolledTo - Minutes.HOUR), usedBytes);
                if (fewerHoursFrom > keptFrom)
                    warnings.accept(Warning.of(
                            Warning.Kind.LOSS,
                            "the history is past its size of " + (retention.maxBytes() >> 20) + " MiB, so all before "
                                    + Minutes.startOf(fewerHoursFrom) + " is dropped."));
                minutesFrom = fewerMinutesFrom;
                keptFrom = fewerHoursFrom;
            }
            round.commit(rolledTo, minutesFrom, keptFrom);
            return size;
        }
    }

    /** Time stops once the newest counts are rolled up, so that a clock which is wrong for a moment cannot empty the history. */
    private static Instant believable(Survey survey, Instant clockTime) {
        int clockMinute = Minutes.at(clockTime);
        int newest =
                survey.hours.isEmpty() ? clockMinute : survey.hours.getLast().last();
        return Minutes.startOf(Math.min(clockMinute, newest + Minutes.HOUR + SETTLING_MINUTES));
    }

    /** Empty if a query outlasts the wait. */
    public OptionalLong usedBytes() {
        return database.usedBytes(maxWait);
    }

    /** The end of the oldest hours that make up the excess, if all with counts are alike. */
    private int endOfExcess(Survey survey, int from, int to, long usedBytes) {
        List<TotalQueries.Hour> hours = survey.between(from, to);
        int count =
                (int) Math.ceil(hours.size() * (1 - TARGET_SHARE * (double) retention.maxBytes() / (double) usedBytes));
        return count == 0 ? from : Minutes.down(hours.get(count - 1).first(), Minutes.HOUR) + Minutes.HOUR;
    }
}
