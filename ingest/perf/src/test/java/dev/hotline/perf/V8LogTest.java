package dev.hotline.perf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.hotline.runtimes.jitdump.JitChange;
import dev.hotline.runtimes.jitdump.JitDumpReader;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import dev.hotline.runtimes.state.StateReader;
import dev.hotline.runtimes.state.StateWriter;
import dev.hotline.runtimes.v8.V8Logs;
import dev.hotline.testkit.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Logs written line by line as V8 writes them, beside a jitdump and a recording of process 7. */
class V8LogTest {
    private static final long SECOND = 1_000_000_000L;
    /** The isolate started then, on the dump's clock. */
    private static final long START = 100 * SECOND;

    @TempDir
    Path folder;

    private final JitDumpWriter dump = JitDumpWriter.v8();
    private final PerfDataWriter perf = new PerfDataWriter().map(1, 7, 0x1000, 0x100000, 0, "//anon");
    private final StringBuilder log = new StringBuilder("v8-version,11,3,244,8,-node.38,0\nnew,CodeRange,0x1000,0\n");
    private long micros;

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    private void line(String format, Object... values) {
        log.append(format.formatted(values)).append('\n');
    }

    /** Bytecode, which the dump never has. */
    private void declare(String label, long sfi, int script, int start, int end) {
        line("code-creation,JS,10,%d,0x900006,20,%s,0x%x,~", micros += 1000, label, sfi);
        line("code-source-info,0x900006,%d,%d,%d,C0O%d,,", script, start, end, start);
    }

    private void optimize(long address, String label, String info, boolean reachesDump) {
        compile("*", address, label, info, reachesDump);
    }

    private void compile(String mark, long address, String label, String info, boolean reachesDump) {
        line("code-creation,JS,13,%d,0x%x,64,%s,0x5000,%s", micros += 1000, address, label, mark);
        line("code-source-info,0x%x,%s", address, info);
        if (reachesDump) dump.load(START + 1000 * micros + 20_000, address, 64, "JS:" + mark + label);
    }

    private void sample(long address) {
        perf.sample(START + 1000 * (micros += 1000), 7, address);
    }

    private Result analyze() throws IOException {
        Files.writeString(folder.resolve("isolate-0x1f-7-v8.log"), log);
        dump.writeTo(folder, 7);
        return Result.of(perf.writeTo(folder));
    }

    private void twoScripts() {
        line("script-source,1,/a.js,one\\ntwo\\nthree");
        line("script-source,2,/caf\\xe9.js,x\\x2Cy\\nz\\\\n");
        declare("inner /caf\\xe9.js:1:1", 0x6000, 2, 0, 6);
    }

    @Test
    void rowLiesInItsInlinedFunctionAndTheCallInItsParent() throws IOException {
        twoScripts();
        optimize(0x1000, "a,b é /a.js:1:1", "1,0,13,C0O0C8O5I1C16O9I2,F0O4F0O2I0FO8,S0x6000", true);
        sample(0x1008);
        sample(0x1010);
        assertThat(analyze().stacks())
                .containsOnlyKeys(
                        "inner /café.js:2:2 < inner /café.js:1:3 < a,b é /a.js:2:1",
                        "a,b é /a.js:3:2 < a,b é /a.js:3:1");
    }

