package dev.hotline.store.history.db;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.store.profile.blend.Factor;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The numbers of a row's {@link Counts}, in the order of the tables' columns. */
public final class CountFields {
    public static final List<String> NAMES = List.of(
            "self",
            "charged",
            "total",
            "self_weight",
            "charged_weight",
            "total_weight",
            "unconfirmed",
            "broken",
            "shed",
            "unconfirmed_weight",
            "broken_weight",
            "shed_weight");

    private CountFields() {}

    /** An expression for each, with commas between. */
    public static String each(UnaryOperator<String> expression) {
        return NAMES.stream().map(expression).collect(Collectors.joining(", "));
    }

    public static long[] of(Counts counts) {
        return new long[] {
            counts.self(), counts.charged(), counts.total(),
            counts.selfWeight(), counts.chargedWeight(), counts.totalWeight(),
            counts.unconfirmed().samples(), counts.broken().samples(),
                    counts.shed().samples(),
            counts.unconfirmed().weight(), counts.broken().weight(),
                    counts.shed().weight()
        };
    }

    public static Counts countsOf(long[] fields) {
        return countsOf(at -> new Amount(fields[at], fields[at + 3]));
    }

    /** Sums that are still to be scaled may pass a long. */
    public static Counts countsOf(double[] fields, Factor factor) {
        return countsOf(at -> factor.times(fields[at], fields[at + 3]));
    }

    /** Each count has its weight three fields on. */
    private static Counts countsOf(IntFunction<Amount> amountAt) {
        Amount self = amountAt.apply(0);
        Amount charged = amountAt.apply(1);
        Amount total = amountAt.apply(2);
        return new Counts(
                        self.samples(),
                        charged.samples(),
                        total.samples(),
                        self.weight(),
                        charged.weight(),
                        total.weight())
                .withDoubts(amountAt.apply(6), amountAt.apply(7), amountAt.apply(8));
    }
}
