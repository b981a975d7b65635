package dev.hotline.model;

/** Some samples, and their weight. */
public record Amount(long samples, long weight) {
    public static final Amount ZERO = new Amount(0, 0);

    public Amount plus(Amount other) {
        return other.samples == 0 && other.weight == 0
                ? this
                : new Amount(samples + other.samples, weight + other.weight);
    }

    /** For what is only reported, and can do with the largest number in place of a larger one. Neither may be negative. */
    public Amount saturatingPlus(Amount other) {
        return new Amount(
                samples + Math.min(other.samples, Long.MAX_VALUE - samples),
                weight + Math.min(other.weight, Long.MAX_VALUE - weight));
    }

    /** Whether {@link #plus} would not overflow. Neither may be negative. */
    public boolean hasRoomFor(Amount other) {
        return other.samples <= Long.MAX_VALUE - samples && other.weight <= Long.MAX_VALUE - weight;
    }

    /** For a part of this whose weight was not recorded: its samples are taken to weigh the mean. */
    public Amount partOf(long partSamples) {
        return new Amount(partSamples, samples == 0 ? 0 : Math.round((double) weight / samples * partSamples));
    }
}
