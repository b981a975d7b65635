package dev.hotline.store.profile;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.profile.RowPairs.Match;
import dev.hotline.store.profile.RowPairs.Pair;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How each row's share changed from one profile to another, and whether sampling noise explains it. */
public final class Diff {
    /** Where the noise is unknown, a line with no counterpart may change by this share before its function stands in. */
    private static final double SMALL_CHANGE = 0.01;

    /** What a row stands for. */
    public enum Compared {
        /** What was asked for. */
        AS_ASKED(null),
        /** All the columns of a line, and of the one that it replaced. */
        EDITED_LINE("edited line"),
        /** Lines were asked for, and this function's cannot be paired for sure. */
        WHOLE_FUNCTION("whole function");

        public final @Nullable String label;

        Compared(@Nullable String label) {
            this.label = label;
        }
    }

    /**
     * One row of either profile, or of both. Shares go from 0 to 1, and are of the weight.
     *
     * @param site as the later profile has it, or as the base has if {@code samples} is 0
     * @param base its place in the base, if it has samples there
     * @param margin the largest change that sampling noise explains; null if that is unknown
     */
    public record Change(
            Site site,
            @Nullable Position base,
            Compared compared,
            Number baseSamples,
            Number samples,
            double baseShare,
            double share,
            @Nullable Double margin) {
        /** Its line in the base, if that differs. */
        public @Nullable Integer baseLine() {
            return base == null || Objects.equals(base.line(), site.position().line()) ? null : base.line();
        }

        public double change() {
            return share - baseShare;
        }

        /** Whether it grew by more than that share, with all that noise explains taken off. */
        public boolean grewPast(double threshold) {
            return change() - requireNonNullElse(margin, 0.0) > threshold;
        }

        /** False where the noise is unknown. */
        public boolean isNoise() {
            return margin != null && Math.abs(change()) <= margin;
        }
    }

    private final EventProfile base;
    private final EventProfile now;
    private final Count count;
    private final Shares before;
    private final Shares after;

    private Diff(EventProfile base, List<Row> baseRows, EventProfile now, List<Row> nowRows, Count count) {
        this.base = base;
        this.now = now;
        this.count = count;
        before = new Shares(base, baseRows, count);
        after = new Shares(now, nowRows, count);
    }

    /**
     * Returns the rows whose change is not noise, from the most grown to the most shrunk, and then the others likewise.
     * There are none if either profile has no samples.
     *
     * @throws IllegalArgumentException if the weights of the two cannot be compared
     */
    public static List<Change> between(
            EventProfile base, EventProfile now, Grouping grouping, Count count, Builds builds) {
        if (!areComparable(base.type(), now.type())) {
            throw new IllegalArgumentException(
                    describe(base.type()) + " cannot be compared with " + describe(now.type()));
        }
        List<Row> baseRows = base.rows(grouping);
        List<Row> nowRows = now.rows(grouping);
        Diff diff = new Diff(base, baseRows, now, nowRows, count);
        if (diff.before.isEmpty() || diff.after.isEmpty()) return List.of();
        RowPairs rows = new RowPairs(baseRows, nowRows, builds);
        List<Change> changes = grouping == Grouping.LINE
                ? diff.ofLines(rows, diff.sampled(rows.ofLines(baseRows, nowRows)))
                : diff.changesOf(diff.sampled(rows.ofFunctions(baseRows, nowRows)));
        changes.sort(Comparator.comparing(Change::isNoise)
                .thenComparing(Comparator.comparingDouble(Change::change).reversed())
                .thenComparing(Change::site, Row.BY_PLACE));
        return changes;
    }

    private List<Pair> sampled(List<Pair> pairs) {
        return pairs.stream()
                .filter(pair -> count.samples(pair.baseCounts()) + count.samples(pair.counts()) > 0)
                // A hidden frame has a row only if it has samples of its own, so its total without one is unknown.
                .filter(pair -> count != Count.TOTAL
                        || !pair.site().position().hidden()
                        || (pair.base() != null && pair.now() != null))
                .toList();
    }

