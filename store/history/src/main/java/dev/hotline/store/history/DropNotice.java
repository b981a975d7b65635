package dev.hotline.store.history;

import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.State;
import dev.hotline.store.history.db.TotalQueries;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Says what a retention would drop of the counts that a history has, so that a mistaken one can be taken back. */
final class DropNotice {
    private DropNotice() {}

    /** Empty if all of them stay. It goes by the clock, since new counts will soon bring the history's time up to that. */
    static List<String> of(Upkeep.Survey survey, Retention retention, long usedBytes, Instant now) {
        State state = survey.state();
        int keptFrom = Math.max(state.keptFrom(), hourBefore(now, retention.age()));
        List<String> losses = new ArrayList<>();
        for (String hours : hoursIn(survey, state.keptFrom(), keptFrom)) losses.add("--retention drops " + hours);
        for (String hours :
                hoursIn(survey, Math.max(keptFrom, state.minutesFrom()), hourBefore(now, retention.minutesAge())))
            losses.add("--minute-retention leaves only hourly sums of " + hours);
        if (usedBytes > retention.maxBytes()) {
            for (String hours : hoursIn(survey, keptFrom, Integer.MAX_VALUE))
                losses.add("--history-size keeps " + (retention.maxBytes() >> 20) + " of " + (usedBytes >> 20)
                        + " MiB, so it drops the oldest minutes, and then the oldest hours, of " + hours);
        }
        return losses;
    }

    private static int hourBefore(Instant now, Duration age) {
        return Minutes.down(Minutes.at(now.minus(age)), Minutes.HOUR);
    }

    /** One description, or none if that stretch has no counts. */
    private static List<String> hoursIn(Upkeep.Survey survey, int from, int to) {
        List<TotalQueries.Hour> hours = survey.between(from, to);
        if (hours.isEmpty()) return List.of();
        return List.of(hours.size() + (hours.size() == 1 ? " hour" : " hours") + " of counts, from "
                + Minutes.startOf(hours.getFirst().first()) + " to "
                + Minutes.startOf(hours.getLast().last() + 1));
    }
}
