package dev.hotline.store.profile;

import dev.hotline.protocol.sink.Counts;
import java.util.List;

/** Turns the counts of one profile's rows into parts of its whole. A sample weighs 1 unless weights rank the rows. */
final class Shares {
    /** A row has only the sum of its weights. They are taken to vary as exponential ones do, which doubles their squares. */
    private static final double SPREAD_OF_WEIGHTS = 2;

    /** The weight of a row and of all the rest, each with the estimated sum of its samples' squared weights. */
    record Part(long samples, double weight, double squares, double restWeight, double restSquares) {
        double whole() {
            return weight + restWeight;
        }

        double share() {
            return weight / whole();
        }
    }

    private final Count count;
    private final boolean byWeight;
    private final long allSamples;
    private final double allWeight;
    private final double allSquares;

    Shares(EventProfile profile, List<Row> rows, Count count) {
        Summary summary = profile.summary();
        this.count = count;
        byWeight = profile.ranksByWeight();
        allSamples = summary.samples();
        allWeight = (double) (byWeight ? summary.weight() : allSamples);
        // Totals overlap, and the other counts have each sample once.
        Count once = count == Count.SELF ? Count.SELF : Count.CHARGED;
        allSquares = rows.stream()
                .mapToDouble(row -> squares((double) once.weight(row.counts()), once.samples(row.counts())))
                .sum();
    }

    boolean isEmpty() {
        return allSamples == 0 || allWeight <= 0;
    }

    Part partOf(Counts counts) {
        long samples = Math.min(allSamples, count.samples(counts));
        double weight = Math.min(allWeight, (double) (byWeight ? count.weight(counts) : samples));
        double rest = allWeight - weight;
        if (!byWeight) return new Part(samples, weight, weight, rest, rest);
        double squares = squares(weight, samples);
        double restSquares = Math.max(squares(rest, allSamples - samples), Math.min(allSquares - squares, rest * rest));
        // A total mixes the light and the heavy samples of many callees, which its mean hides.
        if (count == Count.TOTAL) squares = Math.max(squares, weight * Math.min(weight, allSquares / allWeight));
        return new Part(samples, weight, SPREAD_OF_WEIGHTS * squares, rest, SPREAD_OF_WEIGHTS * restSquares);
    }

    private static double squares(double weight, long samples) {
        return samples == 0 ? 0 : weight * weight / (double) samples;
    }
}
