package dev.hotline.store.history;

import static dev.hotline.store.history.Samples.NO_SYMBOLS;
import static dev.hotline.store.history.Samples.START;
import static dev.hotline.store.history.Samples.minute;
import static dev.hotline.store.history.Samples.samplesIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.history.db.SiteIds;
import dev.hotline.store.history.duckdb.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The suites, with more seeds than a database that is slower to ask gets, and what only DuckDB has. */
class DuckDbTest {
    private static final long MEMORY_BYTES = 256 << 20;
    private static final Duration LONG = Duration.ofDays(30);

    @TempDir
    Path folder;

    private final List<String> warnings = new ArrayList<>();

    private Suite.Opener fresh() throws IOException {
        Path own = Files.createTempDirectory(folder, "history");
        return () -> DuckDb.open(own, MEMORY_BYTES, _ -> {});
    }

    @Nested
    class OfCounts extends CountsSuite {
        OfCounts() {
            super(DuckDbTest.this::fresh);
        }

        @ParameterizedTest
        @ValueSource(longs = {2, 3})
        void soDoFurtherSelections(long seed) throws IOException {
            checkRandomSelections(seed);
        }
    }

    @Nested
    class OfMeasures extends MeasuresSuite {
        OfMeasures() {
            super(DuckDbTest.this::fresh);
        }

        @ParameterizedTest
        @CsvSource({"LEVEL,2", "LEVEL,3", "SINCE_START,2", "SINCE_START,3"})
        void norAreFurtherSnapshots(Measure measure, int seed) throws IOException {
            snapshotsAreNeverAddedOverTime(measure, seed);
        }

        @Test
        void soDoFurtherSums() throws IOException {
            sumsPastSixtyFourBitsKeepTheirValues(2);
        }
    }

    @Nested
    class OfBookmarks extends BookmarkSuite {
        OfBookmarks() {
            super(DuckDbTest.this::fresh);
        }

        @Test
        void soDoFurtherAnswers() throws IOException {
            answersStayTheSameThroughNewRowsLateRowsAndRollUps(2);
        }
    }

    @Test
    void idOfASiteNeverChanges() {
        Site site = Site.resolved(
                Position.at(new SourceFunction("f", "é.js", 1, 2), "é.js", 3, 4), Kind.OPTIMIZED, "C2", true);
        // The first 8 bytes of the SHA-256 of the content that SiteIds describes, by Python's hashlib.
        assertThat(new SiteIds().of(site)).isEqualTo(0xec2b0f6e7aea7d90L);
    }

    @Test
    void pastItsSizeTheOldestMinutesGoAndThenTheOldestHours() throws IOException {
        Samples samples = new Samples(1, 3000);
        try (History history = new History(DuckDb.open(folder, MEMORY_BYTES, _ -> {}));
                HistoryWriter writer = history.writer(warning -> warnings.add(warning.toString()))) {
            for (int flush = 0; flush < 120; flush++)
                Samples.write(samples.draw(samples.seriesAt(minute(5L * flush)), 2000), writer);
            writer.commit(Map.of());
            Upkeep roomy = history.upkeep(
                    new Retention(LONG, LONG, Long.MAX_VALUE), warning -> warnings.add(warning.toString()));
            roomy.run(minute(610));
            long limitBytes = roomy.usedBytes().orElseThrow() * 85 / 100;

            for (int run = 0; run < 10; run++)
                history.upkeep(new Retention(LONG, LONG, limitBytes), warning -> warnings.add(warning.toString()))
                        .run(minute(610));
            assertThat(roomy.usedBytes().orElseThrow()).isLessThanOrEqualTo(limitBytes);
            assertThat(samplesIn(history, START, minute(600))).isEqualTo(120 * 2000);
            assertThat(warnings).isEmpty();

            for (int run = 0; run < 3; run++)
                history.upkeep(new Retention(LONG, LONG, 1), warning -> warnings.add(warning.toString()))
                        .run(minute(610));
            assertThat(samplesIn(history, START, minute(600))).isEqualTo(12 * 2000);
            assertThat(warnings).singleElement().asString().contains("all before 2026-03-02T07:00:00Z is dropped");
        }
    }

    @Test
    void queryThatStaysOpenOnlyPutsOffTheCheckOfSize() throws Exception {
        Samples samples = new Samples(1, 30);
        Retention tiny = new Retention(LONG, LONG, 1);
        try (History history = new History(DuckDb.open(folder, MEMORY_BYTES, _ -> {}));
                HistoryWriter writer = history.writer(warning -> warnings.add(warning.toString()))) {
            for (int hour = 0; hour < 10; hour++) samples.add(minute(60L * hour), 1, writer);
            writer.commit(Map.of());
            Selection all = Selection.of("s0", START, minute(600));
            Upkeep patient = history.upkeep(tiny, warning -> warnings.add(warning.toString()));
            CompletableFuture<OptionalLong> size;
            try (Snapshot open = history.snapshot(NO_SYMBOLS)) {
                List<Timeline.Step> before = open.select(all).timeline();
                samples.add(minute(599), 1, writer);
                writer.commit(Map.of());
                Upkeep hasty = history.upkeep(tiny, Duration.ZERO, warning -> warnings.add(warning.toString()));
                for (int run = 0; run < 3; run++) hasty.run(minute(610));

                assertThat(hasty.usedBytes()).isEmpty();
                size = CompletableFuture.supplyAsync(patient::usedBytes);
                assertThat(samplesIn(history, START, minute(600))).isEqualTo(11);
                assertThat(open.select(all).timeline()).isEqualTo(before);
            }

            assertThat(size.get()).isPresent();
            for (int run = 0; run < 3; run++) patient.run(minute(610));
            assertThat(samplesIn(history, START, minute(600))).isEqualTo(2);
        }
    }
}
