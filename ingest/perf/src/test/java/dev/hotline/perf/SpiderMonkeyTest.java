package dev.hotline.perf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.perf.JitDumpWriter.Row;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.runtimes.jitdump.JitDumpReader;
import dev.hotline.runtimes.names.CodeName;
import dev.hotline.testkit.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The dumps are laid out as SpiderMonkey's {@code PerfSpewer.cpp} and {@code WasmCode.cpp} say; none is a real build's. */
class SpiderMonkeyTest {
    private static final long T = 1_000_000_000_000L;
    private static final long BASELINE = 0x5000;
    private static final long ION = 0x6000;
    private static final String SCRIPT = "file:///app/hot.js";
    private static final String HOT = "hot (" + SCRIPT + ":10:13)";

    @TempDir
    Path folder;

    private final JitDumpWriter dump = JitDumpWriter.plain();

    private static Row row(int offset, int line, int column) {
        return new Row(offset, line, column, SCRIPT);
    }

    /** SpiderMonkey does not pad its records. */
    private void compile(long address, String name, Row... rows) {
        Bytes body = new Bytes().u64(address, rows.length);
        for (Row row : rows)
            body.u64(address + row.offset()).u32(row.line(), row.column()).text(row.file());
        dump.record(2, T, body, 0).load(T, address, 0x100, name);
    }

    /** No row lies below 0x40, as in a dump whose writer shifts them. */
    private void compileBaseline() {
        compile(BASELINE, "Baseline: " + HOT, row(0x50, 11, 3), row(0x60, 12, 9), row(0x70, 13, 1));
    }

    private Map<String, Long> sampled(long address, int... offsets) throws IOException {
        dump.writeTo(folder, 1);
        PerfDataWriter perf = new PerfDataWriter();
        for (int offset : offsets) perf.sample(T + 100, 1, address + offset);
        return Result.of(perf.writeTo(folder)).stacks();
    }

