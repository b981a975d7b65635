package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Native programs that a real perf has recorded. */
@Live
class NativeProfileTest {
    private static final String GCC =
            "gcc -O2 -g -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -fno-shrink-wrap ";

    private Workshop shop;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        shop = Workshop.in(folder.resolve("work"));
    }

    private Run analyze(Path capture, Object... flags) {
        return Run.with(
                        Map.of("HOME", shop.folder().toString()),
                        Stream.concat(Stream.of("analyze", capture), Stream.of(flags))
                                .toArray())
                .succeeded();
    }

    private static String hottest(Run tsv) {
        Map<String, String> row = tsv.rows().getFirst();
        return row.get("reason").isEmpty()
                ? row.get("function") + " " + Path.of(row.get("file")).getFileName() + ":" + row.get("line")
                : row.get("reason");
    }

    private String hottestIn(Path capture, Object... flags) {
        return hottest(analyze(
                capture,
                Stream.concat(Stream.of("--format", "tsv"), Stream.of(flags)).toArray()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-pie",
                "-no-pie",
                "-static",
                "-pie -fuse-ld=lld",
                "-no-pie -fuse-ld=lld",
                "-pie -Wl,-z,noseparate-code",
                "-pie -fuse-ld=lld -Wl,-z,max-page-size=65536",
                "-pie -fuse-ld=lld -Wl,--section-start=.text=0x123450"
            })
    void hotLineShowsInEveryLayout(String linking) throws Exception {
        shop.run(GCC + linking + " hot.c -o hot && " + Workshop.PERF + "-N ./hot 1000");
        assertThat(hottestIn(shop.folder())).isEqualTo("mix hot.c:5");
    }

    @Test
    void stackHasTheInlinedCallsAndEachFunctionItsFirstLine() throws Exception {
        shop.run(GCC + "hot.c -o hot && " + Workshop.PERF + "-N ./hot 1000");
        assertThat(analyze(shop.folder(), "--by", "stack", "--format", "tsv")
                        .rows()
                        .subList(0, 3))
                .map(row -> String.join(
                        " ",
                        row.get("function"),
                        row.get("line"),
                        row.get("function_line"),
                        row.get("inlined"),
                        row.get("kind")))
                .containsExactly("mix 5 4 true native", "stir 10 9 true native", "hidden 14 13 false native");
        assertThat(analyze(shop.folder()).out())
                .containsPattern("hot.c:5:\\d+ +mix +native +do state = ")
                .doesNotContain("frame pointers");
    }

    @Test
    void programWithoutFramePointersGetsTheShareAndTheCure() throws Exception {
        shop.run("gcc -O2 -g -fomit-frame-pointer hot.c -o hot && " + Workshop.PERF + "-N ./hot 2000");
        assertThat(analyze(shop.folder()).out())
                .containsPattern(
                        "(100|[89]\\d)\\.\\d% of samples have a stack that is cut or broken.*-fno-omit-frame-pointer");
    }

    @Test
    void strippedProgramIsNamedInTheSummaryAndItsDebugFileCuresIt() throws Exception {
        shop.run(GCC
                + "-fuse-ld=lld hot.c -o hot && mkdir -p ../debug && objcopy --only-keep-debug hot ../debug/d && strip hot && "
                + Workshop.PERF + "-N ./hot 1000");
        assertThat(analyze(shop.folder()).out()).contains("hot+0x", "Symbols are missing (hot ", "--symbols DIR");
        assertThat(hottestIn(shop.folder(), "--symbols", shop.file("../debug"))).isEqualTo("mix hot.c:5");
        shop.run("rm hot");
        assertThat(hottestIn(shop.folder(), "--symbols", shop.file("../debug"))).isEqualTo("mix hot.c:5");
        assertThat(hottestIn(shop.folder(), "--symbols", shop.file("../debug"), "--no-symbols"))
                .isEqualTo("no symbols");
    }

    @Test
    void rebuiltProgramIsNeverUsedAndPerfsCopyIs() throws Exception {
        shop.run(GCC + "hot.c -o hot && HOME=$PWD " + Workshop.PERF + "./hot 1000 && rm hot && sed -i 1d hot.c && "
                + GCC + "hot.c -o hot");
        Run withCopy = analyze(shop.folder(), "--format", "tsv");
        assertThat(hottest(withCopy)).isEqualTo("mix hot.c:5");
        shop.run("rm -r .debug");
        Run without = analyze(shop.folder(), "--format", "tsv");
        assertThat(hottest(without)).isEqualTo("no symbols");
        assertThat(List.of(withCopy.err(), without.err()))
                .allMatch(err -> err.matches(
                        "(?s).*/hot: its build id is \\w+ and the recording's is \\w+, so it is not used.*"));
    }

    @Test
    void movedCaptureFindsItsProgramBesideIt() throws Exception {
        shop.run(GCC + "hot.c -o hot && " + Workshop.PERF
                + "-N ./hot 1000 && mkdir moved && mv perf.data moved && mv hot moved/renamed");
        assertThat(hottestIn(shop.file("moved"))).isEqualTo("mix hot.c:5");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-B none", "-buildid=redacted"})
    void goProgramWithNoIdOfItsOwnNeverGetsAnothersLines(String flags) throws Exception {
        String build = "go build -ldflags='-s " + flags + "' -o hot main.go";
        shop.run(build + " && HOME=$PWD " + Workshop.PERF + "./hot 1000");
        assertThat(hottestIn(shop.folder())).matches("main.mix\\[.*] main.go:12");

        shop.run("mkdir ../kept && cp hot ../kept && rm hot && sed -i 1d main.go && " + build);
        Run rebuilt = analyze(shop.folder(), "--format", "tsv");
        assertThat(hottest(rebuilt)).isEqualTo("no symbols");
        assertThat(rebuilt.err()).contains("hot: it is not used, since it may not be the file that ran");

        Run given = analyze(shop.folder(), "--format", "tsv", "--symbols", shop.file("../kept"));
        assertThat(hottest(given)).endsWith("main.go:12");
        assertThat(given.err()).contains("by its name alone");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-N"})
    void vdsoHasItsNamesFromPerfsCopyOrFromTheSameKernel(String noCache) throws Exception {
        Files.writeString(
                shop.file("clock.c"),
                "#include <time.h>\nint main() { for (int i = 0; i < 100000000; i++) time(0); }\n");
        shop.run("gcc clock.c -o clock && HOME=$PWD " + Workshop.PERF + noCache + " ./clock");
        assertThat(analyze(shop.folder(), "--format", "tsv").rows())
                .anyMatch(row -> row.get("module").equals("[vdso]")
                        && row.get("function").endsWith("time"));
    }

    @Test
    void inlinedLambdasAreFunctionsOfTheirOwn() throws Exception {
        Files.writeString(shop.file("lambdas.cpp"), """
        volatile long sink = 3;
        template <class F> void repeat(F body) { for (int i = 1; i < 50000000; i++) body(i); }
        int main() {
          repeat([](int i) { sink = sink * i % 1000000007; });
          repeat([](int i) { sink = sink * i % 998244353; });
        }
        """);
        shop.run("g++ -O2 -g lambdas.cpp -o lambdas && " + Workshop.PERF + "-N ./lambdas");
        assertThat(analyze(shop.folder(), "--by", "function", "--format", "tsv").rows())
                .filteredOn(row -> row.get("function").equals("operator()"))
                .map(row -> row.get("line"))
                .containsExactlyInAnyOrder("4", "5");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mv next hot", "cp next hot", "mv next hot; ./hot 1"})
    void programThatIsReplacedDuringTheRecordingNeverGetsTheLaterOnesLines(String replacement) throws Exception {
        shop.run(GCC + "hot.c -o hot && sed -i 1d hot.c && " + GCC + "hot.c -o next && HOME=$PWD " + Workshop.PERF
                + "sh -c './hot 1000; " + replacement + "'");
        Run run = analyze(shop.folder(), "--format", "tsv");
        assertThat(run.rows().getFirst()).containsEntry("reason", "no symbols").containsEntry("build_id", "");
        assertThat(run.err()).contains("hot: it is not used");
    }

    @Test
    void programThatIsOverwrittenLongAfterTheLastSampleNeverGetsTheLaterOnesLines() throws Exception {
        // The shell and its helpers run for far less than this period's 50 ms.
        shop.run(GCC + "hot.c -o hot && sed -i 1d hot.c && " + GCC + "hot.c -o next && HOME=$PWD "
                + "perf record -e cpu-clock -c 50000000 -k mono sh -c './hot 2000; sleep 0.5; cp next hot'");
        assertThat(hottestIn(shop.folder())).isEqualTo("no symbols");
    }

    @Test
    void programThatIsBuiltAndRunWithinTheRecordingHasItsLines() throws Exception {
        shop.run(Workshop.PERF + "-N sh -c '" + GCC + "hot.c -o hot && ./hot 2000'");
        assertThat(hottestIn(shop.folder())).isEqualTo("mix hot.c:5");
    }

    @Test
    void copiedRecordingWithNoClockCannotVouchForAFileWithNoId() throws Exception {
        shop.run(GCC + "-Wl,--build-id=none hot.c -o hot && " + Workshop.PERF.replace("-k mono", "")
                + "-N ./hot 1000 && mkdir copy && cp perf.data copy");
        assertThat(analyze(shop.folder()).err()).doesNotContain("/hot:");
        assertThat(analyze(shop.file("copy")).err()).contains("/hot by its name alone");
    }

    @Test
    void sourceThatWasEditedAfterTheBuildIsNotShown() throws Exception {
        shop.run(GCC + "hot.c -o hot && sleep 0.1 && sed -i 1d hot.c && " + Workshop.PERF + "-N ./hot 500");
        assertThat(analyze(shop.folder()).out()).contains("hot.c:5:").doesNotContain("do state =", "return state;");
    }

    @Test
    void recordingCreditsNoTwinAlone() throws Exception {
        Files.copy(shop.file("twins.c"), shop.file("twins.cc"));
        shop.run(
                "clang++ -g -O1 -fno-omit-frame-pointer -ffunction-sections -fuse-ld=lld -Wl,--icf=all -DLINKAGE= twins.cc -o built && "
                        + Workshop.PERF + "-N ./built");

        assertThat(Run.of("analyze", shop.folder(), "--format", "tsv").rows().getFirst())
                .containsAllEntriesOf(
                        Map.of("function", "shared by busy(long) and idle(long)", "file", "", "line", ""));
    }
}
