package dev.hotline.bench;

import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.perf.capture.Capture;
import dev.hotline.perf.records.PerfData;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.runtimes.JitOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** From a recording to a printed answer, as whole commands, which take turns with their baselines. */
final class AnalyzeFigures {

    private AnalyzeFigures() {}

    static void print() throws IOException, InterruptedException {
        // perf inject leaves a library beside the jitdump for each load.
        compare(
                Machine.WORKLOADS.resolve("typescript"),
                3,
                "perf inject and perf report",
                "target 6",
                "perf --buildid-dir \"$SCRATCH\" inject --jit -i perf.data -o \"$SCRATCH/injected\";"
                        + " perf --buildid-dir \"$SCRATCH\" report -i \"$SCRATCH/injected\" --children --sort symbol -g none --stdio");
        Path cpython = Machine.WORKLOADS.resolve("cpython");
        ProcessChange.Mapping python = new PerfData(cpython.resolve("perf.data"), _ -> {})
                .changes().stream()
                        .flatMap(change ->
                                change instanceof ProcessChange.Mapping mapping ? Stream.of(mapping) : Stream.empty())
                        .filter(mapping ->
                                String.valueOf(mapping.module().path()).contains("/bin/python"))
                        .findFirst()
                        .orElseThrow();
        compare(
                cpython,
                3,
                "perf script into llvm-symbolizer",
                "target 1",
                "perf script -i perf.data -G -F ip,dso | awk '/bin.python/ && !seen[$1]++ { print \"0x\" $1 }' | llvm-symbolizer --adjust-vma=%d -e '%s'"
                        .formatted(
                                python.address() - python.moduleOffset(),
                                python.module().path()));
        Path stackCopies = Machine.WORKLOADS.resolve("stack-copies");
        compare(
                stackCopies,
                3,
                "perf report",
                "target 5",
                "perf report -i perf.data --children --sort symbol -g none --no-inline --stdio");
        printUnwinding(stackCopies);
        compare(
                Machine.HOME.resolve("deploy/examples/routes"),
                20,
                "java -version",
                "target 0.05",
                "\"$JAVA_HOME/bin/java\" -version 2>&1");
    }

    /** The last of three passes. It includes reading the file, and keeping the result. */
    private static void printUnwinding(Path folder) throws IOException {
        SymbolSettings settings = SymbolSettings.of(List.of(), Machine.WORKLOADS.resolve("cache"), Map.of());
        double micros = 0;
        for (int pass = 0; pass < 3; pass++) {
            Capture capture = new Capture(folder, JitOptions.DEFAULT, _ -> {});
            long startNanos = System.nanoTime();
            capture.unwind(settings, _ -> {});
            micros = (double) (System.nanoTime() - startNanos) / 1e3 / (double) capture.sampleCount();
        }
        Benchmarks.print("A warm sample takes %.1f µs to parse and unwind (target 10)", micros);
    }

    private static void compare(Path capture, int runs, String baseline, String target, String script)
            throws IOException, InterruptedException {
        long sampleCount = new PerfData(capture.resolve("perf.data"), _ -> {}).sampleCount();
        String analyze = "'" + Path.of(Machine.launcher()).toAbsolutePath() + "' analyze . 2>&1";
        time(capture, String.format(Locale.ROOT, "%s | grep ' %,d samples of '", analyze, sampleCount));
        time(capture, script);
        List<Timed> ours = new ArrayList<>();
        List<Timed> theirs = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            ours.add(time(capture, analyze));
            theirs.add(time(capture, script));
        }
        Timed own = meanOf(ours);
        Timed other = meanOf(theirs);
        Benchmarks.print(
                "Analyze, %,d samples of %s: %.2f s of CPU, and %.2f s in all",
                sampleCount, capture.getFileName(), own.cpuSeconds(), own.wallSeconds());
        Benchmarks.compare(baseline, "ms of CPU", 1e3 * other.cpuSeconds(), 1e3 * own.cpuSeconds(), target);
        Benchmarks.compare("the same", "ms in all", 1e3 * other.wallSeconds(), 1e3 * own.wallSeconds(), "no target");
    }

    private static Timed meanOf(List<Timed> runs) {
        return new Timed(
                runs.stream().mapToDouble(Timed::wallSeconds).average().orElseThrow(),
                runs.stream().mapToDouble(Timed::cpuSeconds).average().orElseThrow());
    }

    private static Timed time(Path capture, String script) throws IOException, InterruptedException {
        Timed timed = Timed.of(capture, script);
        Machine.run("find", capture.toString(), "-name", "jitted-*.so", "-delete");
        return timed;
    }
}
