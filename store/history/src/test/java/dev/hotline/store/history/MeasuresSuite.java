package dev.hotline.store.history;

import static dev.hotline.store.history.Samples.NO_SYMBOLS;
import static dev.hotline.store.history.Samples.START;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.hotline.model.Counts;
import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.model.SnapshotId;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.history.db.Seen;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.Profile;
import dev.hotline.store.profile.Stack;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Memory and the history, before and after a roll-up, against sums and means that are worked out the plain way. */
public abstract class MeasuresSuite extends Suite {

    private static final Duration LONG = Duration.ofDays(1000);
    private static final int MINUTES = 300;
    private static final int FUNCTIONS = 4;
    private static final MathContext EXACT = MathContext.DECIMAL128;

    /** One function's part of one report. */
    private record Planted(Series series, int function, long weight) {}

    private final List<Planted> planted = new ArrayList<>();

    protected MeasuresSuite(Databases databases) {
        super(databases);
    }

    private static Site site(int function) {
        return Site.resolved(
                Position.at(SourceFunction.named("f" + function), "a.go", function + 1, null),
                Kind.UNKNOWN,
                null,
                false);
    }

    private static long millisAt(int minute) {
        return START.plusSeconds(60L * minute).toEpochMilli();
    }

    private static Series series(int minute, EventType event, Map<String, String> labels, SnapshotId snapshot) {
        return new Series(millisAt(minute), "s", "", labels, event, snapshot);
    }

    private void plant(Series series, int function, long weight) {
        planted.add(new Planted(series, function, weight));
    }

    private void write(CountSink sink, Predicate<Series> passes) {
        for (Planted each : planted) {
            if (passes.test(each.series))
                Samples.write(
                        List.of(new Samples.Sample(each.series, List.of(site(each.function)), each.weight)), sink);
            else sink.filteredOut(new LineRow(each.series, site(each.function), new Counts(1, 1, 1, 0, 0, 0)));
        }
    }

    /** Gives {@code check} the view from a profile, from held counts, from the minutes, and from the hours. */
    private void inEveryStore(
            Map<String, String> labels,
            Consumer<CountSink> more,
            Consumer<EventProfile> check,
            Consumer<List<Timeline.Step>> checkTimeline)
            throws IOException {
        Profile profile = new Profile();
        write(profile, series -> series.labels().entrySet().containsAll(labels.entrySet()));
        more.accept(profile);
        check.accept(profile.events().getFirst());
        Selection all = new Selection(
                Set.of("s"), START, Instant.ofEpochMilli(millisAt(MINUTES)), null, null, null, null, labels);
        HeldCounts held = new HeldCounts();
        write(held, _ -> true);
        more.accept(held);
        try (Snapshot snapshot = held.open(null)) {
            check.accept(snapshot.select(all).profile(Detail.ALL));
            checkTimeline.accept(snapshot.select(all).timeline());
        }

        try (History history = new History(databases.fresh().open());
                HistoryWriter writer = history.writer(warning -> Assertions.fail(warning.toString()))) {
            write(writer, _ -> true);
            more.accept(writer);
            writer.commit(Map.of());
            for (boolean isRolledUp : List.of(false, true)) {
                if (isRolledUp)
                    history.upkeep(
                                    new Retention(LONG, Duration.ZERO, Long.MAX_VALUE),
                                    warning -> Assertions.fail(warning.toString()))
                            .run(START.plus(Duration.ofDays(1)));
                try (Snapshot snapshot = history.snapshot(NO_SYMBOLS)) {
                    Selected selected = snapshot.select(all);
                    check.accept(selected.profile(Detail.ALL));
                    checkTimeline.accept(selected.timeline());
                }
            }
        }
    }

