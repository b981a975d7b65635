package dev.hotline.store.profile.export;

import dev.hotline.model.Amount;
import dev.hotline.model.Reason;
import dev.hotline.store.profile.Summary;
import dev.hotline.store.profile.blend.Scale;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** A summary as the fields that the JSON output and the API both have: counts of samples, and under {@code weights} their weights. */
public final class SummaryFields {
    private SummaryFields() {}

    /** Each value is a number, or a map of the same sort. */
    public static Map<String, Object> of(Summary summary, Scale scale) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("samples", scale.samples(summary.all().samples()));
        fields.put("weight", scale.weight(summary.all().weight()));
        fields.putAll(doubts(summary, amount -> scale.samples(amount.samples())));
        fields.put("weights", doubts(summary, amount -> scale.weight(amount.weight())));
        return fields;
    }

    private static Map<String, Object> doubts(Summary summary, Function<Amount, Number> numberOf) {
        Map<String, Amount> unresolved = new LinkedHashMap<>();
        for (Reason reason : Reason.values())
            unresolved.put(reason.label(), summary.unresolved().getOrDefault(reason, Amount.ZERO));
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("unresolved", numbersOf(unresolved, numberOf));
        fields.put("without_line", numberOf.apply(summary.withoutLine()));
        fields.put("without_symbols_by_module", numbersOf(summary.withoutSymbolsByModule(), numberOf));
        fields.put("without_line_by_module", numbersOf(summary.withoutLineByModule(), numberOf));
        fields.put("uncertain", numberOf.apply(summary.uncertain()));
        fields.put("inferred", numberOf.apply(summary.inferred()));
        fields.put("unconfirmed", numberOf.apply(summary.unconfirmed()));
        fields.put("broken", numberOf.apply(summary.broken()));
        fields.put("shed", numberOf.apply(summary.shed()));
        fields.put("down_sampled", numberOf.apply(summary.downSampled()));
        return fields;
    }

    public static Map<String, Number> numbersOf(Map<String, Amount> amounts, Function<Amount, Number> numberOf) {
        Map<String, Number> numbers = new LinkedHashMap<>();
        amounts.forEach((name, amount) -> numbers.put(name, numberOf.apply(amount)));
        return numbers;
    }
}
