package dev.hotline.store.history;

import dev.hotline.model.SampleSelection;
import dev.hotline.protocol.replay.ReplayException;
import dev.hotline.protocol.replay.ReplayPlan;
import dev.hotline.store.history.db.Filter;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.Reading;
import dev.hotline.store.history.db.Span;
import dev.hotline.store.history.db.State;
import dev.hotline.store.history.db.TotalQueries;
import java.time.Instant;

/** The plan of a replay, from the history's provenance. The numbers are as {@link ReplayPlan#shortfall} takes them. */
record StoredPlan(ReplayPlan plan, long countedSamples, long tracedSamples) {
    static StoredPlan read(Reading stored, State state, SampleSelection samples, Filter filter) {
        Span span = new Span(
                Minutes.at(samples.fromMillis()), Minutes.atOrAfter(Instant.ofEpochMilli(samples.toMillis())), state);
        long countedSamples = (long) stored.totals().sums(span, filter, TotalQueries.Per.SERIES).stream()
                .mapToDouble(TotalQueries.Sum::samples)
                .sum();
        long tracedSamples = stored.samplesWithProvenance(span, filter);
        if (tracedSamples == 0 && countedSamples > 0 && span.from() < state.minutesFrom())
            throw new ReplayException("A replay goes back only as far as the history keeps minutes, which is to "
                    + Minutes.startOf(state.minutesFrom()) + ". Choose a later time range.");
        ReplayPlan plan = new ReplayPlan(samples);
        stored.forEachProvenance(span, filter, samples.labels(), plan::addBatches);
        if (!plan.epochs().isEmpty()) stored.forEachCodeOf(state, plan.epochs(), plan::addCode);
        return new StoredPlan(plan, countedSamples, tracedSamples);
    }
}