    @Test
    void functionsAddressHoldsOnlyAtItsPointInTheLog() throws IOException {
        twoScripts();
        line("sfi-move,0x6000,0x7000");
        declare("usurper /a.js:3:1", 0x6000, 1, 8, 13);
        optimize(0x1000, "outer /a.js:1:1", "1,0,13,C0O5I0,F0O4,S0x7000", true);
        // A function that the log never had takes the place of one that has died.
        line("sfi-move,0x8000,0x7000");
        optimize(0x2000, "outer /a.js:1:1", "1,0,13,C0O5I0,F0O8,S0x7000", true);
        sample(0x1000);
        sample(0x2000);
        assertThat(analyze().stacks())
                .containsOnlyKeys("inner /café.js:2:2 < outer /a.js:2:1", "null < outer /a.js:3:1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            \\ufeff\\ud83d\\ude00abc | 1:1  | 3 | f /a.js:1:4
            a\\x0d\\nb\\x0dc\\u2028d | 1:1  | 7 | f /a.js:4:1
            ab\\ncdefghijklmnop      | 11:6 | 1 | f /a.js:11:7
            ab\\ncdefghijklmnop      | 11:6 | 4 | f /a.js:12:2
            ab\\ncdefghijklmnop      | 1:1  | 9 | f
            """)
    void offsetsCountUtf16UnitsFromWhereTheLabelSaysAndOnlyWithinTheFunction(
            String source, String start, int offset, String expected) throws IOException {
        line("script-source,1,/a.js,%s", source);
        optimize(0x1000, "f /a.js:" + start, "1,0,8,C0O" + offset + ",,", true);
        sample(0x1000);
        assertThat(analyze().stacks()).containsOnlyKeys(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            +  | a;while (b) c()     | f
            o+ | a;for(;;) c()       | f
            +' | a\\x09do\\n{ c() } | f
            *  | a;while (b) c()     | f /a.js:1:3
            +  | a;format(b)         | f /a.js:1:3
            +  | a;do_it(b)          | f /a.js:1:3
            +  | a;for\\xeat(b)     | f /a.js:1:3
            +  | a.for(b)            | f /a.js:1:3
            """)
    void maglevsRowAtALoopsKeywordHasNoLine(String mark, String source, String expected) throws IOException {
        line("script-source,1,/a.js,%s", source);
        compile(mark, 0x1000, "f /a.js:1:1", "1,0,8,C0O2C8O0,,", true);
        sample(0x1000);
        assertThat(analyze().stacks()).containsOnlyKeys(expected);
    }

    @Test
    void callThatMaglevInlinedIntoAPeeledLoopKeepsOnlyItsOwnLine() throws IOException {
        twoScripts();
        line("script-source,3,/b.js,a;while (b)\\ninner()");
        compile("+", 0x1000, "f /b.js:1:1", "3,0,19,C0O5I0C8O5I1C16O0,F0O12F0O2,S0x6000", true);
        sample(0x1000);
        sample(0x1008);
        assertThat(analyze().stacks()).containsOnlyKeys("inner /café.js:2:2 < f /b.js:2:1", "inner /café.js:2:2 < f");
    }

    @Test
    void slowPathsAfterMaglevsLastRowHaveNoLine() throws IOException {
        twoScripts();
        compile("+", 0x1000, "f /a.js:1:1", "1,0,13,C0O4C8O8C8O9,,", true);
        sample(0x1007);
        sample(0x1030);
        assertThat(analyze().stacks()).containsOnlyKeys("f /a.js:2:1", "f");
    }

    @Test
    void loopsAreStillKnownAfterARestart() throws IOException {
        line("script-source,1,/a.js,a;while (b) c()");
        optimize(0x1000, "g /a.js:1:1", "1,0,15,C0O0,,", true);
        Path logFile = Files.writeString(folder.resolve("log"), log);
        Path dumpFile = Files.write(folder.resolve("dump"), dump.bytes());
        JitDumpReader first = follow(dumpFile, logFile);
        first.readAvailable();
        StateWriter state = new StateWriter();
        first.save(state);
        compile("+", 0x2000, "f /a.js:1:1", "1,0,15,C0O12C8O2C16O12C24O0,,", true);
        Files.writeString(logFile, log);
        Files.write(dumpFile, dump.bytes());

        JitDumpReader second = follow(dumpFile, logFile);
        second.restore(new StateReader(state.toBytes()));

        assertThat(describe(second.readAvailable()).getLast())
                .isEqualTo(describe(follow(dumpFile, logFile).readAvailable()).getLast());
    }

    @Test
    void withNoLogAPeeledLoopIsKnownByItsRows() throws IOException {
        // The loop's keyword is on line 2. Lines 3 and 4 are its first turn, and lines 5 and 6 follow it.
        int[] lines = {3, 3, 3, 3, 3, 3, 4, 2, 2, 2, 2, 2, 2, 5, 6};
        JitDumpWriter.Row[] rows = new JitDumpWriter.Row[lines.length];
        Arrays.setAll(rows, row -> new JitDumpWriter.Row(0x40 + row, lines[row], 3, "/a.js"));
        dump.rows(START, 0x1000, rows).load(START, 0x1000, 64, "JS:+f /a.js:1:1");
        dump.rows(START, 0x2000, rows).load(START, 0x2000, 64, "JS:*g /a.js:1:1");
        for (int offset : new int[] {0, 6, 9, 13, 40}) sample(0x1000 + offset);
        sample(0x2009);
        assertThat(analyze().stacks())
                .isEqualTo(Map.of("f /a.js:3:3", 1L, "f /a.js:4:3", 1L, "f /a.js:5:3", 1L, "f", 2L, "g /a.js:2:3", 1L));
    }

    @Test
    void codeThatNeverReachedTheDumpTakesOverAtItsOwnTime() throws IOException {
        twoScripts();
        optimize(0x1000, "first /a.js:1:1", "1,0,13,C0O0,,", true);
        sample(0x1000);
        optimize(0x1000, "second /a.js:2:1", "1,4,13,C0O4,,", false);
        sample(0x1000);
        dump.record(0, START + 1000 * micros, new Bytes().u64(0), 100);
        Result result = analyze();
        assertThat(result.stacks()).isEqualTo(Map.of("first /a.js:1:1", 1L, "second /a.js:2:1", 1L));
        assertThat(result.summary().unconfirmed().samples()).isZero();
    }

    @Test
    void loadThatWaitedForTheDiskStillHasWhatTheLogSays() throws IOException {
        twoScripts();
        optimize(0x2000, "early /a.js:2:1", "1,4,13,C0O4,,", true);
        optimize(0x3000, "other /a.js:2:1", "1,4,13,C0O4,,", true);
        optimize(0x1000, "late /a.js:1:1", "1,0,13,C0O0C8O5I1,F0O4F0O2I0,S0x6000", false);
        micros += 2_000_000;
        dump.load(START + 1000 * micros, 0x1000, 64, "JS:*late /a.js:1:1");
        sample(0x1008);
        assertThat(analyze().stacks()).containsOnlyKeys("inner /café.js:2:2 < inner /café.js:1:3 < late /a.js:2:1");
    }

    @Test
    void logThatALaterWorkerHasOverwrittenSpeaksOnlyForThatOne() throws IOException {
        dump.load(START - SECOND, 0x1000, 64, "JS:*f /earlier.js:1:1");
        perf.sample(START - SECOND + 1, 7, 0x1000);
        twoScripts();
        optimize(0x1000, "f /a.js:1:1", "1,0,13,C0O4,,", true);
        optimize(0x2000, "g /a.js:2:1", "1,4,13,C0O4,,", true);
        sample(0x1000);
        assertThat(analyze().stacks()).containsOnlyKeys("f", "f /a.js:2:1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"<unknown>", "evalmachine.<anonymous>"})
    void streamOfTemplatesPushesOutNeitherTheFilesNorTheirFunctions(String name) throws IOException {
        twoScripts();
        for (int id = 10; id < 210_000; id++) {
            log.append("script-source," + id + "," + name + ",x\n");
            log.append("code-creation,Eval,10,0,0x900006,20, :1:1," + "0x" + id + "000,~\n");
            log.append("code-source-info,0x900006," + id + ",0,1,C0O0,,\n");
        }
        optimize(0x1000, "outer /a.js:1:1", "1,0,13,C0O5I0,F0O4,S0x6000", true);
        sample(0x1000);
        assertThat(analyze().stacks()).containsOnlyKeys("inner /café.js:2:2 < outer /a.js:2:1");
    }

    @Test
    void stateFromBeforeTheHolesEndIsRefused() throws IOException {
        twoScripts();
        optimize(0x1000, "outer /a.js:1:1", "1,0,13,C0O4,,", true);
        Path logFile = Files.writeString(folder.resolve("log"), log);
        Path dumpFile = Files.write(folder.resolve("dump"), dump.bytes());
        JitDumpReader first = follow(dumpFile, logFile);
        first.readAvailable();
        StateWriter state = new StateWriter();
        first.save(state);

        JitDumpReader second = follow(dumpFile, logFile);
        second.skipHole(8192);

        assertThatIOException()
                .isThrownBy(() -> second.restore(new StateReader(state.toBytes())))
                .withMessage("it is out of date: it ends at byte " + dump.bytes().length + ", and the hole at 8192");
    }

    @Test
    void damagedLineIsSkippedAndCounted() throws IOException {
        twoScripts();
        optimize(0x1000, "f /a.js:1:1", "1,0,13,C0O4I0,F0O4I0,S0x6000", true);
        line("code-creation,JS,13,soon");
        optimize(0x2000, "g /a.js:1:1", "1,0,13,C0O4,,", true);
        sample(0x1000);
        sample(0x2000);
        Result result = analyze();
        assertThat(result.stacks()).containsOnlyKeys("f", "g /a.js:2:1");
        assertThat(result.warnings()).singleElement().asString().contains("v8.log, byte ", "Lines skipped: 2");
    }

    @Test
    void filesThatGrowAtAnyPaceGiveEachLoadOnceWithItsRows() throws IOException {
        twoScripts();
        List<Integer> logEnds = new ArrayList<>();
        List<Integer> dumpEnds = new ArrayList<>();
        for (int i = 1; i <= 20; i++) {
            optimize(0x1000L * i, "f" + i + " /a.js:1:1", "1,0,13,C0O5I0,F0O4,S0x6000", true);
            logEnds.add(log.length());
            dumpEnds.add(dump.bytes().length);
        }
        Path logFile = Files.writeString(folder.resolve("log"), log);
        Path dumpFile = Files.write(folder.resolve("dump"), dump.bytes());
        List<Object> whole = describe(follow(dumpFile, logFile).readAvailable());
        for (int seed = 0; seed < 30; seed++) {
            Random random = new Random(seed);
            JitDumpReader reader = follow(dumpFile, logFile);
            List<JitChange> changes = new ArrayList<>();
            for (int logBytes = 0, dumpBytes = 0; dumpBytes < dumpEnds.getLast(); ) {
                logBytes = Math.min(log.length(), logBytes + random.nextInt(300));
                int logged = logBytes;
                int loggedCount =
                        (int) logEnds.stream().filter(end -> end <= logged).count();
                if (loggedCount > 0)
                    dumpBytes = Math.min(dumpEnds.get(loggedCount - 1), dumpBytes + random.nextInt(200));
                Files.writeString(logFile, log.substring(0, logBytes));
                Files.write(dumpFile, Arrays.copyOf(dump.bytes(), dumpBytes));
                changes.addAll(reader.read(1 << 20));
            }
            assertThat(describe(changes)).as("seed %d", seed).hasSize(20).isEqualTo(whole);
        }
    }

    private static JitDumpReader follow(Path dumpFile, Path logFile) {
        V8Logs logs = new V8Logs();
        logs.add(logFile, 0);
        return new JitDumpReader(dumpFile, SourceMaps.none(), true, logs);
    }

    private static List<Object> describe(List<JitChange> changes) {
        return changes.stream()
                .map(JitChange.Load.class::cast)
                .<Object>map(
                        load -> List.of(load.time(), load.address(), load.code().toWire()))
                .toList();
    }
}
