package dev.hotline.store.profile;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;

/** Which of a row's counts is meant. */
public enum Count {
    CHARGED,
    SELF,
    TOTAL;

    public Amount of(Counts counts) {
        return new Amount(samples(counts), weight(counts));
    }

    public long samples(Counts counts) {
        return switch (this) {
            case CHARGED -> counts.charged();
            case SELF -> counts.self();
            case TOTAL -> counts.total();
        };
    }

    public long weight(Counts counts) {
        return switch (this) {
            case CHARGED -> counts.chargedWeight();
            case SELF -> counts.selfWeight();
            case TOTAL -> counts.totalWeight();
        };
    }

    /** The nearest count that has each sample once. Totals overlap. */
    Count withoutOverlap() {
        return this == TOTAL ? CHARGED : this;
    }
}
