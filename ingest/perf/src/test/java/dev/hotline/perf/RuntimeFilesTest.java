package dev.hotline.perf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.perf.JitDumpWriter.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which process a jitdump's or a perf map's code belongs to, and what is said where it has none. */
class RuntimeFilesTest {
    private static final long T = 1_000_000_000_000L;
    private static final long CODE = 0x5000;
    private static final long MARKER = 0x100;
    private static final long INODE = 77;

    @TempDir
    Path folder;

    private final PerfDataWriter perf = new PerfDataWriter();

    private Result result() throws IOException {
        return Result.of(perf.writeTo(folder));
    }

    private void startJit(long time, int pid, boolean sharesMemory) {
        perf.map(time, pid, CODE, 0x1000, 0, sharesMemory ? "/dev/zero (deleted)" : "//anon", 0, sharesMemory)
                .map(time, pid, MARKER, 1, 0, "/tmp/jit-1.dump", INODE, false);
    }

    /** It ends within one more record, which has that name. */
    private void writeBroken(JitDumpWriter dump, String lastName) throws IOException {
        byte[] whole = dump.load(T + 5, 0x10000, 0x400, lastName).bytes();
        Files.write(folder.resolve("jit-1.dump"), Arrays.copyOf(whole, whole.length - 0x200));
    }

    @Test
    void rowBeforeTheCodeHoldsFromItsStartAndShowsThatNoRowIsShifted() throws IOException {
        JitDumpWriter.plain()
                .rows(T, CODE, new Row(-50, 3, 0, "a.erl"), new Row(0x50, 5, 0, "a.erl"), new Row(0x80, 0, 0, ""))
                .load(T, CODE, 0x80, "a:spin/2")
                .writeTo(folder, 1);
        perf.sample(T + 1, 1, CODE).sample(T + 1, 1, CODE + 0x4f).sample(T + 1, 1, CODE + 0x7f);

        Result result = result();

        assertThat(result.stacks()).isEqualTo(Map.of("a:spin/2 a.erl:3", 2L, "a:spin/2 a.erl:5", 1L));
        assertThat(result.warnings()).isEmpty();
    }

    @Test
    void rowFarBeforeTheCodeIsDamage() throws IOException {
        JitDumpWriter.plain()
                .rows(T, CODE, new Row(-0x4000, 3, 0, "a.erl"))
                .load(T, CODE, 0x80, "f")
                .writeTo(folder, 1);
        perf.sample(T + 1, 1, CODE);

        Result result = result();

        assertThat(result.stacks()).isEqualTo(Map.of("f", 1L));
        assertThat(result.warnings()).singleElement().asString().contains("byte 40", "Records skipped: 1");
    }

    @Test
    void codeThatOneWorkerPutsInSharedMemoryIsEveryRelativesUntilItExecs() throws IOException {
        startJit(T - 9, 1, true);
        perf.fork(T - 5, 2, 2, 1).fork(T - 5, 3, 3, 1).fork(T - 4, 4, 4, 3).fork(T - 4, 5, 5, 1);
        perf.comm(T - 3, 5, true).map(T - 2, 5, CODE, 0x1000, 0, "/dev/zero (deleted)", 0, true);
        JitDumpWriter.plain().loadBy(2, T, CODE, 16, "TRACE-1$work$3").writeTo(folder, 1);
        perf.sample(T - 1, 2, CODE);
        for (int pid = 1; pid <= 5; pid++) perf.sample(T + 1, pid, CODE);

        assertThat(result().stacks()).isEqualTo(Map.of("work", 4L, "?", 2L));
    }

    @Test
    void codeInPrivateMemoryIsOnlyItsWritersAndItsLaterChildrens() throws IOException {
        startJit(T - 9, 1, false);
        perf.fork(T - 5, 2, 2, 1).fork(T - 5, 3, 3, 1).fork(T + 2, 4, 4, 2);
        JitDumpWriter.plain()
                .load(T, CODE, 16, "masters")
                .loadBy(2, T + 1, CODE, 16, "workers")
                .writeTo(folder, 1);
        for (int pid = 1; pid <= 4; pid++) perf.sample(T + 3, pid, CODE);

        assertThat(result().stacks()).isEqualTo(Map.of("masters", 1L, "workers", 2L, "?", 1L));
    }

