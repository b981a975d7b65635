package dev.hotline.store.history.clickhouse;

import static dev.hotline.store.history.Samples.NO_SYMBOLS;
import static dev.hotline.store.history.Samples.START;
import static dev.hotline.store.history.Samples.minute;
import static dev.hotline.store.history.Samples.samplesIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.store.history.BookmarkSuite;
import dev.hotline.store.history.CountsSuite;
import dev.hotline.store.history.Detail;
import dev.hotline.store.history.History;
import dev.hotline.store.history.HistoryWriter;
import dev.hotline.store.history.MeasuresSuite;
import dev.hotline.store.history.Retention;
import dev.hotline.store.history.Samples;
import dev.hotline.store.history.Selected;
import dev.hotline.store.history.Selection;
import dev.hotline.store.history.Snapshot;
import dev.hotline.store.history.Suite;
import dev.hotline.store.history.db.HistoryException;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.Referee;
import dev.hotline.store.history.db.Source;
import dev.hotline.store.history.db.Tending;
import dev.hotline.store.history.duckdb.DuckDb;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Grouping;
import dev.hotline.testkit.ClickHouseLab;
import dev.hotline.testkit.Live;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The suite, and what only ClickHouse has, on one kind of installation. */
@Live
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OnClickHouse {
    private static final Duration LONG = Duration.ofDays(30);
    private static final Source SOURCE = new Source("lines", 0);

    Installation installation;

    abstract ClickHouseLab start(Path folder) throws IOException;

    @BeforeAll
    void startServers(@TempDir Path folder) throws IOException {
        installation = new Installation(start(folder));
    }

    @AfterAll
    void stopServers() {
        if (installation != null) installation.lab().close();
    }

    private Suite.Opener fresh() {
        String name = installation.newName();
        return () -> installation.open(name, InstantSource.system());
    }

    @Nested
    class OfCounts extends CountsSuite {
        OfCounts() {
            super(OnClickHouse.this::fresh);
        }
    }

    @Nested
    class OfMeasures extends MeasuresSuite {
        OfMeasures() {
            super(OnClickHouse.this::fresh);
        }
    }

    @Nested
    class OfBookmarks extends BookmarkSuite {
        OfBookmarks() {
            super(OnClickHouse.this::fresh);
        }
    }

    /** As Kafka's would, but a writer's call may go wrong before or after the grant is kept. */
    private static final class Group implements Referee {
        final Map<Source, Grant> grants = new HashMap<>();
        boolean refuses;
        boolean losesAnswer;

        @Override
        public Map<Source, Grant> lastGrants() {
            return grants;
        }

        @Override
        public void grant(Map<Source, Grant> wanted) {
            if (!refuses) grants.putAll(wanted);
            if (refuses || losesAnswer) throw new IllegalStateException("no answer");
        }
    }

    private String sumInView(String database) {
        return installation.lab().ask("SELECT sum(self) FROM " + database + ".lines");
    }

    @Test
    void batchCountsIfAndOnlyIfItWasGranted() {
        String name = installation.newName();
        Samples samples = new Samples(1, 30);
        Group group = new Group();
        try (History history = new History(installation.open(name, InstantSource.system()))) {
            for (int attempt = 0; attempt < 3; attempt++) {
                try (HistoryWriter writer = history.writer(group, _ -> {})) {
                    long next = writer.offsets().getOrDefault(SOURCE, 0L);
                    assertThat(next).isEqualTo(List.of(0L, 1L, 3L).get(attempt));
                    assertThat(samplesIn(history, START, minute(1))).isEqualTo(10 * next);
                    group.refuses = false;
                    group.losesAnswer = false;
                    samples.add(START, 10, writer);
                    writer.commit(Map.of(SOURCE, next + 1));
                    group.refuses = attempt != 1;
                    group.losesAnswer = attempt == 1;
                    samples.add(START, 10, writer);
                    assertThatThrownBy(() -> writer.commit(Map.of(SOURCE, next + 2)))
                            .hasMessage("no answer");
                    assertThat(samplesIn(history, START, minute(1))).isEqualTo(10 * (next + 1));
                }
            }
            assertThat(sumInView(name)).isEqualTo("40");
        }
    }

    @Test
    void historyThatLacksWhatItsGroupHasSeenWaits() throws IOException {
        Group group = new Group();
        try (History first = new History(fresh().open());
                History restored = new History(fresh().open());
                HistoryWriter writer = first.writer(group, _ -> {});
                HistoryWriter other = restored.writer(group, _ -> {})) {
            writer.commit(Map.of(SOURCE, 1L));
            writer.commit(Map.of(SOURCE, 2L));
            assertThatThrownBy(other::offsets)
                    .isInstanceOfSatisfying(
                            HistoryException.class,
                            e -> assertThat(e.isPassing()).isTrue())
                    .hasMessageContaining("restored from a backup");
        }
    }

    @Test
    void twoRoundsOfUpkeepAtOnceCountNothingTwice() {
        String name = installation.newName();
        Samples samples = new Samples(1, 30);
        try (ClickHouse database = installation.open(name, InstantSource.system());
                History history = new History(database);
                HistoryWriter writer = history.writer(_ -> {})) {
            samples.add(minute(10), 10, writer);
            writer.commit(Map.of());
            try (Tending slow = database.tend()) {
                samples.add(minute(20), 100, writer);
                samples.add(minute(590), 1000, writer);
                writer.commit(Map.of());
                history.upkeep(new Retention(LONG, Duration.ofHours(2), Long.MAX_VALUE), _ -> {})
                        .run(minute(600));
                int hour = Minutes.at(START);
                slow.addSums(hour, slow.pending(hour + 60));
                slow.commit(hour + 60, hour + 60, 0);
            }
            for (int round = 0; round < 2; round++) {
                assertThat(samplesIn(history, START, minute(600))).isEqualTo(1110);
                assertThat(sumInView(name)).isEqualTo("1110");
                history.upkeep(new Retention(LONG, Duration.ofHours(2), Long.MAX_VALUE), _ -> {})
                        .run(minute(600));
            }
        }
    }

    @Test
    void diskIsFreedOfAllThatIsNoLongerKeptAndOfNoLateRow() {
        String name = installation.newName();
        Samples samples = new Samples(1, 30);
        AtomicReference<Instant> now = new AtomicReference<>();
        Retention retention = new Retention(Duration.ofDays(2), Duration.ofHours(13), Long.MAX_VALUE);
        now.set(START);
        try (History history = new History(installation.open(name, now::get));
                HistoryWriter writer = history.writer(_ -> {})) {
            for (int hour = 0; hour <= 96; hour += 12) {
                now.set(minute(60L * hour + 30));
                samples.add(now.get(), 1, writer);
                // It lands in a partition of its own, hours before any round that could drop it.
                if (hour == 96) samples.add(minute(60 * 60), 100, writer);
                writer.commit(Map.of());
                if (hour < 96) history.upkeep(retention, _ -> {}).run(now.get());
            }
            for (int round = 0; round < 3; round++) {
                assertThat(samplesIn(history, minute(48 * 60), minute(100 * 60)))
                        .isEqualTo(105);
                assertThat(installation
                                .lab()
                                .ask("SELECT sum(self) FROM " + name + ".lines WHERE `window` >= toDateTime("
                                        + minute(48 * 60).getEpochSecond() + ")"))
                        .isEqualTo("105");
                now.set(now.get().plusSeconds(300));
                history.upkeep(retention, _ -> {}).run(now.get());
            }
            assertThat(samplesIn(history, START, minute(48 * 60))).isZero();
            assertThat(installation.lab().ask("SELECT sum(self) FROM " + name + ".minute_lines"))
                    .isEqualTo("102");
            // Days go whole, and the one in which hour 48 lies starts with hour 26.
            assertThat(installation.lab().ask("SELECT sum(samples) FROM " + name + ".totals"))
                    .isEqualTo("106");
        }
    }

    @Test
    void viewHasEachLineWithItsNames() {
        String name = installation.newName();
        try (History history = new History(installation.open(name, InstantSource.system()));
                HistoryWriter writer = history.writer(_ -> {})) {
            assertThat(installation.lab().ask("SELECT * FROM " + name + ".lines"))
                    .isEmpty();
            Series series = new Series(
                    START.toEpochMilli(),
                    "shop'; DROP TABLE x --\\",
                    "v1",
                    Map.of("zone", "a"),
                    EventType.implied("cpu-clock", "nanoseconds"));
            writer.line(new LineRow(
                    series,
                    Site.resolved(Position.at(SourceFunction.named("f"), "a.js", 3, null), Kind.OPTIMIZED, null, false),
                    new Counts(1, 2, 3, 4, 5, 6)));
            writer.commit(Map.of());
            assertThat(installation
                            .lab()
                            .ask(
                                    "SELECT `window`, window_seconds, service, visitParamExtractString(labels, 'zone'), file, line, `column`, function, charged_weight FROM "
                                            + name + ".lines FORMAT CSV"))
                    .isEqualTo("\"2026-03-01 22:00:00\",60,\"shop'; DROP TABLE x --\\\",\"a\",\"a.js\",3,\\N,\"f\",5");
            try (Snapshot snapshot = history.snapshot(NO_SYMBOLS)) {
                assertThat(snapshot.select(Selection.of(series.service(), START, minute(1)))
                                .profile(Detail.LINES)
                                .lines())
                        .hasSize(1);
            }
        }
    }

    @Test
    void copyThatFailsIsRunAgainAndThenHasAllOnce(@TempDir Path folder) throws IOException {
        String name = installation.newName();
        Samples samples = new Samples(1, 30);
        Retention retention = new Retention(LONG, Duration.ofHours(3), Long.MAX_VALUE);
        try (DuckDb source = DuckDb.open(folder, 256 << 20, _ -> {});
                History old = new History(source);
                HistoryWriter writer = old.writer(_ -> {});
                ClickHouse target = new ClickHouse(installation.addressOf(name), InstantSource.system(), _ -> {});
                History copied = new History(target)) {
            for (int at = 0; at < 600; at += 20) samples.add(minute(at), 5, writer);
            writer.commit(Map.of());
            old.upkeep(retention, _ -> {}).run(minute(600));
            samples.add(minute(10), 7, writer);
            writer.commit(Map.of(SOURCE, 42L));

            // It fails at its very end, with its rows and commits stored.
            AtomicBoolean isLastStep = new AtomicBoolean();
            InstantSource failing = () -> {
                if (isLastStep.get()
                        && !installation
                                .lab()
                                .ask("SELECT next FROM " + name + ".offsets")
                                .isEmpty()) throw new IllegalStateException("killed");
                return Instant.now();
            };
            try (ClickHouse doomed = new ClickHouse(installation.addressOf(name), failing, _ -> {})) {
                assertThatThrownBy(() -> Copy.run(source, doomed, step -> isLastStep.set(step.equals("hours"))))
                        .hasMessage("killed");
            }
            assertThatThrownBy(target::prepare).hasMessageContaining("has begun and not ended");
            assertThat(Copy.run(source, target, _ -> {})).isTrue();
            assertThat(Copy.run(source, target, _ -> {})).isFalse();

            target.prepare();
            try (HistoryWriter next = copied.writer(_ -> {})) {
                assertThat(next.offsets()).isEqualTo(Map.of(SOURCE, 42L));
            }
            for (int round = 0; round < 2; round++) {
                for (Selection selection : List.of(
                        Selection.of(Set.of(), START, minute(600)), Selection.of("s1", minute(490), minute(570))))
                    assertThat(answersOf(copied, selection)).isEqualTo(answersOf(old, selection));
                assertThat(sumInView(name)).isEqualTo("157");
                copied.upkeep(retention, _ -> {}).run(minute(600));
            }
            writer.commit(Map.of(SOURCE, 43L));
            assertThatThrownBy(() -> Copy.run(source, target, _ -> {})).hasMessageContaining("has a history already");
        }
    }

    private static List<Object> answersOf(History history, Selection selection) {
        try (Snapshot snapshot = history.snapshot(NO_SYMBOLS)) {
            Selected selected = snapshot.select(selection);
            EventProfile profile = selected.profile(Detail.ALL);
            return List.of(
                    snapshot.services(),
                    snapshot.choices(selection),
                    selected.timeline(),
                    selected.usage(),
                    profile.lines(),
                    profile.stacks().toList(),
                    selected.profileForRows(Grouping.PACKAGE).rows(Grouping.PACKAGE));
        }
    }

    @Test
    void serversThatStartAtOnceAgreeOnTheHistorysId() {
        String name = installation.newName();
        Supplier<String> start = () -> {
            try (ClickHouse database = new ClickHouse(installation.addressOf(name), InstantSource.system(), _ -> {})) {
                return await().ignoreExceptionsInstanceOf(HistoryException.class)
                        .atMost(Duration.ofMinutes(1))
                        .until(database::prepare, Objects::nonNull);
            }
        };
        List<CompletableFuture<String>> ids = Stream.generate(
                        () -> CompletableFuture.supplyAsync(start, Thread::startVirtualThread))
                .limit(3)
                .toList();
        assertThat(ids).map(CompletableFuture::join).containsOnly(start.get());
    }

    @Test
    void tablesOfALaterReleaseAreRefusedByTheirVersion() {
        String name = installation.newName();
        installation.open(name, InstantSource.system()).close();
        installation
                .lab()
                .ask("INSERT INTO " + name + installation.storeOf("facts") + " (name, value) VALUES ('schema', '2')");
        assertThatThrownBy(() -> installation.open(name, InstantSource.system()))
                .hasMessageContainingAll("version 2", "up to version 1");
    }
}
