package dev.hotline.perf;

import static dev.hotline.perf.PerfDataWriter.CPU_CLOCK;
import static dev.hotline.perf.PerfDataWriter.PAGE_FAULTS;
import static dev.hotline.perf.PerfDataWriter.USER;
import static dev.hotline.perf.PerfDataWriter.USUAL_FIELDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.perf.PerfSamples.Form;
import dev.hotline.perf.records.PerfData;
import dev.hotline.producer.Event;
import dev.hotline.protocol.event.Measure;
import dev.hotline.testkit.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What each sample weighs, and what its event measures. The writer's own event has the id 1, and others follow. */
class PerfWeightsTest {
    private static final int TASK_CLOCK = 1;
    private static final long READ = 1 << 4;
    private static final long PERIOD = 1 << 8;
    private static final long ID = 4;
    private static final long GROUP = 8;
    private static final long INHERIT = 1 << 1;
    private static final long FREQUENCY = 1 << 10;

    @TempDir
    Path folder;

    private PerfDataWriter perf = new PerfDataWriter();
    private long time;

    private void sample(long id, int threadId, long... periodAndCounters) {
        perf.record(
                9,
                2,
                new Bytes()
                        .u64(id, 0x1001)
                        .u32(1, threadId)
                        .u64(++time)
                        .u64(periodAndCounters)
                        .u64(3, USER, 0x1001, 0x1011));
    }

    private void group(long readFormat, long flags) {
        perf.event(TASK_CLOCK, USUAL_FIELDS | READ, readFormat, 1000, flags)
                .event(PAGE_FAULTS, USUAL_FIELDS | READ, readFormat, 0, flags);
    }

    @ParameterizedTest
    @EnumSource
    void eachSampleWeighsItsOwnPeriod(Form form) throws IOException {
        perf.event(PAGE_FAULTS, USUAL_FIELDS, 0, 4000, FREQUENCY);
        for (long period : new long[] {1, 1, 700}) sample(2, 1, period);

        PerfSamples read = PerfSamples.read(perf, form, folder);

        assertThat(read.weightsOf("page-faults")).containsExactly(1L, 1L, 700L);
        assertThat(read.events()).containsExactly(new Event("page-faults", "count", Measure.AMOUNT));
    }

    @ParameterizedTest
    @EnumSource
    void clockIsCpuTimeUnderAnyNameAndNothingElseIsByItsName(Form form) throws IOException {
        perf.event(PAGE_FAULTS, USUAL_FIELDS, 0).event(TASK_CLOCK, USUAL_FIELDS & ~PERIOD, 0, 99, FREQUENCY);
        perf.record(78, 0, new Bytes().u64(2, 1).text("mine:u"))
                .record(78, 0, new Bytes().u64(2, 2).text("cpu-faults"));
        sample(1, 1, 5);
        sample(2, 1, 5);
        sample(3, 1);

        assertThat(PerfSamples.read(perf, form, folder).events())
                .containsExactly(
                        new Event("mine:u", "nanoseconds", Measure.CPU_TIME),
                        new Event("cpu-faults", "count", Measure.AMOUNT),
                        new Event("task-clock", "count", Measure.AMOUNT));
    }

    @ParameterizedTest
    @EnumSource
    void membersWeighHowFarTheirCountersMovedAndAreSecondary(Form form) throws IOException {
        group(GROUP | ID, 0);
        sample(2, 1, 1000, 2, 1100, 2, 7, 3);
        sample(2, 8, 1000, 2, 2050, 2, 7, 3);
        sample(2, 1, 1000, 2, 3000, 2, 40, 3);

        PerfSamples read = PerfSamples.read(perf, form, folder);

        assertThat(read.weightsOf("task-clock")).containsExactly(1100L, 950L, 950L);
        assertThat(read.weightsOf("page-faults")).containsExactly(7L, 33L);
        assertThat(read.events())
                .containsExactly(
                        new Event("task-clock", "nanoseconds", Measure.CPU_TIME),
                        new Event("page-faults", "count", Measure.AMOUNT).asSecondary());
        assertThat(read.samples)
                .allSatisfy(sample -> assertThat(sample.addresses()).containsExactly(0x1001, 0x1010));
        assertThat(new PerfData(perf.writeTo(folder).resolve("perf.data"), _ -> {}).sampleCount())
                .isEqualTo(5);
    }