    @Test
    void workersThatWereAlreadyRunningShareTheDumpOfAMasterThatIsNeverSampled() throws IOException {
        for (int pid : List.of(1, 70, 80)) startJit(0, pid, true);
        JitDumpWriter.plain().loadBy(2, T, CODE, 16, "JIT$work").writeTo(folder, 1);
        perf.sample(T + 1, 70, CODE).sample(T + 1, 80, CODE);

        Result result = result();

        assertThat(result.stacks()).isEqualTo(Map.of("work", 2L));
        assertThat(result.warnings()).isEmpty();
    }

    @Test
    void containersWhoseDumpsOnlyHaveTheSameInodeShareNothing() throws IOException {
        startJit(0, 70, true);
        perf.map(0, 80, MARKER + 0x1000, 1, 0, "/tmp/jit-1.dump", INODE, false);
        JitDumpWriter.plain().load(T, CODE, 16, "f").writeTo(folder, 1);
        perf.sample(T + 1, 70, CODE).sample(T + 1, 80, CODE);

        assertThat(result().stacks()).isEqualTo(Map.of("?", 2L));
    }

    @Test
    void mapNamesWhatFollowsTheBreakOfADumpWhoseOwnLinesStay() throws IOException {
        writeBroken(
                JitDumpWriter.plain()
                        .rows(T, CODE, new Row(0, 7, 0, "a.c"))
                        .load(T, CODE, 16, "early")
                        .load(T + 2, CODE + 0x20, 16, "replaced"),
                "lost");
        Files.writeString(
                folder.resolve("perf-1.map"), "5000 10 early\n5020 10 replaced\n5010 10 late\n5020 10 successor\n");
        perf.sample(T + 1, 1, CODE + 0x10).sample(T + 9, 1, CODE);
        perf.sample(T + 9, 1, CODE + 0x10).sample(T + 9, 1, CODE + 0x20);

        Result result = result();

        assertThat(result.stacks()).isEqualTo(Map.of("?", 1L, "early a.c:7", 1L, "late", 1L, "successor", 1L));
        assertThat(result.summary().uncertain().samples()).isEqualTo(2);
        assertThat(result.summary().unconfirmed().samples()).isZero();
        assertThat(result.warnings())
                .singleElement()
                .asString()
                .contains("jit-1.dump, byte", "breaks off", "perf-1.map")
                .doesNotContain(".NET");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 20})
    void mapServesForADumpThatBreaksOffInItsHeader(int sizeBytes) throws IOException {
        Files.write(
                folder.resolve("jit-1.dump"),
                Arrays.copyOf(JitDumpWriter.plain().bytes(), sizeBytes));
        Files.writeString(folder.resolve("perf-1.map"), "5000 10 f\n");
        perf.sample(T - 20, 1, CODE).comm(T - 10, 1, true).sample(T, 1, CODE);
        startJit(T - 9, 1, false);

        assertThat(result().stacks()).isEqualTo(Map.of("?", 1L, "f", 1L));
    }

    @Test
    void dumpThatBreaksOffInABlockOfStubsGetsTheCureForDotNet() throws IOException {
        writeBroken(JitDumpWriter.plain().load(T, CODE, 16, "f"), "stub ReportStubBlock<Unknown>");
        perf.sample(T + 9, 1, CODE);

        assertThat(result().warnings()).singleElement().asString().contains("DOTNET_PerfMapStubGranularity=2");
    }

    @Test
    void memfdIsALibraryIfItIsMappedPrivatelyAndAJitsMemoryIfItIsShared() throws IOException {
        perf.map(1, 1, CODE, 0x1000, 0, "/memfd:doublemapper (deleted)", INODE, true)
                .map(1, 1, CODE + 0x1000, 0x1000, 0x1000, "/memfd:plugin (deleted)", INODE + 1, false);
        JitDumpWriter.plain().load(T, CODE, 16, "f").writeTo(folder, 1);
        perf.sample(T + 1, 1, CODE).sample(T + 1, 1, CODE + 16).sample(T + 1, 1, CODE + 0x1008);

        Result result = Result.withSymbols(perf.writeTo(folder));

        assertThat(result.stacks()).isEqualTo(Map.of("f", 1L, "?", 1L, "/memfd:plugin (deleted)+1008", 1L));
        assertThat(result.warnings()).singleElement().asString().contains("memfd:plugin", "--buildid-mmap");
    }

    @Test
    void mapUnderAContainersPidIsFoundByTheNameOfTheDump() throws IOException {
        startJit(T - 9, 70, false);
        Files.writeString(folder.resolve("perf-1.map"), "5000 10 f\n");
        perf.sample(T, 70, CODE);

        assertThat(result().stacks()).isEqualTo(Map.of("f", 1L));
    }

    @Test
    void mapUnderAPidThatNothingTiesToTheProcessIsNamedAndNotUsed() throws IOException {
        Files.writeString(folder.resolve("perf-1.map"), "5000 10 f\n");
        Files.writeString(folder.resolve("perf-2.map"), "9000 10 other\n");
        perf.map(1, 70, CODE, 0x1000, 0, "//anon").sample(T, 70, CODE);

        Result result = result();

        assertThat(result.stacks()).isEqualTo(Map.of("?", 1L));
        assertThat(result.warnings())
                .singleElement()
                .asString()
                .contains("perf-1.map", "container", "copy it to perf-70.map")
                .doesNotContain("perf-2.map");
    }

    @ParameterizedTest
    @CsvSource({
        "/usr/bin/node, --perf-prof",
        "/usr/lib/erlang/erts-13/bin/beam.smp, +JPperf",
        "/usr/sbin/php-fpm8.2, jit_debug",
        "/dotnet/libcoreclr.so, PerfMapEnabled",
        "/usr/lib/libpython3.12.so.1.0, -X perf",
        "/jdk/lib/server/libjvm.so, async-profiler",
        "/opt/nodes/server, with one turned on"
    })
    void adviceIsOnlyForTheRuntimeThatWasSampledAlsoInItsForkedChild(String file, String advice) throws IOException {
        perf.map(1, 7, CODE, 0x1000, 0, "//anon").map(1, 7, 0x9000, 0x1000, 0, file);
        perf.fork(2, 8, 8, 7).sample(T, 8, CODE);

        String warning = result().warnings().getFirst();

        assertThat(List.of(
                        "--perf-prof",
                        "+JPperf",
                        "jit_debug",
                        "PerfMapEnabled",
                        "-X perf",
                        "async-profiler",
                        "with one turned on"))
                .filteredOn(warning::contains)
                .containsExactly(advice);
    }

    @Test
    void eachRuntimeWithUnnamedCodeGetsItsOwnAdvice() throws IOException {
        perf.map(1, 7, CODE, 0x1000, 0, "//anon").map(1, 7, 0x9000, 0x1000, 0, "/bin/node");
        perf.map(1, 8, CODE, 0x1000, 0, "//anon").map(1, 8, 0x9000, 0x1000, 0, "/bin/php");
        perf.sample(T, 7, CODE).sample(T, 8, CODE).sample(T, 8, CODE);

        assertThat(result().warnings())
                .satisfiesExactly(
                        first -> assertThat(first).contains("process 8 has 2 samples", "jit_debug"),
                        second -> assertThat(second).contains("process 7 has 1 samples", "--perf-prof"));
    }

    @ParameterizedTest
    @CsvSource({"/bin/node, 'off, as by `node --use-largepages=off`.'", "/bin/server, off."})
    void codeInHugePagesGetsOnlyItsOwnRuntimesFlag(String file, String ending) throws IOException {
        long start = 0x400000;
        perf.map(1, 7, start, start, 0, file)
                .map(2, 7, start, start, 0, "//anon")
                .sample(T, 7, start);

        assertThat(Result.withSymbols(perf.writeTo(folder)).warnings())
                .filteredOn(warning -> warning.contains("huge pages"))
                .singleElement()
                .asString()
                .endsWith(ending);
    }
}
