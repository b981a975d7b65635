package dev.hotline.store.profile;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class CostsTest {
    private static final EventType CPU = EventType.implied("cpu", "nanoseconds");
    private static final long PERIOD_NANOS = 10_000_000;
    private static final Duration TEN_SECONDS = Duration.ofSeconds(10);

    private static EventProfile run(EventType event, long first, long second) {
        return Runs.of(
                event,
                Map.of(
                        Runs.site("a.c", "f", 1, 2), Runs.counts(first, first * PERIOD_NANOS),
                        Runs.site("a.c", "g", 5, 6), Runs.counts(second, second * PERIOD_NANOS)));
    }

    private static List<Diff.Change> rowsOf(EventProfile base, EventProfile now) {
        return Diff.between(base, now, Grouping.LINE, Count.CHARGED, Builds.UNKNOWN);
    }

    private static @Nullable Duration timeOf(long... startsAndEndsSeconds) {
        return SampledTime.of(IntStream.range(0, startsAndEndsSeconds.length / 2)
                .mapToObj(at -> new Coverage(
                        Map.of(), 1000 * startsAndEndsSeconds[2 * at], 1000 * startsAndEndsSeconds[2 * at + 1], 0))
                .toList());
    }

    @Test
    void runThatIsSlowerEverywhereKeepsItsSharesAndTakesMoreCores() {
        EventProfile base = run(CPU, 250, 750);
        EventProfile now = run(CPU, 500, 1500);
        List<Diff.Change> rows = rowsOf(base, now);
        Costs costs = new Costs(base, TEN_SECONDS, now, TEN_SECONDS, rows.size());

        assertThat(rows).allMatch(Diff.Change::isNoise);
        assertThat(costs.cores()).isEqualTo(new Costs.Change(1, 2, false));
        assertThat(rows.stream().map(costs::coresOf))
                .containsExactly(new Costs.Change(0.25, 0.5, false), new Costs.Change(0.75, 1.5, false));
    }

    @Test
    void longerRunOfTheSameLoadTakesMoreTimeAndNoMoreCores() {
        Costs costs = new Costs(run(CPU, 250, 750), TEN_SECONDS, run(CPU, 500, 1500), Duration.ofSeconds(20), 2);

        assertThat(costs.cores()).isEqualTo(new Costs.Change(1, 1, true));
        assertThat(costs.weight()).isEqualTo(new Costs.Change(10e9, 20e9, false));
    }

    @Test
    void coresNeedBothDurationsAndWeightsOneUnit() {
        EventProfile cpu = run(CPU, 250, 750);
        Costs unlike = new Costs(cpu, TEN_SECONDS, run(EventType.implied("cycles", "count"), 1, 1), TEN_SECONDS, 2);

        assertThat(new Costs(cpu, TEN_SECONDS, cpu, null, 2).cores()).isNull();
        assertThat(unlike.cores()).isNull();
        assertThat(unlike.weight()).isNull();
    }

    @Test
    void steadyLoadIsRarelyAFindingWhateverTheSidesLengths() {
        Random random = new Random(7);
        int findings = 0;
        for (int pair = 0; pair < 1000; pair++) {
            long few = random.doubles(1000).filter(draw -> draw < 0.02).count();
            long many = random.doubles(20_000).filter(draw -> draw < 0.02).count();
            Costs costs = new Costs(run(CPU, few, 0), TEN_SECONDS, run(CPU, many, 0), TEN_SECONDS.multipliedBy(20), 1);
            if (Boolean.FALSE.equals(requireNonNull(costs.cores()).isNoise())) findings++;
        }
        assertThat(findings).isLessThanOrEqualTo(10);
    }

    @Test
    void sampledTimeCountsProcessesThatRunTogetherOnceAndLeavesOutLongPauses() {
        assertThat(timeOf(5, 20, 0, 10, 6, 7)).hasSeconds(20);
        assertThat(timeOf(0, 10, 70, 80)).hasSeconds(80);
        assertThat(timeOf(0, 10, 71, 81)).hasSeconds(20);
        assertThat(timeOf()).isNull();
        assertThat(SampledTime.of(List.of(new Coverage(Map.of(Coverage.UNTIMED, "true"), 0, 1000, 0))))
                .isNull();
    }
}
