package dev.hotline.store.profile;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Amount;
import dev.hotline.model.Charging;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import dev.hotline.protocol.code.Position;
import dev.hotline.store.profile.blend.Heading;
import dev.hotline.store.profile.blend.Scale;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The view of one event, or of several of CPU time: its counts and its stacks. Every share and order goes by weight. */
public final class EventProfile {
    private final Heading heading;
    private final boolean showsHidden;
    private final Map<Sums.Key, Counts> lines;
    private final Map<Grouping, List<Row>> statedRows = new EnumMap<>(Grouping.class);
    private StackProfile stacks;

    /** The sums now belong to this profile, which may change them. */
    public EventProfile(Heading heading, Sums sums, boolean showsHidden) {
        this.heading = heading;
        this.showsHidden = showsHidden;
        lines = sums.lines;
        stacks = sums.stacks;
        if (heading.type().measure().isOfSnapshots()) {
            // What weighs nothing only stands for a snapshot that was empty.
            lines.values()
                    .removeIf(
                            counts -> counts.totalWeight() == 0 && counts.shed().samples() == 0);
            stacks = stacks.withWeight();
        }
    }

    /**
     * Gives frames that had no symbols their lines. Self and charged come from the rows, and totals from the stacks.
     *
     * @param chains for each such site, its position and then each call that it was inlined into
     */
    public void resolve(Map<Site, List<Site>> chains) {
        if (chains.isEmpty()) return;
        Map<Site, Counts> fromStacks = stacks.replace(
                        frame -> frame.inPlaceOf(chains.getOrDefault(frame.site(), List.of())))
                .totals(site -> site);
        stacks = stacks.replace(
                frame -> chains.containsKey(frame.site()) ? frame.inPlaceOf(chains.get(frame.site())) : List.of(frame));
        Map<Sums.Key, List<Counts>> parts = new HashMap<>();
        lines.entrySet().removeIf(line -> {
            List<Site> chain = chains.getOrDefault(line.getKey().site(), List.of());
            Counts counts = line.getValue();
            int chargedDepth = Charging.depthIn(chain.stream().map(Charging::of).toList());
            for (Site site : new LinkedHashSet<>(chain)) {
                Counts own = site.equals(chain.getFirst())
                        ? counts
                        : Counts.ZERO.withTotal(counts.total(), counts.totalWeight());
                Amount charged = site.equals(chain.get(chargedDepth)) ? Count.CHARGED.of(counts) : Amount.ZERO;
                parts.computeIfAbsent(new Sums.Key(site, line.getKey().deoptReason()), _ -> new ArrayList<>())
                        .add(own.withCharged(charged));
            }
            return !chain.isEmpty();
        });
        parts.forEach((key, counts) ->
                lines.merge(key, sum(counts, fromStacks.getOrDefault(key.site(), Counts.ZERO)), Counts::plus));
    }

    /** For an outline, whose own sites serve only its summary. These become its rows of that grouping. */
    public void state(Grouping grouping, Map<Site, Counts> countsByKey) {
        List<Row> rows = new ArrayList<>();
        countsByKey.forEach((key, counts) -> {
            // Without the stacks, or before they have come, only this much of a total is known.
            Counts bounded = counts.withTotal(
                    Math.max(counts.total(), Math.max(counts.self(), counts.charged())),
                    Math.max(counts.totalWeight(), Math.max(counts.selfWeight(), counts.chargedWeight())));
            if (type().measure().isOfSnapshots() ? bounded.totalWeight() > 0 : bounded.total() > 0)
                rows.add(new Row(key, null, bounded));
        });
        rows.sort(Row.HOTTEST_FIRST);
        statedRows.put(grouping, rows);
    }

    public Heading heading() {
        return heading;
    }

    public EventType type() {
        return heading.type();
    }

    public Scale scale() {
        return heading.scale();
    }

    public String name() {
        return type().name();
    }

    public String unit() {
        return type().unit();
    }

    /** Whether the compiler and the collector were sampled too. The JDK's recorder samples Java threads alone. */
    public boolean hasSplit() {
        return type().isOfProcessor()
                && !heading.events().contains("execution")
                && !heading.events().contains("cpu-time");
    }

    /** For rows that are ranked by charged. */
    public Summary summary() {
        return summary(Count.CHARGED);
    }

    public Summary summary(Count ranking) {
        return Summary.of(all().toList(), ranking, stacks.estimated());
    }

    /** Whether all its samples weigh the same, so that their counts give the same shares as their weights. */
    public boolean hasOnePeriod() {
        if (!heading.scale().equals(Scale.WHOLE)) return false;
        SiteTree tree = stacks.tree();
        return Stream.concat(
                                lines.values().stream().map(Count.SELF::of),
                                IntStream.range(0, tree.nodeCount())
                                        .mapToObj(node -> new Amount(tree.samples(node), tree.weight(node))))
                        .filter(amount -> amount.samples() > 0)
                        .mapToDouble(amount -> (double) amount.weight() / amount.samples())
                        .distinct()
                        .limit(2)
                        .count()
                < 2;
    }