    private List<Change> ofLines(RowPairs rows, List<Pair> lines) {
        Noise noise = noiseAmong(lines.size());
        Set<Place> unsure = new HashSet<>();
        lines.stream().collect(Collectors.groupingBy(Pair::function)).forEach((function, own) -> {
            if (!areSure(own, noise)) unsure.add(function);
        });
        if (unsure.isEmpty()) return changesOf(lines);
        List<Pair> functions = sampled(rows.ofFunctions(base.rows(Grouping.FUNCTION), now.rows(Grouping.FUNCTION)));
        // The margins stay those of all the lines, so that the unpaired ones that are left are still noise.
        List<Change> changes = new ArrayList<>();
        for (Pair line : lines) if (!unsure.contains(line.function())) changes.add(changeOf(line, false, noise));
        for (Pair function : functions)
            if (unsure.contains(function.function())) changes.add(changeOf(function, true, noise));
        return changes;
    }

    /** For the lines of one function. */
    private boolean areSure(List<Pair> lines, @Nullable Noise noise) {
        List<Change> guessed = new ArrayList<>();
        Counts gone = Counts.ZERO;
        Counts added = Counts.ZERO;
        for (Pair line : lines) {
            Change change = changeOf(line, false, noise);
            boolean isOneSided = line.base() == null || line.now() == null;
            if (line.match() == Match.UNKNOWN) return false;
            if (line.match() == Match.GUESSED) guessed.add(change);
            if (line.match() != Match.UNPAIRED && !(line.match() == Match.GUESSED && isOneSided)) continue;
            if (isFinding(change)) return false;
            gone = gone.plus(line.baseCounts());
            added = added.plus(line.counts());
        }
        Site site = lines.getFirst().site();
        Pair rest = new Pair(
                new Row(site, null, gone),
                new Row(site, null, added),
                Match.UNPAIRED,
                lines.getFirst().function());
        return !isFinding(changeOf(rest, false, noise))
                && !Guesses.showAnEdit(guessed, samplesOf(base), samplesOf(now));
    }

    private static boolean isFinding(Change change) {
        return Math.abs(change.change()) > requireNonNullElse(change.margin(), SMALL_CHANGE);
    }

    private static double samplesOf(EventProfile side) {
        return side.scale().samples(side.summary().all().samples()).doubleValue();
    }

    private @Nullable Noise noiseAmong(int rowCount) {
        return whyNoiseIsUnknown(base, now) == null ? new Noise(rowCount) : null;
    }

    private List<Change> changesOf(List<Pair> pairs) {
        Noise noise = noiseAmong(pairs.size());
        return pairs.stream()
                .map(pair -> changeOf(pair, false, noise))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private Change changeOf(Pair pair, boolean standsForLines, @Nullable Noise noise) {
        Shares.Part was = before.partOf(pair.baseCounts());
        Shares.Part is = after.partOf(pair.counts());
        Row earlier = pair.base();
        return new Change(
                earlier != null && is.samples() == 0 ? earlier.site() : pair.site(),
                earlier == null ? null : earlier.site().position(),
                standsForLines
                        ? Compared.WHOLE_FUNCTION
                        : pair.match() == Match.EDITED ? Compared.EDITED_LINE : Compared.AS_ASKED,
                base.scale().samples(was.samples()),
                now.scale().samples(is.samples()),
                was.share(),
                is.share(),
                noise == null ? null : noise.margin(was, is));
    }

    /** Any two events of the processor give shares of the same work. Others must measure the same. */
    private static boolean areComparable(EventType base, EventType now) {
        return (base.isOfProcessor() && now.isOfProcessor())
                || (base.measure() == now.measure() && base.unit().equals(now.unit()));
    }

    private static String describe(EventType event) {
        return event.name() + " in " + event.unit()
                + (event.measure().isOfSnapshots() ? " (" + event.measure().label() + ")" : "");
    }

    /** A sentence, or null if the noise is known. */
    public static @Nullable String whyNoiseIsUnknown(EventProfile base, EventProfile now) {
        if (now.type().measure() == Measure.SINCE_START)
            return "These are sums since each process's start, which differ with its age, so the noise is unknown.";
        if (now.type().measure() == Measure.LEVEL)
            return "These are levels, and not counts of samples, so the noise is unknown.";
        if (base.type().counted() && now.type().counted()) return null;
        return (base.type().counted()
                        ? "The later profile has"
                        : now.type().counted() ? "The base has" : "The profiles have")
                + " no real counts of samples, so the noise is unknown.";
    }
}
