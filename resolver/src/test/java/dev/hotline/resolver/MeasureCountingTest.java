package dev.hotline.resolver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.Limits;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.producer.Event;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.producer.Sample;
import dev.hotline.producer.sink.MemorySink;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.event.Measure;
import dev.hotline.protocol.lines.LineRowJson;
import dev.hotline.protocol.lines.LineRowWriter;
import dev.hotline.protocol.stacks.StackRecords;
import dev.hotline.protocol.stacks.StackTreeRecord;
import dev.hotline.protocol.stacks.StackTreeWriter;
import dev.hotline.resolver.settings.ResolverSettings;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** What a resolver adds to the counts so that views can tell senders, snapshots and processes apart. */
class MeasureCountingTest {
    private static final long MINUTE_NANOS = 60_000_000_000L;
    private static final long START_NANOS = 1000 * MINUTE_NANOS;

    private final List<LineRow> rows = new ArrayList<>();
    private final List<Coverage> coverage = new ArrayList<>();

    /** All that it is given goes through the records' own encodings. */
    private final class Decoded implements CountSink {
        @Override
        public void line(LineRow row) {
            rows.add(assertDoesNotThrow(() -> LineRowJson.read(new LineRowWriter().write(row))));
        }

        @Override
        public void stacks(Series series, MergedStacks stacks) {
            StackTreeWriter.write(
                    series,
                    stacks,
                    record -> assertThat(assertDoesNotThrow(() -> new StackTreeRecord(record))
                                    .series())
                            .isEqualTo(series));
        }

        @Override
        public void coverage(Series series, List<Coverage> processes) {
            new StackRecords() {
                @Override
                public void line(LineRow row) {}

                @Override
                protected void write(Series same, byte[] record) {
                    coverage.addAll(assertDoesNotThrow(() -> new StackTreeRecord(record))
                            .coverage());
                }
            }.coverage(series, processes);
        }
    }

    private void resolve(List<Map<String, String>> processes, List<Sample> samplesOfEach) {
        try (InProcessResolver resolver = new InProcessResolver(
                        new ResolverSettings(Set.of(), ResolverSettings.ALL_STACKS), new Decoded());
                HotlineProducer producer =
                        HotlineProducer.builder().blocking().writeTo(new MemorySink(resolver::receive))) {
            for (Map<String, String> labels : processes) {
                try (ProfiledProcess process =
                        producer.process(new ProcessLabels("s", "", labels), _ -> {}, nanos -> nanos)) {
                    samplesOfEach.forEach(process::sample);
                }
            }
        }
    }

    @Test
    void eachSnapshotHasItsOwnRowsAndEqualLabelsAreOneSender() {
        Event heap = new Event("mine", "bytes", Measure.LEVEL).uncounted().asSecondary();
        resolve(
                List.of(Map.of("pod", "a"), Map.of("pod", "b"), Map.of("pod", "c")),
                List.of(
                        Sample.of(heap, START_NANOS, 3, 1),
                        Sample.of(heap, START_NANOS, 4, 1),
                        Sample.of(heap, START_NANOS + 5_000_000, 7, 1)));
        resolve(List.of(Map.of("pod", "a")), List.of(Sample.of(heap, START_NANOS + MINUTE_NANOS, 7, 1)));

        assertThat(rows).hasSize(7).allMatch(row -> row.counts().selfWeight() == 7);
        assertThat(rows)
                .map(row -> row.series().type())
                .containsOnly(new EventType("mine", "bytes", Measure.LEVEL, false, true));
        assertThat(rows.stream()
                        .collect(Collectors.groupingBy(
                                row -> row.series().snapshot().sender(), Collectors.counting()))
                        .values())
                .containsExactlyInAnyOrder(2L, 2L, 3L);
    }

    @Test
    void cpuTimeSaysWhichProcessItSampledAndWhen() {
        Event cpu = new Event("ticks", "nanoseconds", Measure.CPU_TIME);
        resolve(
                List.of(Map.of("pid", "7", "zone", "z")),
                List.of(
                        Sample.of(cpu, START_NANOS + 50_000_000, 10_000_000, 1),
                        Sample.of(cpu, START_NANOS + 90_000_000, 10_000_000, 1)));
        resolve(
                List.of(Map.of()),
                List.of(Sample.of(cpu, START_NANOS, 60, 1).counted(3).spanning(MINUTE_NANOS)));
        resolve(
                List.of(Map.of()),
                List.of(Sample.of(cpu, START_NANOS, 6_000_000, 1).counted(3)));

        assertThat(coverage)
                .containsExactly(
                        new Coverage(Map.of("pid", "7"), 60_000_040, 60_000_090, 10_000_000),
                        new Coverage(Map.of(), 59_940_000, 60_000_000, 20),
                        new Coverage(Map.of(Coverage.UNTIMED, "true"), 59_999_994, 60_000_000, 2_000_000));
    }

    @Test
    void weightsThatWouldOverflowOneRowMakeSeveral() {
        long weight = (1L << Limits.MAX_WEIGHT_BITS) - 1;
        resolve(
                List.of(Map.of()),
                Collections.nCopies(
                        200_000, Sample.of(new Event("delay", "nanoseconds", Measure.TIME), START_NANOS, weight, 1)));

        assertThat(rows.stream()
                        .map(row -> BigInteger.valueOf(row.counts().totalWeight()))
                        .reduce(BigInteger.ZERO, BigInteger::add))
                .isEqualTo(BigInteger.valueOf(weight).multiply(BigInteger.valueOf(200_000)));
    }
}
