package dev.hotline.store.profile;

import dev.hotline.model.Amount;
import dev.hotline.protocol.event.Measure;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A diff in absolute terms. These show what shares cannot, such as a program that is slower everywhere. */
public final class Costs {
    /**
     * One figure on both sides.
     *
     * @param isNoise null where the noise is unknown
     */
    public record Change(double base, double now, @Nullable Boolean isNoise) {
        public double change() {
            return now - base;
        }
    }

    private final Side base;
    private final Side now;
    private final boolean hasOneUnit;
    private final boolean knowsNoise;
    private final Noise ofWhole = new Noise(1);
    private final Noise ofRows;

    /** The times are as {@link SampledTime} gives them, and {@code rowCount} is that of the whole diff. */
    public Costs(
            EventProfile base, @Nullable Duration baseTime, EventProfile now, @Nullable Duration time, int rowCount) {
        this.base = new Side(base, baseTime);
        this.now = new Side(now, time);
        hasOneUnit = base.unit().equals(now.unit());
        knowsNoise = Diff.whyNoiseIsUnknown(base, now) == null;
        ofRows = new Noise(Math.max(1, rowCount));
    }

    /** Of the whole, in the event's unit. Null if the sides' units differ, or one has no samples. */
    public @Nullable Change weight() {
        return hasOneUnit ? ofWhole(base.weight, now.weight) : null;
    }

    public @Nullable Change weightOf(Diff.Change row) {
        if (!hasOneUnit) return null;
        Change exact = ofRow(row, base.weight, now.weight);
        return new Change(rounded(exact.base), rounded(exact.now), exact.isNoise);
    }

    /** A share times the whole is off in its last digit, which would give a whole weight a fraction. */
    private static double rounded(double weight) {
        return new BigDecimal(weight, new MathContext(14)).doubleValue();
    }

    /** Of the whole. Null unless both sides are CPU time, sampled for a time that is known. */
    public @Nullable Change cores() {
        return base.cores == null || now.cores == null ? null : ofWhole(base.cores, now.cores);
    }

    public @Nullable Change coresOf(Diff.Change row) {
        return base.cores == null || now.cores == null ? null : ofRow(row, base.cores, now.cores);
    }

    private @Nullable Change ofWhole(double before, double after) {
        if (before <= 0 || after <= 0) return null;
        return judged(before, before * base.leastStep, after, after * now.leastStep, ofWhole);
    }

    private Change ofRow(Diff.Change row, double wholeBefore, double wholeAfter) {
        return judged(
                wholeBefore * row.baseShare(),
                wholeBefore * base.stepOf(row.baseShare(), row.baseSamples()),
                wholeAfter * row.share(),
                wholeAfter * now.stepOf(row.share(), row.samples()),
                ofRows);
    }

    private Change judged(double before, double stepBefore, double after, double stepAfter, Noise noise) {
        if (!knowsNoise) return new Change(before, after, null);
        return new Change(
                before, after, Math.abs(after - before) <= noise.margin(before, stepBefore, after, stepAfter));
    }

    private static final class Side {
        final double weight;
        final @Nullable Double cores;

        /** The share of the whole that a sample is taken to have, at the least. */
        final double leastStep;

        private final double spread;

        Side(EventProfile profile, @Nullable Duration time) {
            Amount all = profile.summary().all();
            long periodNanos = profile.heading().longestPeriodNanos();
            weight = profile.scale().weight(all.weight()).doubleValue();
            cores = time == null || profile.type().measure() != Measure.CPU_TIME
                    ? null
                    : (Double) (weight / 1e6 / (double) time.toMillis());
            spread = periodNanos > 0 || profile.hasOnePeriod() ? 1 : Shares.SPREAD_OF_WEIGHTS;
            leastStep = Math.max(
                    spread / profile.scale().samples(all.samples()).doubleValue(), (double) periodNanos / weight);
        }

        double stepOf(double share, Number samples) {
            return Math.max(leastStep, spread * share / Math.max(1, samples.doubleValue()));
        }
    }
}
