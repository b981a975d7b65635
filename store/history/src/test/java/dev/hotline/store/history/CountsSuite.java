package dev.hotline.store.history;

import static dev.hotline.store.history.Samples.NO_SYMBOLS;
import static dev.hotline.store.history.Samples.START;
import static dev.hotline.store.history.Samples.minute;
import static dev.hotline.store.history.Samples.samplesIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.Group;
import dev.hotline.model.LineRow;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.model.Usage;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.history.db.Seen;
import dev.hotline.store.history.db.Source;
import dev.hotline.store.history.db.Split;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.Row;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

public abstract class CountsSuite extends Suite {

    private static final Duration LONG = Duration.ofDays(30);

    private final List<String> warnings = new ArrayList<>();

    protected CountsSuite(Databases databases) {
        super(databases);
    }

    @Test
    void anySelectionHasExactlyItsSamplesThroughLateRowsRollUpsAndRestarts() throws IOException {
        checkRandomSelections(1);
    }

    void checkRandomSelections(long seed) throws IOException {
        Random random = new Random(seed);
        Samples samples = new Samples(seed, 40);
        int now = 0;
        for (int run = 0; run < 3; run++) {
            try (History history = open();
                    HistoryWriter writer = history.writer(warning -> warnings.add(warning.toString()))) {
                for (int step = 0; step < 5; step++) {
                    for (int flush = 0; flush < 8; flush++) {
                        now += random.nextInt(9);
                        samples.add(
                                minute(random.nextInt(4) == 0 ? random.nextInt(now + 90) : now),
                                1 + random.nextInt(60),
                                writer);
                    }
                    writer.commit(Map.of());
                    if (random.nextBoolean())
                        history.upkeep(
                                        new Retention(LONG, Duration.ofHours(3), Long.MAX_VALUE),
                                        warning -> warnings.add(warning.toString()))
                                .run(minute(now));
                    int from = random.nextInt(now / 2 + 1) - 30;
                    check(
                            history,
                            samples,
                            new Selection(
                                    List.of(Set.<String>of(), Set.of("s0"), Set.of("s1"), Set.of("s0", "s1"))
                                            .get(random.nextInt(4)),
                                    minute(from).plusSeconds(7),
                                    minute(from + 1L + random.nextInt(now + 120)),
                                    null,
                                    null,
                                    null,
                                    random.nextInt(3) == 0 ? "v1" : null,
                                    List.of(
                                                    Map.<String, String>of(),
                                                    Map.<String, String>of(),
                                                    Map.of("host", "h1"),
                                                    Map.of("host", ""))
                                            .get(random.nextInt(4))));
                }
                Samples.write(samples.draw(samples.seriesAt(minute(now)), 50), writer);
            }
        }
        assertThat(warnings).isEmpty();
    }

