package dev.hotline.store.profile;

/**
 * How far a row's share differs by chance between two runs of one program.
 *
 * <p>It is the pooled two-proportion z bound in the form of Bernstein's inequality, which adds a term for the step that
 * one sample makes. Without that, a single sample of a short run would be a finding against a long run with none.
 */
final class Noise {
    /** The chance that any row at all passes its margin by chance. Each row gets an equal part, for both directions. */
    private static final double FALSE_ALARMS = 0.01;

    /** Half the square of z. */
    private final double logOdds;

    Noise(int rowCount) {
        logOdds = Math.log(2.0 * rowCount / FALSE_ALARMS);
    }

    double margin(Shares.Part a, Shares.Part b) {
        double whole = a.whole() + b.whole();
        double weight = a.weight() + b.weight();
        double restWeight = a.restWeight() + b.restWeight();
        double squares = a.squares() + b.squares();
        double restSquares = a.restSquares() + b.restSquares();
        double p = weight / whole;
        double q = 1 - p;
        // With weights of 1, this is p q (1/n + 1/m).
        double variance = (q * q * squares + p * p * restSquares) / whole * (1 / a.whole() + 1 / b.whole());
        double step =
                Math.max(weight == 0 ? 0 : q * squares / weight, restWeight == 0 ? 0 : p * restSquares / restWeight)
                        / Math.min(a.whole(), b.whole());
        return marginOf(variance, step);
    }

    /** For two amounts that are no parts of a whole. A step is what one sample adds to its side's. */
    double margin(double a, double stepOfA, double b, double stepOfB) {
        double pooled = (a / stepOfA + b / stepOfB) / (1 / stepOfA + 1 / stepOfB);
        return marginOf(pooled * (stepOfA + stepOfB), Math.max(stepOfA, stepOfB));
    }

    private double marginOf(double variance, double step) {
        double skew = logOdds * step / 3;
        return skew + Math.sqrt(skew * skew + 2 * logOdds * variance);
    }
}