    @ParameterizedTest
    @EnumSource
    void inheritedCountersAreEachThreadsOwnAndStartAgainWithItsId(Form form) throws IOException {
        group(GROUP | ID, INHERIT);
        sample(2, 1, 1000, 2, 1000, 2, 5, 3);
        sample(2, 8, 1000, 2, 1200, 2, 50, 3);
        sample(2, 1, 1000, 2, 2000, 2, 6, 3);
        sample(2, 8, 1000, 2, 900, 2, 3, 3);

        PerfSamples read = PerfSamples.read(perf, form, folder);

        assertThat(read.weightsOf("task-clock")).containsExactly(1000L, 1200L, 1000L, 900L);
        assertThat(read.weightsOf("page-faults")).containsExactly(5L, 50L, 1L, 3L);
    }

    @ParameterizedTest
    @EnumSource
    void plantedStepsComeBackUnderEveryReadFormat(Form form) throws IOException {
        for (int readFormat = 0; readFormat < 32; readFormat++) {
            if ((readFormat & ID) == 0) continue;
            Random random = new Random(readFormat);
            boolean isGroup = (readFormat & GROUP) != 0;
            long[] times = random.longs(Integer.bitCount(readFormat & 3)).toArray();
            long[] lost = random.longs(readFormat >> 4).toArray();
            perf = new PerfDataWriter()
                    .event(PAGE_FAULTS, USUAL_FIELDS | READ, readFormat)
                    .event(CPU_CLOCK, READ | (USUAL_FIELDS & ~PERIOD), readFormat, 0, 0);
            List<Long> faultSteps = new ArrayList<>();
            List<Long> clockSteps = new ArrayList<>();
            long faults = 0;
            long clock = 0;
            for (int i = 0; i < 50; i++) {
                faultSteps.add(random.nextLong(1, 1000));
                faults += faultSteps.getLast();
                Bytes body = new Bytes().u64(2, 0x1001).u32(1, 1).u64(++time, 1000);
                if (isGroup) {
                    clockSteps.add(random.nextLong(1, 1L << 46));
                    clock += clockSteps.getLast();
                    body.u64(2)
                            .u64(times)
                            .u64(faults, 2)
                            .u64(lost)
                            .u64(clock, 3)
                            .u64(lost);
                } else {
                    body.u64(faults).u64(times).u64(2).u64(lost);
                }
                perf.record(9, 2, body.u64(3, USER, 0x1001, 0x1011));
            }

            PerfSamples read = PerfSamples.read(perf, form, folder);

            assertThat(read.weightsOf("page-faults"))
                    .as("format and seed %d", readFormat)
                    .isEqualTo(faultSteps);
            assertThat(read.weightsOf("cpu-clock #2"))
                    .as("format and seed %d", readFormat)
                    .isEqualTo(clockSteps);
            assertThat(read.complaints).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void valueOfNoEventOrOfNoPossibleSizeIsLeftOutAndReported(Form form) throws IOException {
        group(GROUP | ID, 0);
        sample(2, 1, 1000, 2, 1000, 2, 5, 77);
        sample(1, 1, 1L << 47);

        PerfSamples read = PerfSamples.read(perf, form, folder);

        assertThat(read.samples)
                .singleElement()
                .satisfies(sample -> assertThat(sample.weight()).isEqualTo(1000));
        if (form == Form.LIVE) assertThat(read.complaints).containsExactly("lost 1", "lost 1");
        else
            assertThat(read.complaints).singleElement().asString().contains("2 periods or counter values are left out");
    }

    @Test
    void frequencyWithoutPeriodsIsReported() throws IOException {
        perf.event(PAGE_FAULTS, USUAL_FIELDS & ~PERIOD, 0, 4000, FREQUENCY);
        sample(2, 1);

        assertThat(PerfSamples.read(perf, Form.FILE, folder).complaints)
                .singleElement()
                .asString()
                .contains("page-faults was sampled at a frequency with no periods");
    }
}
