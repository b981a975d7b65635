package dev.hotline.store.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.Site;
import dev.hotline.protocol.event.Measure;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class DiffNoiseTest {
    private static final long SEED = 20_260_301;
    private static final int LINES = 100;
    private static final int PLANTED_LINE = 20;
    private static final Site A = Runs.site("/app/a.c", "a", 1, 2);
    private static final Site B = Runs.site("/app/b.c", "b", 1, 2);

    private final SplittableRandom random = new SplittableRandom(SEED);

    @ParameterizedTest
    @CsvSource({"count,10,10", "count,30,20000", "count,5000,5000", "bytes,10,10", "bytes,30,20000", "bytes,5000,5000"})
    void unchangedRunsRaiseAnAlarmOnceInAHundredAtMost(String unit, int baseSamples, int samples) {
        long alarms = IntStream.range(0, 200)
                .filter(_ -> !diff(run(unit, baseSamples, 1), run(unit, samples, 1))
                        .getFirst()
                        .isNoise())
                .count();

        assertThat(alarms).as("seed %d", SEED).isLessThanOrEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"count,20000,10000", "bytes,100000,50000"})
    void lineOfOnePercentThatTriplesIsOnTop(String unit, int baseSamples, int samples) {
        for (int trial = 0; trial < 10; trial++) {
            Diff.Change top =
                    diff(run(unit, baseSamples, 1), run(unit, samples, 3)).getFirst();

            assertThat(top.site().position().line()).as("seed %d", SEED).isEqualTo(PLANTED_LINE);
            assertThat(top.isNoise()).isFalse();
        }
    }

    @Test
    void marginOfLargeCountsIsThePooledZBound() {
        List<Diff.Change> changes = diff(two("count", 1_000_000, 3_000_000), two("count", 500_000, 1_500_000));

        double z = Math.sqrt(2 * Math.log(2 * 2 / 0.01));
        assertThat(changes.getFirst().margin())
                .isCloseTo(z * Math.sqrt(0.25 * 0.75 * (1 / 4e6 + 1 / 2e6)), within(2e-6));
        assertThat(changes).allMatch(change -> change.change() == 0);
    }

    @Test
    void oneSampleOfAShortRunIsNoFindingAgainstALongRun() {
        assertThat(diff(two("count", 0, 1_000_000), two("count", 1, 99)))
                .hasSize(2)
                .allMatch(Diff.Change::isNoise);
    }

    @Test
    void oneHeavySampleIsNoFinding() {
        Counts light = Runs.counts(100_000, 100_000);
        List<Diff.Change> changes = diff(
                Runs.of("bytes", Map.of(B, light)), Runs.of("bytes", Map.of(A, Runs.counts(1, 300_000), B, light)));

        assertThat(changes).extracting(Diff.Change::share).containsExactly(0.75, 0.25);
        assertThat(changes).allMatch(Diff.Change::isNoise);
    }

    @Test
    void findingsComeFirstFromGrownToShrunk() {
        Site steady = Runs.site("/app/c.c", "c", 1, 2);
        Counts many = Runs.counts(900, 900);
        Counts few = Runs.counts(100, 100);

        assertThat(diff(
                        Runs.of("count", Map.of(A, many, B, few, steady, few)),
                        Runs.of("count", Map.of(A, few, B, many, steady, few))))
                .extracting(Diff.Change::site)
                .containsExactly(B, A, steady);
    }

    @Test
    void sideWithoutSamplesGivesNoRows() {
        assertThat(diff(Runs.of("count", Map.of(Site.NOWHERE, Counts.ofShed(new Amount(5, 0)))), two("count", 1, 1)))
                .isEmpty();
    }

    @Test
    void mixedPeriodsRaiseNoMoreAlarmsThanOne() {
        long alarms = IntStream.range(0, 500)
                .filter(_ -> !diff(atTwoRates(0.5), atTwoRates(0.5)).getFirst().isNoise())
                .count();

        assertThat(alarms).as("seed %d", SEED).isLessThanOrEqualTo(5);
        assertThat(diff(atTwoRates(0.5), atTwoRates(0.9)).getFirst())
                .matches(change -> change.site().equals(A) && change.grewPast(0.02));
    }

    /** Ten seconds at 19 Hz, of which {@code share} is A's, beside five at 999 Hz that are half A's. */
    private EventProfile atTwoRates(double share) {
        Map<Site, Counts> rows = new HashMap<>();
        for (int sample = 0; sample < 190 + 5000; sample++) {
            boolean isSlow = sample < 190;
            rows.merge(
                    random.nextDouble() < (isSlow ? share : 0.5) ? A : B,
                    Runs.counts(1, isSlow ? 52_631_578 : 1_001_001),
                    Counts::plus);
        }
        return Runs.of(
                EventType.implied("cpu", "nanoseconds"),
                rows,
                new Coverage(Map.of("pid", "1"), 0, 1, 52_631_578),
                new Coverage(Map.of("pid", "2"), 0, 1, 1_001_001));
    }

    @Test
    void countsThatAreNotRealGiveNoMargin() {
        EventType timeOnly = new EventType("cpu", "nanoseconds", Measure.CPU_TIME, false, false);
        EventProfile base = Runs.of(timeOnly, Map.of(A, Runs.counts(1, 50), B, Runs.counts(10, 50)));
        EventProfile now = Runs.of(timeOnly, Map.of(A, Runs.counts(1, 90), B, Runs.counts(10, 10)));

        assertThat(diff(base, now).getFirst())
                .matches(change -> change.margin() == null && change.grewPast(0.39) && !change.grewPast(0.41));
        assertThat(Diff.whyNoiseIsUnknown(base, now)).contains("no real counts");
    }

    @Test
    void samplesAreNotComparedWithWeights() {
        assertThatThrownBy(() -> diff(two("count", 1, 1), two("bytes", 1, 1)))
                .hasMessage("event in count cannot be compared with event in bytes");
    }

    private static List<Diff.Change> diff(EventProfile base, EventProfile now) {
        return Diff.between(
                base, now, Grouping.LINE, Count.CHARGED, new Builds(Builds.Versions.SAME, _ -> null, _ -> null));
    }

    private static EventProfile two(String unit, long a, long b) {
        return Runs.of(unit, Map.of(A, Runs.counts(a, a), B, Runs.counts(b, b)));
    }

    /** Line n is hit in proportion to 1/n. Weights vary within a line, and their means a hundredfold between lines. */
    private EventProfile run(String unit, int samples, double plantedFactor) {
        double[] upTo = IntStream.rangeClosed(1, LINES)
                .mapToDouble(line -> (line == PLANTED_LINE ? plantedFactor : 1) / line)
                .toArray();
        Arrays.parallelPrefix(upTo, Double::sum);
        Counts[] counts = new Counts[LINES];
        Arrays.fill(counts, Counts.ZERO);
        for (int sample = 0; sample < samples; sample++) {
            int line = -Arrays.binarySearch(upTo, random.nextDouble(upTo[LINES - 1]));
            long weight = 1 + (long) (random.nextExponential() * Math.pow(10, 2 + line % 3));
            counts[line - 1] = counts[line - 1].plus(Runs.counts(1, weight));
        }
        Map<Site, Counts> rows = new HashMap<>();
        for (int line = 1; line <= LINES; line++) rows.put(Runs.site("/app/a.c", "work", 1, line), counts[line - 1]);
        return Runs.of(unit, rows);
    }
}
