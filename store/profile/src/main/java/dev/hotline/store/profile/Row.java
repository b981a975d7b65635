package dev.hotline.store.profile;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.Counts;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Position;
import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A line, a function or a file with its counts. The parts of the site that do not apply are unknown. */
public record Row(Site site, @Nullable String deoptReason, Counts counts) {
    private static final Comparator<@Nullable String> TEXT = Comparator.nullsLast(Comparator.<String>naturalOrder());
    private static final Comparator<@Nullable Integer> NUMBER =
            Comparator.nullsLast(Comparator.<Integer>naturalOrder());

    /** By file, line and column, and then by all the rest, so that equal results print alike. */
    static final Comparator<Site> BY_PLACE = (a, b) -> {
        Position first = a.position();
        Position second = b.position();
        int order = Objects.compare(first.file(), second.file(), TEXT);
        if (order == 0) order = NUMBER.compare(first.line(), second.line());
        if (order == 0) order = NUMBER.compare(first.column(), second.column());
        if (order == 0)
            order = TEXT.compare(first.function().name(), second.function().name());
        if (order == 0) order = Objects.compare(a.module(), b.module(), TEXT);
        if (order == 0)
            order = Long.compareUnsigned(requireNonNullElse(a.offset(), 0L), requireNonNullElse(b.offset(), 0L));
        if (order == 0) order = a.kind().compareTo(b.kind());
        if (order == 0) order = NUMBER.compare(first.bytecodeIndex(), second.bytecodeIndex());
        if (order == 0) order = Boolean.compare(first.inferred(), second.inferred());
        if (order == 0) order = TEXT.compare(a.tier(), b.tier());
        if (order == 0)
            order = NUMBER.compare(first.function().line(), second.function().line());
        if (order == 0)
            order = NUMBER.compare(first.function().column(), second.function().column());
        if (order == 0 && a.group() != null && b.group() != null)
            order = a.group().name().compareTo(b.group().name());
        return order != 0 || a.equals(b) ? order : a.toString().compareTo(b.toString());
    };

    static final Comparator<Row> HOTTEST_FIRST = largestFirst(Count.CHARGED);

    public static Comparator<Row> largestFirst(Count count) {
        return Comparator.<Row>comparingLong(row -> -count.weight(row.counts))
                .thenComparing(Row::site, BY_PLACE)
                .thenComparing((a, b) -> Objects.compare(a.deoptReason, b.deoptReason, TEXT));
    }
}