    /** Against a plain count of the samples. */
    private static void checkOutlines(Selected selected, List<Samples.Sample> samples) {
        for (Grouping by : List.of(Grouping.SERVICE, Grouping.MODULE, Grouping.PACKAGE)) {
            Map<Site, List<Long>> expected = new HashMap<>();
            for (Samples.Sample sample : samples) {
                List<Site> keys = sample.frames().stream()
                        .map(site -> by.keyOf(site.in(new Group(sample.series().service(), Group.Type.SERVICE))))
                        .toList();
                for (Site key : Set.copyOf(keys))
                    expected.merge(
                            key,
                            List.of(key.equals(keys.getLast()) ? sample.weight() : 0, sample.weight()),
                            (a, b) -> List.of(a.getFirst() + b.getFirst(), a.getLast() + b.getLast()));
            }
            assertThat(selected.profileForRows(by).rows(by).stream()
                            .collect(Collectors.toMap(
                                    Row::site,
                                    row -> List.of(
                                            row.counts().selfWeight(),
                                            row.counts().totalWeight()))))
                    .isEqualTo(expected);
        }
        Map<String, Long> byVersion = samples.stream()
                .collect(Collectors.groupingBy(
                        sample -> sample.series().version(), Collectors.summingLong(Samples.Sample::weight)));
        assertThat(selected.usage().stream()
                        .collect(Collectors.toMap(
                                Usage::value, each -> each.amount().weight())))
                .isEqualTo(byVersion);
        assertThat(selected.timelineBy(Split.VERSION).entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey,
                                steps -> steps.getValue().stream()
                                        .mapToLong(step -> step.weight() == null
                                                ? 0
                                                : step.weight().longValue())
                                        .sum())))
                .isEqualTo(byVersion);
    }

    private static void check(History history, Samples samples, Selection selection) {
        try (Snapshot snapshot = history.snapshot(NO_SYMBOLS)) {
            Selected selected = snapshot.select(selection);
            assertThat(selected.from())
                    .isBetween(
                            selection
                                    .from()
                                    .minusSeconds(
                                            snapshot.notices().isEmpty() && selected.heading() != null ? 60 : 3600),
                            selection.from());
            assertThat(selected.to()).isBetween(selection.to(), selection.to().plusSeconds(3600));
            Predicate<Series> isWanted = series -> selection.hasService(series.service())
                    && series.windowStartMillis() >= selected.from().toEpochMilli()
                    && series.windowStartMillis() < selected.to().toEpochMilli()
                    && (selection.version() == null || series.version().equals("v1"))
                    && (selection.labels().isEmpty()
                            || series.labels()
                                    .getOrDefault("host", "")
                                    .equals(selection.labels().get("host")));
            checkOutlines(
                    selected,
                    samples.all.stream()
                            .filter(sample -> isWanted.test(sample.series()))
                            .toList());
            EventProfile expected = samples.profileOf(isWanted);
            assertThat(selected.profile(Detail.STACKS).summary()).isEqualTo(expected.summary());
            EventProfile found = selected.profile(Detail.ALL);
            assertThat(found.bytecodes()).isEqualTo(expected.bytecodes());
            assertThat(found.stacks().toList()).isEqualTo(expected.stacks().toList());
            assertThat(selected.profile(Detail.LINES).lines()).isEqualTo(expected.lines());
            assertThat(selected.timeline().stream()
                            .filter(step -> step.weight() != null)
                            .mapToLong(step -> step.weight().longValue())
                            .sum())
                    .isEqualTo(expected.summary().all().weight());
        }
    }

    @Test
    void rowsAndOffsetsShowTogetherOrNotAtAll() throws IOException {
        Samples samples = new Samples(1, 20_000);
        Source source = new Source("id", 3);
        try (History history = open();
                HistoryWriter writer = history.writer(warning -> warnings.add(warning.toString()))) {
            samples.add(START, 10, writer);
            writer.commit(Map.of(source, 7L));
            assertThat(samplesIn(history, START, minute(1))).isEqualTo(10);
            samples.add(START, 9000, writer);
            writer.commit(Map.of(source, 8L));
            // More than an appender holds back.
            for (int flush = 0; flush < 20; flush++) samples.add(START, 9000, writer);
            assertThat(samplesIn(history, START, minute(1))).isEqualTo(9010);
        }
        try (History history = open();
                HistoryWriter writer = history.writer(warning -> warnings.add(warning.toString()))) {
            assertThat(writer.offsets()).isEqualTo(Map.of(source, 8L));
            assertThat(samplesIn(history, START, minute(1))).isEqualTo(9010);
        }
    }

    @Test
    void minuteWithNoReportIsUnknownInTheTimeline() throws IOException {
        try (History history = open();
                HistoryWriter writer = history.writer(warning -> warnings.add(warning.toString()))) {
            writer.line(new LineRow(
                    new Series(minute(1).toEpochMilli(), "s", "", Map.of(), EventType.implied("e", "u")),
                    Site.NOWHERE,
                    Counts.ofShed(new Amount(5, 0))));
            writer.commit(Map.of());
            try (Snapshot snapshot = history.snapshot(NO_SYMBOLS)) {
                assertThat(snapshot.select(Selection.of("s", START, minute(3))).timeline())
                        .map(Timeline.Step::samples)
                        .containsExactly(null, 0L, null);
                assertThat(snapshot.select(Selection.of("s", Instant.EPOCH, minute(3)))
                                .timeline())
                        .hasSizeBetween(360, 720);
                assertThat(snapshot.services()).containsExactly(new Seen("s", minute(1), minute(2)));
            }
        }
    }

    @Test
    void oldCountsAreDroppedAndLaterOnesOfThatTimeAreRefusedAloud() throws IOException {
        Samples samples = new Samples(1, 40);
        try (History history = open();
                HistoryWriter writer = history.writer(warning -> warnings.add(warning.toString()))) {
            for (int hour = 0; hour < 72; hour++) samples.add(minute(60L * hour + 30), 1, writer);
            writer.commit(Map.of());
            history.upkeep(
                            new Retention(Duration.ofHours(30), Duration.ofHours(5), Long.MAX_VALUE),
                            warning -> warnings.add(warning.toString()))
                    .run(minute(72 * 60));
            samples.add(minute(41 * 60), 100, writer);
            writer.commit(Map.of());

            assertThat(samplesIn(history, START, minute(72 * 60))).isEqualTo(30);
            assertThat(warnings)
                    .singleElement()
                    .asString()
                    .contains("from 2026-03-03T15:00:00Z are left out", "before 2026-03-03T16:00:00Z");
        }
    }

    @Test
    void noticeNamesWhatEachLimitWouldDropAndDropsNothing() throws IOException {
        Samples samples = new Samples(1, 30);
        try (History history = open();
                HistoryWriter writer = history.writer(warning -> warnings.add(warning.toString()))) {
            for (int hour = 0; hour < 10; hour++) samples.add(minute(60L * hour), 1, writer);
            writer.commit(Map.of());
            Upkeep roomy = history.upkeep(
                    new Retention(LONG, LONG, Long.MAX_VALUE), warning -> warnings.add(warning.toString()));
            Upkeep tight = history.upkeep(
                    new Retention(Duration.ofHours(7), Duration.ofHours(6), 1),
                    warning -> warnings.add(warning.toString()));

            assertThat(roomy.giveNotice(minute(600), Duration.ZERO)).isFalse();
            assertThat(tight.giveNotice(minute(600), Duration.ZERO)).isTrue();
            assertThat(warnings)
                    .singleElement()
                    .asString()
                    .contains(
                            "--retention drops 3 hours of counts, from " + START + " to " + minute(121),
                            "--minute-retention leaves only hourly sums of 1 hour of counts, from " + minute(180),
                            "oldest hours, of 7 hours of counts");
            assertThat(samplesIn(history, START, minute(600))).isEqualTo(10);
        }
    }

    @Test
    void clockThatIsAYearAheadForAMomentDropsNothing() throws IOException {
        Samples samples = new Samples(1, 30);
        try (History history = open();
                HistoryWriter writer = history.writer(warning -> warnings.add(warning.toString()))) {
            samples.add(minute(0), 1, writer);
            writer.commit(Map.of());
            history.upkeep(
                            new Retention(LONG, Duration.ofDays(2), Long.MAX_VALUE),
                            warning -> warnings.add(warning.toString()))
                    .run(minute(365 * 24 * 60));
            samples.add(minute(10), 2, writer);
            writer.commit(Map.of());

            assertThat(samplesIn(history, START, minute(60))).isEqualTo(3);
            assertThat(samplesIn(history, minute(10), minute(11))).isEqualTo(2);
        }
    }

    @Test
    void upkeepAndCommitsGoOnAmidQueries() throws Exception {
        Samples samples = new Samples(1, 30);
        AtomicBoolean isWriting = new AtomicBoolean(true);
        try (History history = open();
                HistoryWriter writer = history.writer(warning -> warnings.add(warning.toString()));
                ExecutorService readers = Executors.newCachedThreadPool()) {
            Runnable reading = () -> {
                for (long seen = 0; isWriting.get(); ) {
                    long count = samplesIn(history, START, minute(1800));
                    assertThat(count).isGreaterThanOrEqualTo(seen);
                    seen = count;
                }
            };
            List<Future<?>> queries = List.of(readers.submit(reading), readers.submit(reading));
            Upkeep upkeep = history.upkeep(
                    new Retention(LONG, Duration.ofHours(2), Long.MAX_VALUE),
                    warning -> warnings.add(warning.toString()));
            try {
                for (int hour = 0; hour < 8; hour++) {
                    samples.add(minute(60L * hour), 1, writer);
                    writer.commit(Map.of(new Source("lines", 0), (long) hour));
                    upkeep.run(minute(60L * hour + 70));
                    assertThat(upkeep.usedBytes()).isPresent();
                }
            } finally {
                isWriting.set(false);
            }
            for (Future<?> query : queries) query.get();
            assertThat(samplesIn(history, START, minute(1800))).isEqualTo(8);
        }
    }

    @Test
    void absurdWeightsDoNotStopARollUp() throws IOException {
        try (History history = open();
                HistoryWriter writer = history.writer(warning -> warnings.add(warning.toString()))) {
            for (int at = 0; at < 2; at++) {
                writer.line(new LineRow(
                        new Series(minute(at).toEpochMilli(), "s0", "", Map.of(), EventType.implied("e", "u")),
                        Site.NOWHERE,
                        new Counts(1, 1, 1, Long.MAX_VALUE, 0, 0)));
            }
            writer.commit(Map.of());
            history.upkeep(
                            new Retention(LONG, Duration.ZERO, Long.MAX_VALUE),
                            warning -> warnings.add(warning.toString()))
                    .run(minute(600));

            assertThat(samplesIn(history, START, minute(600))).isEqualTo(2);
        }
    }

    @Test
    void eachJvmCountsWithItsLastSnapshotOfTheTimeRange() throws IOException {
        try (History history = open();
                HistoryWriter writer = history.writer(warning -> warnings.add(warning.toString()))) {
            for (int at = 0; at < 200; at += 10) {
                for (String pid : List.of("1", "2")) {
                    writer.vmProfile(MethodProfile.newBuilder()
                            .setService("s")
                            .addAllLabels(Labels.toWire(Map.of("pid", pid)))
                            .setFile("A.java")
                            .setFunction("A.f")
                            .setUnixMillis(minute(at + 2L).toEpochMilli())
                            .setDeoptimizations(at)
                            .build());
                }
            }
            writer.commit(Map.of());
            history.upkeep(
                            new Retention(LONG, Duration.ofHours(2), Long.MAX_VALUE),
                            warning -> warnings.add(warning.toString()))
                    .run(minute(200));

            try (Snapshot snapshot = history.snapshot(NO_SYMBOLS)) {
                assertThat(snapshot.select(Selection.of("s", START, minute(95))).vmProfiles("A.java"))
                        .map(MethodProfile::getDeoptimizations)
                        .containsExactly(180);
                assertThat(snapshot.select(new Selection(
                                        Set.of("s"), START, minute(55), null, null, null, null, Map.of("pid", "1")))
                                .vmProfiles("A.java"))
                        .map(MethodProfile::getDeoptimizations)
                        .containsExactly(50);
            }
        }
    }
}
