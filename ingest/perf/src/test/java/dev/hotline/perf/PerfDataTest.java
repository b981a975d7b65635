package dev.hotline.perf;

import static dev.hotline.perf.PerfDataWriter.GUEST_USER;
import static dev.hotline.perf.PerfDataWriter.KERNEL;
import static dev.hotline.perf.PerfDataWriter.USER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdOutputStream;
import dev.hotline.files.CaptureException;
import dev.hotline.perf.records.PerfData;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.testkit.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PerfDataTest {
    private static final long KERNEL_TEXT = 0xffffffff81000000L;

    @TempDir
    Path folder;

    /** Process 1 has `a` at 0x1000. */
    private final PerfDataWriter perf = new PerfDataWriter().map(1, 1, 0x1000, 0x1000, 0, "a");

    private Result result() throws IOException {
        return Result.of(perf.writeTo(folder));
    }

    private Result resultOf(byte[] file) throws IOException {
        return Result.of(Files.write(folder.resolve("perf.data"), file));
    }

    @Test
    void recordsApplyInOrderOfTimeAndNotOfTheFile() throws IOException {
        perf.sample(30, 1, 0x1001).sample(50, 1, 0x1002).finishRound();
        perf.map(40, 1, 0x1000, 0x1000, 0, "c")
                .comm(20, 1, true)
                .map(21, 1, 0x1000, 0x1000, 0, "b")
                .sample(10, 1, 0x1003)
                .finishRound();

        assertThat(result().stacks()).isEqualTo(Map.of("a+3", 1L, "b+1", 1L, "c+2", 1L));
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void samplesComeOutSortedWithOrWithoutRounds(long seed) throws IOException {
        Random random = new Random(seed);
        List<Long> times = new ArrayList<>();
        long[] cpuTimes = new long[4];
        for (int run = 0; run < 40; run++) {
            int cpu = random.nextInt(4);
            for (int i = random.nextInt(700); i > 0; i--) {
                cpuTimes[cpu] += random.nextInt(100);
                times.add(cpuTimes[cpu]);
                perf.sample(cpuTimes[cpu], 1, 0x1000);
            }
            if (seed == 1) perf.finishRound();
        }
        List<Long> read = new ArrayList<>();

        new PerfData(perf.writeTo(folder).resolve("perf.data"), _ -> {})
                .forEachSample(sample -> read.add(sample.timeNanos()));

        assertThat(read).isEqualTo(times.stream().sorted().toList());
    }

    @Test
    void onlyReturnAddressesStepBackAndNeitherMarkersNorTheLeafAreRepeated() throws IOException {
        perf.mapKernel(KERNEL_TEXT, 0x1000, KERNEL_TEXT);
        perf.chain(5, 1, 1, KERNEL_TEXT + 0x10, KERNEL, KERNEL_TEXT + 0x10, KERNEL_TEXT + 0x20, USER, 0x1030, 0x1040);

        assertThat(result().stacks())
                .isEqualTo(Map.of("[kernel.kallsyms]+10 < [kernel.kallsyms]+1f < a+30 < a+3f", 1L));
    }

    @Test
    void leafIsTheSamplesOwnAddressWhereTheChainSkiddedOrLeftItsContextOut() throws IOException {
        perf.chain(5, 1, 2, 0x1010, USER, 0x1014, 0x1020).chain(6, 1, 1, KERNEL_TEXT, USER, 0x1030);

        assertThat(result().stacks()).isEqualTo(Map.of("a+10 < a+1f", 1L, "[kernel]+ffffffff81000000 < a+30", 1L));
    }

    @Test
    void renameKeepsTheCodeAndExecDropsIt() throws IOException {
        perf.comm(5, 1, false).sample(6, 1, 0x1001).comm(7, 1, true).sample(8, 1, 0x1001);

        assertThat(result().stacks()).isEqualTo(Map.of("a+1", 1L, "?", 1L));
    }

    @Test
    void forkWithinOnePidIsAThreadAndAChildInheritsWhatItsParentHadThen() throws IOException {
        JitDumpWriter.plain()
                .load(2, 0x5000, 16, "early")
                .load(8, 0x5000, 16, "late")
                .writeTo(folder, 1);
        perf.fork(3, 1, 11, 1).fork(4, 2, 2, 1).map(5, 1, 0x1000, 0x1000, 0, "b");
        perf.sample(9, 2, 0x1001, 0x5001).sample(9, 1, 0x1001, 0x5001);

        assertThat(result().stacks()).isEqualTo(Map.of("a+1 < early", 1L, "b+1 < late", 1L));
    }

    @Test
    void codeOutlivesTheMainThreadAndTheLastExit() throws IOException {
        perf.fork(2, 1, 11, 1)
                .exit(3, 1, 1)
                .sample(9_000_000_000L, 1, 0x1001)
                .exit(9_000_000_001L, 1, 11)
                .sample(9_000_000_002L, 1, 0x1001);

        assertThat(result().stacks()).isEqualTo(Map.of("a+1", 2L));
    }

    @Test
    void reusedPidHasNothingOfItsLastOwner() throws IOException {
        perf.sample(2, 1, 0x1001).exit(3, 1, 1).fork(4, 1, 1, 7).sample(5, 1, 0x1001);

        assertThat(result().stacks()).isEqualTo(Map.of("a+1", 1L, "?", 1L));
    }

    @Test
    void eachEventHasItsOwnLayoutAndItsOwnCounts() throws IOException {
        // The second adds ADDR, CPU and a group's READ, so its samples and its trailers are longer.
        perf.event(PerfDataWriter.PAGE_FAULTS, PerfDataWriter.USUAL_FIELDS | 0x98, 0xd);
        perf.record(
                10,
                2,
                new Bytes()
                        .u32(1, 1)
                        .u64(0x1000, 0x1000, 0, 0, 0, 0)
                        .u32(5, 2)
                        .text("b")
                        .padded()
                        .u32(1, 1)
                        .u64(20, 0, 2));
        for (long time : new long[] {10, 30}) {
            perf.record(
                    9,
                    2,
                    new Bytes()
                            .u64(2, 0x1002)
                            .u32(1, 1)
                            .u64(time, 0xdead, 0, 7)
                            .u64(2, 99, 0, 1, time, 2)
                            .u64(3, USER, 0x1002, 0x1011));
        }

        Result result = Result.of(perf.sample(15, 1, 0x1001).writeTo(folder));

        assertThat(result.samplesByEvent()).isEqualTo(Map.of("cpu-clock", 1L, "page-faults", 2L));
        assertThat(result.stacks()).isEqualTo(Map.of("a+1", 1L, "a+2 < a+10", 1L, "b+2 < b+10", 1L));
        assertThat(result.profile().events()).extracting(EventProfile::unit).containsExactly("nanoseconds", "count");
    }

    @Test
    void lostRecordsAndLostSamplesAreReportedApart() throws IOException {
        perf.sample(5, 1, 0x1000).record(2, 0, new Bytes().u64(1, 30)).record(13, 0, new Bytes().u64(25));

        assertThat(result().warnings())
                .satisfiesExactly(
                        warning -> assertThat(warning).contains("lost 30 records"),
                        warning -> assertThat(warning).contains("lost 25 samples"));
    }

    @Test
    void kernelMappingThatCoversEverythingTakesOnlyKernelFrames() throws IOException {
        perf.mapKernel(0, -1, 0xc0008000L).chain(5, 1, 1, 0xc0008010L, KERNEL, 0xc0008010L, USER, 0x9000, KERNEL_TEXT);
        perf.chain(6, 1, 5, 0x1001, GUEST_USER, 0x1001);

        assertThat(result().stacks()).isEqualTo(Map.of("[kernel.kallsyms]+10 < ? < ?", 1L, "?", 1L));
    }

    @Test
    void stackAtTheKernelsLimitOrWithACallerInNoCodeIsBroken() throws IOException {
        perf.sample(5, 1, LongStream.range(0x1001, 0x1001 + 127).toArray())
                .sample(6, 1, 0x1001, 0x9999)
                .sample(7, 1, 0x9999, 0x1001, 0);

        assertThat(result().summary().broken().samples()).isEqualTo(2);
    }

    @Test
    void shortBuildIdLosesItsPadding() throws IOException {
        perf.sample(5, 1, 0x1000)
                .record(
                        67,
                        2,
                        new Bytes().u32(-1).u64(0x0807060504030201L, 0, 0).text("a"));

        assertThat(result().profile()
                        .events()
                        .getFirst()
                        .lines()
                        .getFirst()
                        .site()
                        .buildId())
                .isEqualTo("0102030405060708");
    }

    @Test
    void unknownRecordsAndPayloadsAreSteppedOverInThePipeForm() throws IOException {
        perf.record(999, 0, new Bytes().u64(1, 2))
                .record(71, 0, new Bytes().u64(24, 0, 0, 0, 0))
                .raw(new byte[24]);
        perf.record(66, 0, new Bytes().u32(16)).raw(new byte[16]).sample(5, 1, 0x1001);

        Result result = resultOf(perf.pipeForm());

        assertThat(result.stacks()).isEqualTo(Map.of("a+1", 1L));
        assertThat(result.warnings()).isEmpty();
    }

    @ParameterizedTest(name = "record type {0}")
    @ValueSource(ints = {81, 83})
    void compressedRecordsAreOneStreamCutAnywhere(int type) throws IOException {
        for (int time = 2; time < 20_002; time++) perf.sample(time, 1, 0x1001);
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        byte[] unclosed;
        try (ZstdOutputStream zstd = new ZstdOutputStream(stream)) {
            zstd.write(perf.records());
            zstd.flush();
            unclosed = stream.toByteArray();
        }
        PerfDataWriter outer = new PerfDataWriter();
        for (int at = 0; at < unclosed.length; at += 999) {
            byte[] piece = Arrays.copyOfRange(unclosed, at, Math.min(unclosed.length, at + 999));
            if (type == 83) outer.record(type, 0, new Bytes().u64(piece.length).add(piece));
            else
                outer.raw(new Bytes()
                        .u32(type)
                        .number(2, 0, 8 + piece.length)
                        .add(piece)
                        .toArray());
            outer.finishRound();
        }

        Result result = Result.of(outer.writeTo(folder));

        assertThat(result.stacks()).isEqualTo(Map.of("a+1", 20_000L));
        assertThat(result.warnings()).isEmpty();
    }

    @Test
    void recordingOfAKilledPerfIsReadToItsEnd() throws IOException {
        Result result = resultOf(perf.sample(5, 1, 0x1001).fileForm(false));

        assertThat(result.stacks()).isEqualTo(Map.of("a+1", 1L));
        assertThat(result.warnings()).singleElement().asString().contains("perf record was killed");
    }

    @Test
    void fileCutAtAnyLengthGivesAllThatPrecedesTheCut() throws IOException {
        int samplesAt = perf.fileForm(true).length;
        int sampleBytes = perf.sample(5, 1, 0x1001).fileForm(true).length - samplesAt;
        byte[] whole = perf.sample(6, 1, 0x1001).sample(7, 1, 0x1001).fileForm(true);
        int dataAt = whole.length - perf.records().length;
        for (int length = 0; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            if (length < dataAt) {
                assertThatThrownBy(() -> resultOf(cut))
                        .isInstanceOf(CaptureException.class)
                        .hasMessageContaining("perf.data, byte ");
                continue;
            }
            Result result = resultOf(cut);
            assertThat(result.stacks().getOrDefault("a+1", 0L))
                    .isEqualTo(Math.max(0, length - samplesAt) / sampleBytes);
            assertThat(result.warnings().getFirst()).contains("perf.data, byte ", "cut short");
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void damagedFileIsReadOrRefusedByName(long seed) throws IOException {
        Random random = new Random(seed);
        perf.mapKernel(KERNEL_TEXT, 0x1000, KERNEL_TEXT)
                .fork(2, 2, 2, 1)
                .comm(3, 2, true)
                .sample(5, 1, 0x1001, 0x1002)
                .exit(6, 1, 1)
                .sample(7, 2, 0x1001);
        int readCount = 0;
        for (int round = 0; round < 1500; round++) {
            byte[] file = seed == 1 ? perf.fileForm(true) : perf.pipeForm();
            for (int hits = random.nextInt(4); hits >= 0; hits--)
                file[random.nextInt(file.length)] = (byte) (random.nextBoolean() ? -1 : random.nextInt());
            try {
                resultOf(file);
                readCount++;
            } catch (CaptureException e) {
                assertThat(e).hasMessageContaining("perf.data");
            }
        }
        assertThat(readCount).isBetween(1000, 1499);
    }

    @Test
    void wrongFileNamesWhatItIsAndTheCure() {
        assertThatThrownBy(() -> resultOf(JitDumpWriter.v8().bytes()))
                .hasMessageContainingAll("perf.data, byte 0", "it is a jitdump", "perf record -k mono -g");
    }
}
