package dev.hotline.store.profile;

import dev.hotline.model.Counts;
import java.util.List;

/** Turns the counts of one profile's rows into parts of its whole, with what is known of how their samples' weights vary. */
final class Shares {
    /** A row has only the sum of its weights. They are taken to vary as exponential ones do, which doubles their squares. */
    static final double SPREAD_OF_WEIGHTS = 2;

    /** The weight of a row and of all the rest, each with the estimated sum of its samples' squared weights. */
    record Part(long samples, double share, double weight, double squares, double restWeight, double restSquares) {
        double whole() {
            return weight + restWeight;
        }
    }

    private final Count count;
    private final Summary summary;
    private final long allSamples;

    /** Weights are taken in units of a typical sample, so that two sides compare whatever their units and periods. */
    private final double unitsPerWeight;

    private final double allWeight;
    private final double allSquares;

    /** If so, that is the unit. */
    private final boolean knowsLongestPeriod;

    Shares(EventProfile profile, List<Row> rows, Count count) {
        this.count = count;
        summary = profile.summary();
        allSamples = summary.all().samples();
        Count once = count.withoutOverlap();
        double heldSquares = rows.stream()
                .mapToDouble(row -> squares((double) once.weight(row.counts()), once.samples(row.counts())))
                .sum();
        double heldWeight = (double) summary.all().weight();
        double heldPeriod = profile.heading().longestPeriodNanos() > 0
                ? profile.heading().longestPeriodNanos()
                        * Math.pow(10, profile.scale().weightDigits())
                : profile.hasOnePeriod() ? heldWeight / allSamples : 0;
        unitsPerWeight = heldPeriod > 0 ? 1 / heldPeriod : allSamples / heldWeight;
        allWeight = heldWeight * unitsPerWeight;
        allSquares = heldSquares * unitsPerWeight * unitsPerWeight;
        knowsLongestPeriod = heldPeriod > 0;
    }

    boolean isEmpty() {
        return allSamples == 0 || allWeight <= 0;
    }

    Part partOf(Counts counts) {
        long samples = Math.min(allSamples, count.samples(counts));
        long heldWeight = Math.min(summary.all().weight(), count.weight(counts));
        double share = summary.shareOf(heldWeight);
        double weight = heldWeight * unitsPerWeight;
        double rest = allWeight - weight;
        double squares = squares(weight, samples);
        double restSquares = squares(rest, allSamples - samples);
        // A row's mean hides its few samples of a long period among many of a short one, so all are judged by the
        // longest.
        if (knowsLongestPeriod)
            return new Part(samples, share, weight, Math.max(squares, weight), rest, Math.max(restSquares, rest));
        restSquares = Math.max(restSquares, Math.min(allSquares - squares, rest * rest));
        // A total mixes the light and the heavy samples of many callees, which its mean hides.
        if (count == Count.TOTAL) squares = Math.max(squares, weight * Math.min(weight, allSquares / allWeight));
        return new Part(samples, share, weight, SPREAD_OF_WEIGHTS * squares, rest, SPREAD_OF_WEIGHTS * restSquares);
    }

    private static double squares(double weight, long samples) {
        return samples == 0 ? 0 : weight * weight / (double) samples;
    }
}
