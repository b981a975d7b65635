package dev.hotline.store.profile.blend;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;

/**
 * What a part's numbers are multiplied by, on their way into a view.
 *
 * @param weighsSamples whether its counts stand in for its weights
 */
public record Factor(double ofSamples, double ofWeights, boolean weighsSamples) {
    public static final Factor ONE = new Factor(1, 1, false);

    /** What was there stays, however small, since a count of 0 means that a row or a stack is absent. */
    public long samples(Number samples) {
        return ofSamples == 1 || samples.doubleValue() == 0
                ? samples.longValue()
                : Math.max(1, Math.round(samples.doubleValue() * ofSamples));
    }

    public long weight(Number samples, Number weight) {
        Number stored = weighsSamples ? samples : weight;
        return ofWeights == 1 ? stored.longValue() : Math.round(stored.doubleValue() * ofWeights);
    }

    public Amount times(Number samples, Number weight) {
        return new Amount(samples(samples), weight(samples, weight));
    }

    public Amount times(Amount amount) {
        return equals(ONE) ? amount : times(amount.samples(), amount.weight());
    }

    public Counts times(Counts counts) {
        if (equals(ONE)) return counts;
        return new Counts(
                samples(counts.self()),
                samples(counts.charged()),
                samples(counts.total()),
                weight(counts.self(), counts.selfWeight()),
                weight(counts.charged(), counts.chargedWeight()),
                weight(counts.total(), counts.totalWeight()),
                times(counts.unconfirmed()),
                times(counts.broken()),
                times(counts.shed()));
    }
}