    private static String hot(int line, int column) {
        return "hot " + SCRIPT + ":" + line + ":" + column;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Ion: f (http://h:80/a.js:3:9)                         | optimized   | Ion                 | f       | http://h:80/a.js | 3 | 9
            Baseline: * (a.js:1:1)                                | baseline    | Baseline            |         | a.js             | 1 | 1
            Baseline: get x (/a (1)/b.js:3:9)                     | baseline    | Baseline            | get x   | /a (1)/b.js      | 3 | 9
            Ion: a (b) (file:///a.js:3:9)                         | optimized   | Ion                 | a (b)   | file:///a.js     | 3 | 9
            Ion: f/< (a.js line 2 > eval:3:9)                     | optimized   | Ion                 | f/<     | a.js line 2 > eval | 3 | 9
            Ion: f                                                | optimized   | Ion                 | f       |                  |   |
            Ion: f (a.js:3:99999999999)                           | optimized   | Ion                 | f (a.js:3:99999999999) |   |   |
            Interpreter: map (self-hosted:3:9)                    | interpreted | Interpreter         | map     | self-hosted      | 3 | 9
            BaselineInterpreter: f (a.js:3:9)                     | interpreted | BaselineInterpreter | f       | a.js             | 3 | 9
            IonIC: GetProp.NativeSlot : f (a.js:3:9)              | optimized   | IonIC               | f       | a.js             | 3 | 9
            BaselineIC: GetProp.NativeSlot                        | stub        | BaselineIC          | GetProp.NativeSlot |       |   |
            BaselineICFallback: GetProp                           | stub        | BaselineICFallback  | GetProp |                  |   |
            BlinterpOp: Add                                       | builtin     | BaselineInterpreter | Add     |                  |   |
            BaselineInterpreter                                   | builtin     | BaselineInterpreter | BaselineInterpreter |      |   |
            Trampoline: PreBarrier Shape                          | stub        |                     | Trampoline: PreBarrier Shape | | |
            VMWrapper: InvokeFunction                             | stub        |                     | VMWrapper: InvokeFunction |  |  |
            RegExp                                                | regexp      |                     | RegExp  |                  |   |
            RegExpMatcherStub                                     | stub        |                     | RegExpMatcherStub |        |   |
            Wasm: a.wasm: Function add [baseline] (WASM:2)        | wasm        | Baseline            | add     | a.wasm           |   |
            Wasm: a.wasm: Function add [optimized] (WASM:2)       | wasm        | Ion                 | add     | a.wasm           |   |
            WasmTrampoline: a.wasm: Function add fast entry (WASM:2) | stub     |                     | add fast entry | a.wasm    |   |
            Ion::run                                              | unknown     |                     | Ion::run |                 |   |
            """)
    void nameGivesKindTierAndFunction(
            String name, String kind, String tier, String function, String file, Integer line, Integer column) {
        assertThat(CodeName.parse(name))
                .isEqualTo(new CodeName(Kind.ofLabel(kind), tier, new SourceFunction(function, file, line, column)));
    }

    @Test
    void rowsHaveColumnsAndNoShift() throws IOException {
        compileBaseline();

        assertThat(sampled(BASELINE, 0x20, 0x5f, 0x60)).isEqualTo(Map.of(hot(11, 3), 2L, hot(12, 9), 1L));
        JitDumpReader reader = new JitDumpReader(folder.resolve("jit-1.dump"));
        reader.readAvailable();
        assertThat(reader.tally().shiftBytes()).isZero();
    }

    @Test
    void inlinedCodeHasNoLineSinceItsFileIsUnknown() throws IOException {
        compileBaseline();
        compile(ION, "Ion: " + HOT, row(0, 12, 9), row(8, 200, 5), row(16, 12, 4), row(24, 11, 3), row(32, 13, 1));

        assertThat(sampled(ION, 0, 8, 16, 24)).isEqualTo(Map.of(hot(12, 9), 1L, "hot", 2L, hot(11, 3), 1L));
    }

    @Test
    void ionRowsWithNoBaselineTableOfTheirOwnAreMarkedInferred() throws IOException {
        compileBaseline();
        compile(ION, "Ion: other (" + SCRIPT + ":20:15)", row(0, 12, 9), row(8, 21, 1));

        assertThat(sampled(ION, 0)).isEqualTo(Map.of("other " + SCRIPT + ":12:9", 1L));
        assertThat(Result.of(folder).summary().inferred().samples()).isOne();
    }

    @Test
    void instructionOfNoLineAndSlowPathsDoNotTakeANeighboursLine() throws IOException {
        compileBaseline();
        compile(ION, "Ion: " + HOT, row(0, 12, 9), row(8, 0, 0), row(16, 13, 1));

        assertThat(sampled(ION, 7, 8, 0xf0)).isEqualTo(Map.of(hot(12, 9), 1L, "hot", 2L));
    }

    @Test
    void ionCacheLandsOnTheSpotThatItServes() throws IOException {
        compile(ION, "IonIC: GetProp.NativeSlot : " + HOT, row(0, 12, 9));

        assertThat(sampled(ION, 0x80)).isEqualTo(Map.of(hot(12, 9), 1L));
    }

    @Test
    void emptyTableGivesTheFunction() throws IOException {
        compile(ION, "Ion: " + HOT);

        assertThat(sampled(ION, 0)).isEqualTo(Map.of("hot", 1L));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Baseline: f (a.js:1:1)                          | /out/jitdump-ir-7.1.txt           | f
            Baseline: f (a.js:1:1)                          | /out/renamed.txt                  | f
            Ion: f (a.js:1:1)                               | /out/jitdump-ir-7.1.iongraph.json | f
            IonIC: Call : f (a.js:1:1)                      | /out/jitdump-ir-7.1.txt           | f
            BaselineIC: Call                                | /out/jitdump-script-7.1.txt       | Call
            Wasm: a.wasm: Function add [baseline] (WASM:2)  | /out/jitdump-ir-7.1.txt           | add
            NameOfALaterVersion                             | /out/jitdump-ir-7.1.txt           | NameOfALaterVersion
            """)
    void listingIsNeverShownAsLines(String name, String listing, String function) throws IOException {
        compile(ION, name, new Row(0, 1, 0, listing), new Row(8, 2, 0, listing));

        assertThat(sampled(ION, 0, 8)).isEqualTo(Map.of(function, 2L));
    }
}