    private static void assertWeights(EventProfile view, IntFunction<BigDecimal> expected) {
        for (int function = 0; function < FUNCTIONS; function++) {
            Site site = site(function);
            long inRows = view.lines().stream()
                    .filter(row -> row.site().equals(site))
                    .mapToLong(row -> row.counts().selfWeight())
                    .sum();
            long inStacks = view.stacks()
                    .filter(stack -> stack.frames().getFirst().site().equals(site))
                    .mapToLong(Stack::weight)
                    .sum();
            for (long held : List.of(inRows, inStacks))
                assertClose(view.scale().weight(held), expected.apply(function));
        }
    }

    private static void assertClose(Number found, BigDecimal expected) {
        assertThat(new BigDecimal(found.toString()))
                .isCloseTo(expected, within(expected.movePointLeft(13).add(new BigDecimal("0.000001"))));
    }

    private BigDecimal sum(Predicate<Planted> wanted) {
        return planted.stream()
                .filter(wanted)
                .map(each -> BigDecimal.valueOf(each.weight))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    private BigDecimal overSenders(Measure measure, Predicate<Planted> inTime, Predicate<Planted> wanted) {
        BigDecimal all = BigDecimal.ZERO;
        for (long sender : planted.stream()
                .filter(inTime)
                .map(each -> each.series.snapshot().sender())
                .distinct()
                .toList()) {
            List<SnapshotId> taken = planted.stream()
                    .filter(inTime)
                    .map(each -> each.series.snapshot())
                    .filter(id -> id.sender() == sender)
                    .distinct()
                    .sorted(Comparator.comparingLong(SnapshotId::number))
                    .toList();
            List<SnapshotId> used = measure == Measure.LEVEL ? taken : List.of(taken.getLast());
            all = all.add(sum(wanted.and(each -> used.contains(each.series.snapshot())))
                    .divide(BigDecimal.valueOf(used.size()), EXACT));
        }
        return all;
    }

    @ParameterizedTest(name = "{0}, seed {1}")
    @CsvSource({"LEVEL,1", "SINCE_START,1"})
    void snapshotsAreNeverAddedOverTime(Measure measure, int seed) throws IOException {
        Random random = new Random(seed);
        EventType event = new EventType("e", "things", measure, false, false);
        long limit = List.of(3L, 1000L, 1L << 40).get(seed - 1);
        for (int report = 0; report < 60; report++) {
            // Few minutes, so that some have several snapshots of one sender, and most have none.
            int minute = 15 * random.nextInt(MINUTES / 15);
            SnapshotId snapshot =
                    SnapshotId.of(1 + random.nextInt(3), millisAt(minute) + random.nextInt(60_000), report);
            for (int rows = 1 + random.nextInt(3); rows > 0; rows--)
                plant(
                        series(minute, event, Map.of("tenant", "t" + random.nextInt(2)), snapshot),
                        random.nextInt(FUNCTIONS),
                        random.nextLong(limit));
        }
        for (Map<String, String> labels : List.of(Map.<String, String>of(), Map.of("tenant", "t0"))) {
            Predicate<Planted> passes = each -> each.series.labels().entrySet().containsAll(labels.entrySet());
            inEveryStore(
                    labels,
                    _ -> {},
                    view -> {
                        assertWeights(
                                view,
                                function ->
                                        overSenders(measure, _ -> true, passes.and(each -> each.function == function)));
                        assertThat(view.heading().notes())
                                .singleElement()
                                .asString()
                                .contains("3 senders", "told apart by their labels");
                    },
                    steps -> steps.forEach(step -> {
                        Predicate<Planted> inStep = each ->
                                each.series.windowStartMillis() == step.start().toEpochMilli();
                        if (planted.stream().noneMatch(inStep))
                            assertThat(step.weight()).isNull();
                        else assertClose(step.weight(), overSenders(measure, inStep, passes));
                    }));
        }
    }

    @Test
    void levelWithNoSendersIsTheMeanOfItsMinutes() throws IOException {
        for (int minute : List.of(0, 1, 200)) {
            for (String host : List.of("a", "b"))
                plant(series(minute, EventType.implied("inuse_space", "bytes"), Map.of("host", host), null), 0, 1000);
        }
        inEveryStore(
                Map.of(),
                _ -> {},
                view -> assertWeights(view, function -> BigDecimal.valueOf(function == 0 ? 2000 : 0)),
                steps -> assertThat(steps.getFirst().weight()).isEqualTo(2000L));
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = 1)
    void sumsPastSixtyFourBitsKeepTheirValues(long seed) throws IOException {
        Random random = new Random(seed);
        EventType delay = new EventType("delay", "nanoseconds", Measure.TIME, true, false);
        for (int report = 0; report < 165; report++)
            plant(
                    series(seed == 1 ? 0 : random.nextInt(MINUTES), delay, Map.of(), null),
                    random.nextInt(FUNCTIONS),
                    random.nextLong(Long.MAX_VALUE));
        inEveryStore(
                Map.of(),
                _ -> {},
                view -> assertWeights(view, function -> sum(each -> each.function == function)),
                steps -> steps.stream()
                        .filter(step -> step.weight() != null)
                        .forEach(step -> assertThat(step.weight().doubleValue())
                                .isCloseTo(
                                        sum(each -> each.series.windowStartMillis()
                                                        == step.start().toEpochMilli())
                                                .doubleValue(),
                                        withinPercentage(1e-9))));
    }

    /** A mean is held with as many digits as fit, so the totals of a few lines together pass a long. */
    @Test
    void totalOfAFileWithDeepStacksIsRightInAMean() throws IOException {
        EventType heap = EventType.implied("inuse_space", "bytes");
        for (int depth = 1; depth <= 12; depth++) {
            List<Site> one =
                    IntStream.range(0, depth).mapToObj(MeasuresSuite::site).toList();
            List<Site> other = IntStream.range(depth, 2 * depth)
                    .mapToObj(MeasuresSuite::site)
                    .toList();
            Site shared =
                    Site.resolved(Position.at(SourceFunction.named("new"), "b.go", 1, null), Kind.UNKNOWN, null, false);
            inEveryStore(
                    Map.of(),
                    sink -> {
                        for (int minute : List.of(0, 1)) {
                            Series series = series(minute, heap, Map.of(), SnapshotId.of(1, millisAt(minute), 0));
                            for (List<Site> callers : List.of(one, other)) {
                                List<Site> stack = Stream.concat(callers.stream(), Stream.of(shared))
                                        .toList();
                                Samples.write(List.of(new Samples.Sample(series, stack, 10 << 20)), sink);
                            }
                        }
                    },
                    view -> assertThat(view.rows(Grouping.FILE))
                            .map(row -> view.scale().weight(row.counts().totalWeight()))
                            .containsExactly(20L << 20, 20L << 20),
                    _ -> {});
        }
    }

    @Test
    void treeOfASumSinceTheStartIsKeptWhenItsRowsComeAfterARollUp() throws IOException {
        EventType event = new EventType("e", "things", Measure.SINCE_START, false, false);
        try (History history = new History(databases.fresh().open());
                HistoryWriter writer = history.writer(warning -> Assertions.fail(warning.toString()))) {
            Upkeep upkeep = history.upkeep(
                    new Retention(LONG, Duration.ZERO, Long.MAX_VALUE), warning -> Assertions.fail(warning.toString()));
            List<LineRow> lateRows = new ArrayList<>();
            for (int minute : List.of(0, 1)) {
                Series series = series(minute, event, Map.of(), SnapshotId.of(1, millisAt(minute), 0));
                Samples.write(List.of(new Samples.Sample(series, List.of(site(0)), 5 + minute)), new CountSink() {
                    @Override
                    public void line(LineRow row) {
                        if (minute == 0) writer.line(row);
                        else lateRows.add(row);
                    }

                    @Override
                    public void stacks(Series same, MergedStacks stacks) {
                        writer.stacks(same, stacks);
                    }
                });
            }
            writer.commit(Map.of());
            upkeep.run(START.plus(Duration.ofDays(1)));
            lateRows.forEach(writer::line);
            writer.commit(Map.of());
            upkeep.run(START.plus(Duration.ofDays(1)));

            try (Snapshot snapshot = history.snapshot(NO_SYMBOLS)) {
                assertWeights(
                        snapshot.select(Selection.of("s", START, Instant.ofEpochMilli(millisAt(MINUTES))))
                                .profile(Detail.ALL),
                        function -> BigDecimal.valueOf(function == 0 ? 6 : 0));
            }
        }
    }

    @Test
    void fractionsOfSamplesAddToWholeOnes() throws IOException {
        plant(series(0, new EventType("samples", "samples", Measure.AMOUNT, true, false), Map.of(), null), 0, 2);
        plant(
                series(0, new EventType("samples", Measure.MICROSAMPLES, Measure.AMOUNT, false, false), Map.of(), null),
                0,
                250_001);
        inEveryStore(
                Map.of(),
                _ -> {},
                view -> {
                    assertThat(view.scale().weight(view.summary().all().weight()))
                            .hasToString("2.250001");
                    assertThat(view.type())
                            .isEqualTo(new EventType("samples", "samples", Measure.AMOUNT, false, false));
                },
                steps -> assertThat(steps.getFirst().weight()).hasToString("2.250001"));
    }

    @Test
    void samplesWithNoWeightsAreSharedByTheirCounts() throws IOException {
        for (int function : List.of(0, 1, 1, 1))
            plant(series(0, EventType.implied("cpu", "nanoseconds"), Map.of(), null), function, 0);
        inEveryStore(
                Map.of(),
                _ -> {},
                view -> {
                    assertThat(view.lines())
                            .map(row -> view.summary().shareOf(row.counts().selfWeight()))
                            .containsExactly(0.75, 0.25);
                    assertThat(view.unit()).isEqualTo("samples");
                },
                steps -> assertThat(steps.getFirst().weight()).isEqualTo(4L));
    }

    @Test
    void cpuEventIsLeftOutOnlyInTheHourWhereItMayOverlap() throws IOException {
        Map<Series, Coverage> coverage = new HashMap<>();
        BiConsumer<Series, String> cover = (series, pid) -> coverage.put(
                series,
                new Coverage(
                        Map.of("host", "h", "pid", pid),
                        series.windowStartMillis(),
                        series.windowStartMillis() + 30_000,
                        1000));
        for (int hour = 0; hour < 4; hour++) {
            Series agent = series(60 * hour, EventType.implied("cpu-clock", "nanoseconds"), Map.of(), null);
            // Another time, another process, the same process, and one that states no coverage.
            Series other =
                    series(60 * hour + (hour == 0 ? 1 : 0), EventType.implied("cpu", "nanoseconds"), Map.of(), null);
            plant(agent, 0, 10_000);
            plant(other, 1, 1000L << hour);
            cover.accept(agent, "1");
            if (hour < 3) cover.accept(other, hour == 1 ? "2" : "1");
        }
        // It is alone in this minute, but is left out of the whole hour.
        Series alone = series(125, EventType.implied("cpu", "nanoseconds"), Map.of(), null);
        plant(alone, 1, 500);
        cover.accept(alone, "1");
        inEveryStore(
                Map.of(),
                sink -> coverage.forEach((series, stretch) -> sink.coverage(series, List.of(stretch))),
                view -> {
                    assertWeights(
                            view,
                            function -> BigDecimal.valueOf(
                                    List.of(40_000, 3000, 0, 0).get(function)));
                    assertThat(view.name()).isEqualTo("all-cpu");
                    assertThat(view.heading().leftOut()).containsExactly("cpu");
                },
                steps -> assertThat(steps)
                        .map(Timeline.Step::weight)
                        .filteredOn(Objects::nonNull)
                        .containsExactly(10_000L, 1000L, 12_000L, 10_000L, 10_000L));
    }

    @Test
    void recordingBesideAnAgentIsLeftOutOnlyWhereItSampledTheSameProcess() throws IOException {
        EventType clock = EventType.implied("cpu-clock", "nanoseconds");
        Map<Series, String> pids = new HashMap<>();
        for (int hour = 0; hour < 2; hour++) {
            Series agent = series(60 * hour, clock, Map.of(), null);
            Series recording = series(60 * hour, clock, Map.of("recorded_by", "record"), null);
            plant(agent, 0, 10_000);
            plant(recording, 1 + hour, 3000);
            pids.putAll(Map.of(agent, "1", recording, "" + (1 + hour)));
        }
        Consumer<CountSink> coverage = sink -> pids.forEach((series, pid) -> sink.coverage(
                series,
                List.of(new Coverage(
                        Map.of("host", "a", "pid", pid),
                        series.windowStartMillis(),
                        series.windowStartMillis() + 30_000,
                        1000))));

        inEveryStore(
                Map.of(),
                coverage,
                view -> {
                    assertWeights(
                            view,
                            function -> BigDecimal.valueOf(
                                    List.of(20_000, 0, 3000, 0).get(function)));
                    assertThat(view.name()).isEqualTo("cpu-clock");
                    assertThat(view.heading().notes())
                            .singleElement()
                            .asString()
                            .contains(
                                    "cpu-clock (recorded_by=record) is left out in the hours",
                                    "Choose the label recorded_by=record");
                },
                steps -> assertThat(steps)
                        .map(Timeline.Step::weight)
                        .filteredOn(Objects::nonNull)
                        .containsExactly(10_000L, 13_000L));
        inEveryStore(
                Map.of("recorded_by", "record"),
                coverage,
                view -> assertWeights(
                        view,
                        function -> BigDecimal.valueOf(List.of(0, 3000, 3000, 0).get(function))),
                _ -> {});
    }

    @Test
    void versionsOfOneMinuteAreInTheOrderOfTheirArrival() throws IOException {
        List<String> versions = List.of("v1.9", "v1.10", "v1.2");
        for (String version : versions)
            plant(new Series(millisAt(0), "s", version, Map.of(), EventType.implied("cpu", "nanoseconds")), 0, 1);
        try (History history = new History(databases.fresh().open());
                HistoryWriter writer = history.writer(warning -> Assertions.fail(warning.toString()))) {
            write(writer, _ -> true);
            writer.commit(Map.of());
            try (Snapshot snapshot = history.snapshot(NO_SYMBOLS)) {
                assertThat(snapshot.choices(Selection.of("s", START, START.plusSeconds(60)))
                                .versions())
                        .map(Seen::name)
                        .isEqualTo(versions);
            }
        }
    }

    @Test
    void eventWhoseMeasureHasChangedShowsTheNewerAndNamesTheOther() throws IOException {
        plant(series(0, EventType.implied("delay", "nanoseconds"), Map.of(), null), 0, 9000);
        plant(
                series(
                        1,
                        new EventType("delay", "nanoseconds", Measure.SINCE_START, false, false),
                        Map.of(),
                        SnapshotId.of(1, millisAt(1), 0)),
                0,
                80);
        try (History history = new History(databases.fresh().open());
                HistoryWriter writer = history.writer(warning -> Assertions.fail(warning.toString()))) {
            write(writer, _ -> true);
            writer.commit(Map.of());
            try (Snapshot snapshot = history.snapshot(NO_SYMBOLS)) {
                Selected selected = snapshot.select(Selection.of("s", START, Instant.ofEpochMilli(millisAt(MINUTES)))
                        .withEvent("delay"));
                assertWeights(selected.profile(Detail.ALL), function -> BigDecimal.valueOf(function == 0 ? 80 : 0));
                assertThat(snapshot.notices()).anyMatch(notice -> notice.contains("with the measure `time`"));
            }
        }
    }
}