    /** One row for each site, wherever its expression ends. The hottest comes first. */
    public List<Row> bytecodes() {
        return merged(site -> site.position().end() == null
                ? site
                : site.withPosition(site.position().withEnd(null)));
    }

    /** The same, with the bytecodes of a line as one row. */
    public List<Row> lines() {
        return merged(Site::wholeLine);
    }

    private List<Row> merged(UnaryOperator<Site> keyOf) {
        if (lines.keySet().stream().allMatch(key -> keyOf.apply(key.site()).equals(key.site())))
            return sampled().sorted(Row.HOTTEST_FIRST).toList();
        Map<Site, Counts> ofBytecodes = stacks.totals(site -> site);
        Map<Site, Counts> ofLines = stacks.totals(site -> keyOf.apply(site));
        Map<Sums.Key, List<Row>> groups = sampled()
                .collect(Collectors.groupingBy(row -> new Sums.Key(keyOf.apply(row.site()), row.deoptReason())));
        List<Row> rows = new ArrayList<>();
        groups.forEach((key, group) -> {
            Counts sum = group.stream().map(Row::counts).reduce(Counts.ZERO, Counts::plus);
            // A recursive stack may have one line at several bytecodes, and counts once.
            Counts repeated = group.stream()
                    .map(row -> ofBytecodes.getOrDefault(row.site(), Counts.ZERO))
                    .reduce(Counts.ZERO, Counts::plus);
            Counts once = key.deoptReason() == null ? ofLines.getOrDefault(key.site(), repeated) : repeated;
            rows.add(new Row(
                    key.site(),
                    key.deoptReason(),
                    sum.withTotal(
                            Math.max(sum.charged(), sum.total() - repeated.total() + once.total()),
                            Math.max(
                                    sum.chargedWeight(),
                                    sum.totalWeight() - repeated.totalWeight() + once.totalWeight()))));
        });
        rows.sort(Row.HOTTEST_FIRST);
        return rows;
    }

    /** Of the expressions that start at each wanted position, the one with the most charged, or else with the most in all. */
    Map<Site, Position.End> hottestEnds(Predicate<Site> wanted, UnaryOperator<Site> keyOf) {
        Map<Site, Position.End> ends = new HashMap<>();
        all().filter(row -> row.site().position().end() != null && wanted.test(row.site()))
                .sorted(Row.HOTTEST_FIRST)
                .forEach(row -> ends.putIfAbsent(
                        keyOf.apply(row.site()),
                        requireNonNull(row.site().position().end())));
        return ends;
    }

    Stream<Row> deoptimizations() {
        return all().filter(SplitRow::isDeoptimization).sorted(Row.HOTTEST_FIRST);
    }

    private Stream<Row> all() {
        return lines.entrySet().stream()
                .map(line -> new Row(line.getKey().site(), line.getKey().deoptReason(), line.getValue()));
    }

    /** Leaves out the row that only reports shed samples. */
    private Stream<Row> sampled() {
        return all().filter(this::isShown);
    }

    private boolean isShown(Row row) {
        return row.counts().total() > 0
                && (showsHidden
                        || !row.site().position().hidden()
                        || row.counts().self() > 0);
    }

    /** The hottest first. A row has the kind and the tier of most of its weight, and its total comes from the stacks. */
    public List<Row> rows(Grouping grouping) {
        List<Row> stated = statedRows.get(grouping);
        return stated != null ? stated : rows(_ -> true, grouping::keyOf);
    }

    List<Row> rows(Predicate<Site> wanted, UnaryOperator<Site> keyOf) {
        Map<Site, Counts> totals = stacks.totals(site -> wanted.test(site) ? keyOf.apply(site) : null);
        Map<Site, List<Row>> groups = all().filter(line -> line.counts().total() > 0 && wanted.test(line.site()))
                .collect(Collectors.groupingBy(line -> keyOf.apply(line.site())));
        List<Row> rows = new ArrayList<>();
        groups.forEach((key, group) -> {
            if (group.stream().anyMatch(this::isShown))
                rows.add(sum(key, group, totals.getOrDefault(key, Counts.ZERO)));
        });
        rows.sort(Row.HOTTEST_FIRST);
        return rows;
    }

    /** Stacks that were down-sampled only estimate a total. It is held between that of the largest part and of them all. */
    private static Counts sum(List<Counts> parts, Counts fromStacks) {
        Counts sum = parts.stream().reduce(Counts.ZERO, EventProfile::plusOverlapping);
        long total = Math.max(Math.max(sum.self(), sum.charged()), Math.min(fromStacks.total(), sum.total()));
        long totalWeight = Math.max(
                Math.max(sum.selfWeight(), sum.chargedWeight()), Math.min(fromStacks.totalWeight(), sum.totalWeight()));
        for (Counts part : parts) {
            total = Math.max(total, part.total());
            totalWeight = Math.max(totalWeight, part.totalWeight());
        }
        return sum.withTotal(total, totalWeight);
    }

