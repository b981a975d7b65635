package dev.hotline.perf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotline.files.CaptureException;
import dev.hotline.perf.JitDumpWriter.Row;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.runtimes.jitdump.JitChange;
import dev.hotline.runtimes.jitdump.JitDumpReader;
import dev.hotline.testkit.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class JitDumpTest {
    private static final long T = 1_000_000_000_000L;
    private static final long CODE = 0x5000;

    @TempDir
    Path folder;

    private PerfDataWriter perf = new PerfDataWriter();

    /** Samples the code at these offsets, once all of it is loaded. */
    private Result sampled(JitDumpWriter dump, int... offsets) throws IOException {
        dump.writeTo(folder, 1);
        for (int offset : offsets) perf.sample(T + 100, 1, CODE + offset);
        return Result.of(perf.writeTo(folder));
    }

    private static JitDumpWriter twoRows(JitDumpWriter dump, int shift, String name) {
        return dump.rows(T, CODE, new Row(shift + 4, 1, 5, "a.js"), new Row(shift + 0x50, 2, 7, "a.js"))
                .load(T, CODE, 0x100, name);
    }

    @ParameterizedTest(name = "machine {0}")
    @CsvSource({"62, 0x40", "183, 0x40", "3, 0x34", "40, 0x34"})
    void v8RowsLoseTheirShiftWherePerfInjectWouldLandThemLate(int machine, int shift) throws IOException {
        JitDumpWriter dump = twoRows(new JitDumpWriter(1, machine, 0xDEADBEEFL, 0), shift, "JS:*f a.js:1:1");

        assertThat(sampled(dump, 0, 0x4f, 0x50).stacks()).isEqualTo(Map.of("f a.js:1:5", 2L, "f a.js:2:7", 1L));
    }

    @ParameterizedTest(name = "shift {0}")
    @ValueSource(ints = {0, 0x40})
    void otherWritersShiftIfNoRowIsBelowItAndHaveNoColumns(int shift) throws IOException {
        JitDumpWriter dump = twoRows(JitDumpWriter.plain(), shift, "f");

        assertThat(sampled(dump, 0x4f, 0x50).stacks()).isEqualTo(Map.of("f a.js:1", 1L, "f a.js:2", 1L));
    }

    @ParameterizedTest
    @ValueSource(strings = {"//anon", "/memfd:doublemapper (deleted)", "/dev/zero (deleted)"})
    void regionReportedAgainEndsNoCode(String region) throws IOException {
        perf.map(T - 1, 1, CODE, 0x1000, 0, region).map(T + 1, 1, CODE, 0x8000, 0, region);

        assertThat(sampled(JitDumpWriter.plain().load(T, CODE, 16, "f"), 1, 0x100)
                        .stacks())
                .isEqualTo(Map.of("f", 1L, "?", 1L));
    }

    @Test
    void loadInsideAFileEndsNoMappingAndOutlivesItsRepeat() throws IOException {
        perf.map(T - 1, 1, CODE, 0x1000, 0, "node").map(T + 1, 1, CODE, 0x1000, 0, "node");

        assertThat(sampled(JitDumpWriter.v8().load(T, CODE, 16, "Builtin:Add"), 1, 0x20)
                        .stacks())
                .isEqualTo(Map.of("Add", 1L, "node+20", 1L));
    }

    @Test
    void libraryMappedWhereAJitsMemoryWasEndsItsCode() throws IOException {
        perf.map(T - 1, 1, CODE, 0x1000, 0, "//anon").sample(T + 1, 1, CODE).map(T + 2, 1, CODE, 0x1000, 0, "lib");

        assertThat(sampled(JitDumpWriter.plain().load(T, CODE, 16, "f"), 1).stacks())
                .isEqualTo(Map.of("f", 1L, "lib+1", 1L));
    }

    @Test
    void laterLoadEndsAllOfWhatItOverlapsEvenIfItComesFirstInTheFile() throws IOException {
        perf.sample(T - 1, 1, CODE + 8).sample(T + 9, 1, CODE + 8).sample(T + 10, 1, CODE + 8);
        JitDumpWriter dump =
                JitDumpWriter.plain().load(T + 10, CODE + 8, 16, "new").load(T, CODE, 16, "old");

        assertThat(sampled(dump, 0).stacks()).isEqualTo(Map.of("old", 1L, "new", 1L, "?", 2L));
    }

    @Test
    void onlySampledOrMovedCodeGetsATable() throws IOException {
        JitDumpWriter.plain()
                .load(T, CODE, 0x100, "sampled")
                .load(T + 1, CODE + 0x100, 0x100, "idle")
                .load(T + 2, CODE + 0x200, 0x100, "moved")
                .move(T + 3, CODE + 0x200, CODE, 0x100)
                .writeTo(folder, 1);

        List<JitChange> changes = new JitDumpReader(folder.resolve("jit-1.dump"))
                .readEnded(from -> from <= CODE + 0xFF ? CODE + 0xFF : Long.MAX_VALUE);

        assertThat(changes)
                .extracting(change -> change.getClass().getSimpleName())
                .containsExactly("Load", "Unsampled", "Load", "Move");
    }

    @Test
    void unsampledLoadStillEndsWhatItOverlapsAndIsNoSignOfAMissingDump() throws IOException {
        perf.map(T - 1, 1, CODE, 0x1000, 0, "//anon").sample(T + 1, 1, CODE);
        JitDumpWriter dump = JitDumpWriter.plain().load(T, CODE, 0x100, "old").load(T + 2, CODE + 0x80, 0x100, "idle");

        Result result = sampled(dump, 0);

        assertThat(result.stacks()).isEqualTo(Map.of("old", 1L, "?", 1L));
        assertThat(result.warnings()).isEmpty();
    }

    @Test
    void movedCodeIsNamedThoughItsFirstAddressWasNeverSampled() throws IOException {
        JitDumpWriter dump = JitDumpWriter.plain()
                .load(T, CODE, 0x100, "f")
                .move(T + 1, CODE, CODE + 0x200, 0x100)
                .move(T + 2, CODE + 0x200, CODE + 0x400, 0x100);

        assertThat(sampled(dump, 0x410).stacks()).isEqualTo(Map.of("f", 1L));
    }

    @Test
    void movedCodeKeepsItsRowsAndACloseEndsNothing() throws IOException {
        perf.sample(T + 1, 1, CODE + 0x50);
        JitDumpWriter dump = twoRows(new JitDumpWriter(2, 62, 0, 0), 0, "f")
                .move(T + 2, CODE, CODE + 0x200, 0x100)
                .record(3, T + 3, new Bytes(), 0);

        assertThat(sampled(dump, 0x50, 0x250).stacks()).isEqualTo(Map.of("f a.js:2", 2L, "?", 1L));
    }

    @Test
    void rowsPairWithTheirLoadByAddressAndOnlyOnce() throws IOException {
        perf.sample(T + 1, 1, CODE).sample(T + 1, 1, CODE + 8);
        JitDumpWriter dump = JitDumpWriter.plain()
                .rows(T, CODE, new Row(0, 9, 0, "x.c"), new Row(0, 1, 0, "a.c"), new Row(8, 0, 0, "a.c"))
                .rows(T, CODE + 0x100, new Row(0, 2, 0, "b.c"))
                .load(T, CODE + 0x100, 16, "g")
                .load(T, CODE, 16, "f")
                .load(T + 2, CODE, 16, "h");

        assertThat(sampled(dump, 0, 0x100).stacks()).isEqualTo(Map.of("f a.c:1", 1L, "f", 1L, "h", 1L, "g b.c:2", 1L));
    }

    @Test
    void recordingWithoutTheMonotonicClockIsRefusedWithTheCure() {
        perf = new PerfDataWriter(false);

        assertThatThrownBy(() -> sampled(JitDumpWriter.v8().load(T, CODE, 16, "f"), 0))
                .hasMessageContainingAll("jit-1.dump", "without -k mono", "perf record -k mono");
    }

    @Test
    void counterTicksAreConvertedByTheRecording() throws IOException {
        // Nanoseconds are 50 + ticks * 256 / 2^10.
        perf = new PerfDataWriter(false)
                .record(79, 0, new Bytes().u64(10, 256, 50))
                .sample(T + 49, 1, CODE);

        assertThat(sampled(new JitDumpWriter(1, 62, 0, 1).load(4 * T, CODE, 16, "f"), 0)
                        .stacks())
                .isEqualTo(Map.of("?", 1L, "f", 1L));
    }

    @Test
    void counterTicksThatCannotBeConvertedAreRefused() {
        assertThatThrownBy(() -> sampled(new JitDumpWriter(1, 62, 0, 1).load(4 * T, CODE, 16, "f"), 0))
                .hasMessageContaining("ticks of the processor's counter");
    }

    @Test
    void falseClaimOfCounterTicksIsSeenThrough() throws IOException {
        assertThat(sampled(new JitDumpWriter(1, 62, 0, 1).load(T, CODE, 16, "f"), 0)
                        .stacks())
                .isEqualTo(Map.of("f", 1L));
    }

    @Test
    void followerWaitsAtAPartialRecordAndLosesNothing() throws IOException {
        JitDumpWriter dump = twoRows(JitDumpWriter.v8().load(T - 1, 0x100, 3, "Builtin:Add"), 0x40, "JS:*f a.js:1:1")
                .move(T + 1, CODE, 0x9000, 0x100);
        byte[] whole = dump.bytes();
        Path file = Files.createFile(folder.resolve("growing.dump"));
        JitDumpReader follower = new JitDumpReader(file);
        List<JitChange> changes = new ArrayList<>();
        for (byte next : whole) {
            changes.addAll(follower.readAvailable());
            Files.write(file, new byte[] {next}, StandardOpenOption.APPEND);
        }
        assertThat(changes).hasSize(2);
        assertThat(follower.incompleteAfter()).hasValue(T);

        changes.addAll(follower.readAvailable());

        assertThat(changes)
                .usingRecursiveComparison()
                .ignoringFieldsMatchingRegexes(".*hash")
                .isEqualTo(new JitDumpReader(file).readAvailable());
        assertThat(follower.incompleteAfter()).isEmpty();
        assertThat(follower.warnings()).isEmpty();
    }

    @Test
    void samplesAfterTheCutOfADumpAreUnconfirmed() throws IOException {
        JitDumpWriter dump = JitDumpWriter.v8().load(T, CODE, 16, "early").load(T + 5, 0x100, 1, "other");
        int wholeBytes = dump.bytes().length;
        Files.write(
                folder.resolve("jit-1.dump"),
                Arrays.copyOf(dump.load(T + 9, CODE + 16, 16, "late").bytes(), wholeBytes + 20));

        Result result = Result.of(
                perf.sample(T + 1, 1, CODE).sample(T + 10, 1, CODE + 16).writeTo(folder));

        assertThat(result.stacks()).isEqualTo(Map.of("early", 1L, "?", 1L));
        assertThat(result.summary().unconfirmed().samples()).isOne();
        assertThat(result.warnings())
                .singleElement()
                .asString()
                .contains("jit-1.dump, byte " + wholeBytes, "cut short, 20 bytes into a record");
    }

    static Stream<Arguments> damagedNames() {
        return Stream.of(1, 2, 3, 8, 9)
                .flatMap(rows -> Stream.of(
                                "\0\0\0\0\0\0\0\0app.js",
                                "z$\3\0\0\0\0\0app.js",
                                "garbage!app.js",
                                "\1\2\3\4\5\6\7\1app.js")
                        .map(name -> Arguments.of(rows, name)));
    }

    @ParameterizedTest(name = "{index}: {0} rows")
    @MethodSource("damagedNames")
    void damagedNamesAreReadByStrideAndTakeTheScriptsName(int rowCount, String damaged) throws IOException {
        Row[] rows = IntStream.range(0, rowCount)
                .mapToObj(i -> new Row(0x40 + 4 * i, i + 1, 3, damaged))
                .toArray(Row[]::new);

        Result result =
                sampled(JitDumpWriter.v8().rows(T, CODE, rows).load(T, CODE, 0x100, "JS:*f /my dir/app.js:1:1"), 0xff);

        assertThat(result.stacks()).isEqualTo(Map.of("f /my dir/app.js:" + rowCount + ":3", 1L));
        assertThat(result.warnings()).isEmpty();
    }

    @Test
    void damagedNameThatIsNotTheScriptsLeavesTheFileUnknown() throws IOException {
        Row row = new Row(0x40, 2, 3, "\0\0\0\0\0\0\0\0made-by-a-source-url.js");

        assertThat(sampled(JitDumpWriter.v8().rows(T, CODE, row, row).load(T, CODE, 16, "JS:*f a.js:1:1"), 0)
                        .stacks())
                .isEqualTo(Map.of("f null:2:3", 1L));
    }

    @ParameterizedTest
    @CsvSource({"a.js, a.js", "lib/longer.js, lib/longer.js", "never/written/before.js, null"})
    void laggingNamesAndWrongSizesAreUndone(String lastFile, String expectedFile) throws IOException {
        JitDumpWriter dump = JitDumpWriter.v8()
                .laggingRows(
                        T,
                        CODE,
                        new Row(0x40, 1, 1, "a.js"),
                        new Row(0x44, 2, 1, "lib/longer.js"),
                        new Row(0x48, 3, 1, "a.js"),
                        new Row(0x4c, 4, 1, lastFile))
                .load(T, CODE, 16, "JS:o*f a.js:1:1")
                .load(T, CODE + 16, 16, "Builtin:Next");

        assertThat(sampled(dump, 0, 4, 8, 12, 16).stacks().keySet())
                .containsExactlyInAnyOrder(
                        "f a.js:1:1", "f lib/longer.js:2:1", "f a.js:3:1", "f " + expectedFile + ":4:1", "Next");
    }

    @Test
    void inlinedRowKeepsItsOwnPlaceUnderTheOuterFunction() throws IOException {
        JitDumpWriter dump = JitDumpWriter.v8()
                .rows(T, CODE, new Row(0x40, 50, 1, "a.js"), new Row(0x44, 51, 1, "a.js"), new Row(0x48, 2, 9, "b.js"))
                .load(T, CODE, 16, "LazyCompile:*outer a.js:50");

        assertThat(sampled(dump, 4, 8).stacks()).isEqualTo(Map.of("outer a.js:51:1", 1L, "outer b.js:2:9", 1L));
    }

    @Test
    void baselineCodeHasItsFunctionAndNoLine() throws IOException {
        assertThat(sampled(twoRows(JitDumpWriter.v8(), 0x40, "JS:^f a.js:1:1"), 0x50)
                        .stacks())
                .isEqualTo(Map.of("f", 1L));
    }

    @Test
    void pythonFunctionIsChargedForTheEvaluatorAndAChildReadsItsOwnDump() throws IOException {
        JitDumpWriter.plain().load(T + 2, CODE + 16, 8, "py::child:/app.py").writeTo(folder, 2);
        perf.map(1, 1, 0x1000, 0x1000, 0, "python").fork(T + 1, 2, 2, 1).sample(T + 3, 2, 0x1001, CODE + 17, CODE + 1);

        Result result = sampled(JitDumpWriter.plain().load(T, CODE, 8, "py::main:/app.py"));

        assertThat(result.stacks()).isEqualTo(Map.of("python+1 < child < main", 1L));
        assertThat(result.profile().events().getFirst().lines().getFirst())
                .extracting(
                        row -> row.site().position().function(),
                        row -> row.counts().self(),
                        row -> row.counts().charged())
                .containsExactly(new SourceFunction("child", "/app.py", null, null), 0L, 1L);
    }

    @Test
    void dumpNamedForAPidInAContainerGoesToTheOneProcessThatWroteIt() throws IOException {
        perf.map(T - 50, 70, 0x100, 1, 0, "/app/jit-1.dump").map(T - 5, 80, 0x100, 1, 0, "/app/jit-1.dump");
        perf.sample(T + 1, 70, CODE).sample(T + 1, 80, CODE, CODE + 1);

        Result result = sampled(JitDumpWriter.v8().load(T, CODE, 16, "f"), 0);

        assertThat(result.stacks()).isEqualTo(Map.of("f < f", 1L, "?", 2L));
        assertThat(result.warnings())
                .singleElement()
                .asString()
                .contains("process 70 is missing", "Copy /app/jit-1.dump");
    }

    @Test
    void dumpThatEitherOfTwoContainersMayHaveWrittenIsNotUsed() throws IOException {
        perf.map(0, 70, 0x100, 1, 0, "/app/jit-1.dump").map(0, 80, 0x100, 1, 0, "/app/jit-1.dump");
        perf.sample(T + 1, 70, CODE).sample(T + 1, 80, CODE);

        Result result = sampled(JitDumpWriter.v8().load(T, CODE, 16, "f"));

        assertThat(result.stacks()).isEqualTo(Map.of("?", 2L));
        assertThat(result.warnings()).singleElement().asString().contains("several processes");
    }

    @Test
    void twoDumpsOfOneProcessAreMerged() throws IOException {
        Files.write(
                folder.resolve("jit-1-2.dump"),
                JitDumpWriter.plain().load(T, CODE + 16, 16, "g").bytes());
        perf.map(T - 2, 1, 0x100, 1, 0, "/jit-1-2.dump").map(T - 1, 1, 0x200, 1, 0, "/jit-1.dump");

        assertThat(sampled(JitDumpWriter.v8().load(T, CODE, 16, "f"), 0, 16).stacks())
                .isEqualTo(Map.of("f", 1L, "g", 1L));
    }

    @Test
    void dumpOfAnEarlierRunIsNotUsed() throws IOException {
        perf.map(T + 50, 1, 0x100, 1, 0, "/app/jit-1.dump");

        Result result = sampled(JitDumpWriter.v8().load(T, CODE, 16, "f"), 0);

        assertThat(result.stacks()).isEqualTo(Map.of("?", 1L));
        assertThat(result.warnings()).singleElement().asString().contains("from another run");
    }

    @Test
    void samplesInJitCodeWithNoFileAtAllNameTheFlag() throws IOException {
        Result result = Result.of(perf.map(1, 7, CODE, 0x1000, 0, "//anon")
                .map(1, 7, CODE + 0x1000, 0x1000, 0, "/usr/bin/node")
                .sample(2, 7, CODE)
                .writeTo(folder));

        assertThat(result.warnings())
                .singleElement()
                .asString()
                .contains("process 7 has 1 samples in JIT code", "jit-7.dump", "--perf-prof");
    }

    @Test
    void samplesInAJvmWithNoFileAtAllNameItsOwnCures() throws IOException {
        Result result = Result.of(perf.map(1, 7, CODE, 0x1000, 0, "//anon")
                .map(1, 7, CODE + 0x1000, 0x1000, 0, "/jdk/lib/server/libjvm.so")
                .sample(2, 7, CODE)
                .writeTo(folder));

        assertThat(result.warnings())
                .singleElement()
                .asString()
                .contains("jvm-7.dump", "--sampler async-profiler", "C compiler")
                .doesNotContain("node");
    }

    @Test
    void recordBeyondMendingIsSkippedAndCounted() throws IOException {
        JitDumpWriter dump = JitDumpWriter.v8().load(T, 0x100, 1, "first");
        int damagedAt = dump.bytes().length;
        dump.record(0, T, new Bytes().u64(1, 2, 3), -39)
                .load(T + 1, CODE, 16, "f")
                .load(T + 2, 0x200, 1, "last");

        Result result = sampled(dump, 0);

        assertThat(result.stacks()).isEqualTo(Map.of("f", 1L));
        assertThat(result.summary().unconfirmed().samples()).isOne();
        assertThat(result.warnings()).singleElement().asString().contains("byte " + damagedAt, "Records skipped: 1");
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void damagedDumpIsReadOrRefusedByName(long seed) throws IOException {
        Random random = new Random(seed);
        JitDumpWriter dump = (seed == 1 ? JitDumpWriter.v8() : JitDumpWriter.plain())
                .laggingRows(T, CODE, new Row(0x40, 1, 1, "a.js"), new Row(0x44, 2, 1, seed == 1 ? "bb.js" : "b.js"))
                .load(T, CODE, 8, "JS:*f a.js:1:1")
                .move(T + 1, CODE, 0x9000, 8);
        perf.sample(T, 1, CODE).sample(T + 2, 1, 0x9004).writeTo(folder);
        for (int round = 0; round < 1500; round++) {
            byte[] file = dump.bytes();
            for (int hits = random.nextInt(4); hits >= 0; hits--)
                file[random.nextInt(file.length)] = (byte) (random.nextBoolean() ? -1 : random.nextInt());
            Files.write(folder.resolve("jit-1.dump"), file);
            try {
                assertThat(Result.of(folder).summary().all().samples()).isEqualTo(2);
            } catch (CaptureException e) {
                assertThat(e).hasMessageContaining("jit-1.dump");
            }
        }
    }
}