    /** Sites of one stack each have its weight in their totals, so together these may pass the whole, and a long. */
    private static Counts plusOverlapping(Counts one, Counts other) {
        Amount total = Count.TOTAL.of(one).saturatingPlus(Count.TOTAL.of(other));
        return one.plus(other).withTotal(total.samples(), total.weight());
    }

    private static Row sum(Site key, List<Row> lines, Counts fromStacks) {
        if (key.group() != null)
            return new Row(key, null, sum(lines.stream().map(Row::counts).toList(), fromStacks));
        Map<Site, Counts> byTier = new HashMap<>();
        boolean uncertain = false;
        boolean inferred = false;
        boolean hidden = true;
        for (Row line : lines) {
            uncertain |= line.site().uncertain();
            hidden &= line.site().position().hidden();
            inferred |= line.site().position().inferred();
            byTier.merge(
                    Site.resolved(
                            Position.UNKNOWN, line.site().kind(), line.site().tier(), false),
                    line.counts(),
                    EventProfile::plusOverlapping);
        }
        Site tier = Collections.min(
                        byTier.entrySet(),
                        Comparator.<Map.Entry<Site, Counts>>comparingLong(
                                        each -> -each.getValue().chargedWeight())
                                .thenComparingLong(each -> -each.getValue().totalWeight())
                                .thenComparing(Map.Entry::getKey, Row.BY_PLACE))
                .getKey();
        Position at = key.position();
        Site site = new Site(
                new Position(at.function(), at.file(), at.line(), at.column(), null, hidden, inferred, null),
                tier.kind(),
                tier.tier(),
                uncertain,
                key.module(),
                key.buildId(),
                key.offset(),
                key.reason());
        return new Row(site, null, sum(lines.stream().map(Row::counts).toList(), fromStacks));
    }

    /** The hottest first, each built as it is read. */
    public Stream<Stack> stacks() {
        return stacksShowing(_ -> false).hottestFirst();
    }

    /** The stacks as views show them, in which these frames stay even if they are hidden. */
    StackProfile stacksShowing(Predicate<Site> isKept) {
        return stacks.byLine(site -> showsHidden || isKept.test(site));
    }

    /** As a flame graph shows them. Neighbouring frames of one module or package are one, and a service is the root of its functions. */
    StackProfile shownStacks(Grouping grouping) {
        if (grouping == Grouping.SERVICE)
            return shownStacks(site -> tieredKeyOf(site, Grouping.FUNCTION).in(site.group()))
                    .beneathGroups();
        return grouping.isOfGroups()
                ? stacks.replace(frame -> List.of(new Stack.Frame(grouping.keyOf(frame.site()), false)))
                        .withoutRepeats()
                : shownStacks(site -> tieredKeyOf(site, grouping));
    }

    private static Site tieredKeyOf(Site site, Grouping grouping) {
        return grouping.keyOf(site).withCode(site.kind(), site.tier());
    }

    /** With each site's key in its place. The keys come first, since they leave fewer nodes to fold. */
    private StackProfile shownStacks(UnaryOperator<Site> keyOf) {
        return stacks.replace(frame -> {
                    Site key = keyOf.apply(frame.site());
                    Position at = key.position();
                    boolean hidden = frame.site().position().hidden();
                    return List.of(new Stack.Frame(
                            key.withPosition(new Position(
                                    at.function(), at.file(), at.line(), at.column(), null, hidden, false, null)),
                            frame.inlined()));
                })
                .byLine(_ -> showsHidden);
    }

    /** For what is made from the stacks alone, and has no place to say so. */
    public List<String> doubtsAboutStacks() {
        List<String> doubts = new ArrayList<>();
        String mismatch = whyStacksDifferFromLines();
        if (mismatch != null) doubts.add(mismatch);
        if (summary().stacksDownSampled()) doubts.add("Stacks were down-sampled, so their counts are estimates.");
        return doubts;
    }

    /** Null if both count the same samples. They travel by two topics, so a history may have one a moment before the other. */
    public @Nullable String whyStacksDifferFromLines() {
        Summary summary = summary();
        Number inStacks = scale().samples(stacks.tree().sum().samples());
        Number inLines = scale().samples(summary.all().samples());
        // Means are rounded apart in rows and in stacks.
        double slack = scale().equals(Scale.WHOLE) ? 0 : inLines.doubleValue() / 1000;
        double excess = inStacks.doubleValue() - inLines.doubleValue();
        if (excess < -slack)
            return "Only " + inStacks + " of " + inLines
                    + " samples have stacks. The rest are still on their way, or a resolver has `--stack-budget 0`.";
        if (excess > slack && !summary.stacksDownSampled())
            return "The stacks have " + inStacks + " samples and the lines only " + inLines
                    + ". The rest of the lines are still on their way, so refresh.";
        return null;
    }

    public SystemTime systemTime() {
        return SystemTime.of(all().toList(), stacks);
    }

    /** From the stacks, and so empty without them. */
    public Map<Activity, Amount> activities() {
        return stacks.activities();
    }
}
