package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Real recordings, against answers that a separate program computed. */
class SharedCapturesTest {
    private static final Pattern V8_FUNCTION =
            Pattern.compile("(?:JS|Eval|Script):o?[~^+*]'?((?:[gs]et )?\\S*) (.*):(\\d+):(\\d+)");

    /** Its answers are from the kernel's chains alone, so unwinding its copies adds to their totals. */
    private static final String UNWOUND = "format-dwarf";

    /** By capture and view, since several tests read the same rows. */
    private static final Map<List<String>, Run> RUNS = new HashMap<>();

    @AfterAll
    static void forgetRuns() {
        RUNS.clear();
    }

    static Stream<String> cases() {
        return Stream.of(
                "cpython",
                "cpython-latest",
                "format-dwarf",
                "format-killed",
                "format-no-callchain",
                "format-pipe",
                "format-two-events",
                "format-zstd",
                "hotspot-perfmap",
                "node-basic",
                "node-churn",
                "node-inlining",
                "node-latest",
                "node-latest-real",
                "node-perfmap",
                "node-processes",
                "node-real");
    }

    @TempDir
    static Path copies;

    private static Path withoutLog(String name) {
        if (!name.equals("node-inlining")) return Run.sharedCapture(name);
        try {
            Path copy = CaptureFiles.copy(Run.sharedCapture(name), copies);
            Files.delete(copy.resolve("isolate-0x1e1b0310-14897-v8.log"));
            return copy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Map<String, String>> analyze(String name, String view) {
        return RUNS.computeIfAbsent(
                        List.of(name, view),
                        _ -> Run.of("analyze", withoutLog(name), "--format", "tsv", "--by", view, "--no-infer"))
                .rows();
    }

    private static List<Map<String, String>> expected(String name, String file) throws IOException {
        return Run.rowsOf(Files.readString(Run.sharedCapture(name).resolve(file)));
    }

    private static List<Map<String, String>> withLine(List<Map<String, String>> rows) {
        return rows.stream()
                .filter(row -> isJit(row) && !row.get("line").isEmpty())
                .toList();
    }

    /** The answers leave out native code, whose symbols depend on the machine. */
    private static boolean isJit(Map<String, String> row) {
        return row.get("reason").isEmpty() && row.get("module").isEmpty();
    }

    private static long sum(List<Map<String, String>> rows, String column) {
        return Run.sums(rows, column).getOrDefault(List.of(), 0L);
    }

    @ParameterizedTest
    @MethodSource("cases")
    void linesHaveTheirSelfCountsAndAllAddUp(String name) throws IOException {
        List<Map<String, String>> rows = analyze(name, "line");

        String[] keys = {"file", "line", "column", "function"};
        assertThat(Run.sums(withLine(rows), "self", keys))
                .isEqualTo(Run.sums(expected(name, "expected.tsv"), "self", keys));
        assertThat(Files.readAllLines(Run.sharedCapture(name).resolve("totals.txt")).stream()
                        .map(line -> line.replace('\t', ' ')))
                .contains(
                        "samples_read " + sum(rows, "self"),
                        "samples_read " + sum(rows, "charged"),
                        "elsewhere "
                                + sum(rows.stream().filter(row -> !isJit(row)).toList(), "self"));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void stacksGiveTheTotals(String name) throws IOException {
        List<Map<String, String>> frames = analyze(name, "stack");

        Set<List<String>> seen = new HashSet<>();
        List<Map<String, String>> oncePerStack = withLine(frames).stream()
                .filter(row -> seen.add(List.of(row.get("stack"), row.get("file"), row.get("line"), row.get("column"))))
                .toList();
        String[] keys = {"file", "line", "column"};
        Map<List<String>, Long> totals = Run.sums(oncePerStack, "total", keys);
        Map<List<String>, Long> expected = Run.sums(expected(name, "expected-total.tsv"), "total", keys);
        if (name.equals(UNWOUND)) {
            expected.forEach(
                    (position, total) -> assertThat(totals.get(position)).isGreaterThanOrEqualTo(total));
            // This line's page faults have only the kernel's frames in their chains.
            assertThat(totals.get(List.of("/srv/app/format-dwarf/app.js", "14", "14")))
                    .isGreaterThan(70);
        } else {
            assertThat(totals).isEqualTo(expected);
        }
        assertThat(Run.sums(frames, "charged", keys)).isEqualTo(Run.sums(analyze(name, "line"), "charged", keys));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void functionsHaveTheSelfCountsOfTheirSymbolsAndTheTotalOfASingleOne(String name) throws IOException {
        List<Map<String, String>> rows = analyze(name, "function").stream()
                .filter(SharedCapturesTest::isJit)
                .toList();

        Map<List<String>, List<Map<String, String>>> symbols = expected(name, "expected-functions.tsv").stream()
                .collect(Collectors.groupingBy(row -> functionOf(row.get("symbol"))));
        String[] keys = {"function", "file", "line", "column"};
        Map<List<String>, Long> self = Run.sums(rows, "self", keys);
        Map<List<String>, Long> total = Run.sums(rows, "total", keys);
        if (name.equals(UNWOUND)) total.keySet().removeIf(caller -> self.getOrDefault(caller, 0L) == 0);
        assertThat(total.keySet()).isEqualTo(symbols.keySet());
        symbols.forEach((function, its) -> {
            assertThat(self.getOrDefault(function, 0L)).as("%s", function).isEqualTo(sum(its, "self"));
            if (its.size() == 1 && !name.equals("format-two-events") && !name.equals(UNWOUND))
                assertThat(total.get(function)).as("%s", function).isEqualTo(sum(its, "total"));
        });
    }

    private static List<String> functionOf(String symbol) {
        Matcher v8 = V8_FUNCTION.matcher(symbol);
        if (v8.matches()) return List.of(v8.group(1), v8.group(2), v8.group(3), v8.group(4));
        if (symbol.startsWith("py::")) return List.of(symbol.split(":", -1)[2], symbol.split(":", -1)[3], "", "");
        return List.of(symbol.replaceFirst("^(Builtin:|BytecodeHandler:|RegExp:|RegExp\\.. )", ""), "", "", "");
    }

    @Test
    void twoEventsAreKeptApart() throws IOException {
        String[] keys = {"event", "file", "line", "column", "function"};

        assertThat(Run.sums(withLine(analyze("format-two-events", "line")), "self", keys))
                .isEqualTo(Run.sums(expected("format-two-events", "expected-by-event.tsv"), "self", keys));
    }

    @Test
    void recordingWithoutMonoFailsAndNamesTheFlag() {
        Run run = Run.of("analyze", Run.sharedCapture("format-no-mono"));

        assertThat(run).extracting(Run::status, Run::out).containsExactly(1, "");
        assertThat(run.err()).contains("-k mono");
    }

    @ParameterizedTest
    @CsvSource({"format-killed, 52 bytes into a record", "format-dwarf, cut or broken", "node-perfmap, uncertain names"
    })
    void doubtfulCaptureSaysWhy(String name, String message) {
        Run run = Run.of("analyze", Run.sharedCapture(name)).succeeded();

        assertThat(run.out() + run.err()).contains(message);
    }

    @Test
    void logGivesTheTruePositionsAndTheWholeChainsAndInferenceThePositions() throws IOException {
        String[] keys = {"file", "line", "column", "function"};
        for (Path capture : List.of(Run.sharedCapture("node-inlining"), withoutLog("node-inlining"))) {
            assertThat(Run.sums(
                            withLine(Run.of("analyze", capture, "--format", "tsv")
                                    .rows()),
                            "self",
                            keys))
                    .isEqualTo(Run.sums(expected("node-inlining", "expected-inlined.tsv"), "self", keys));
        }
        List<Map<String, String>> frames = Run.of(
                        "analyze", Run.sharedCapture("node-inlining"), "--format", "tsv", "--by", "stack")
                .rows();
        Map<List<String>, Long> chains = new HashMap<>();
        for (int leaf = 0; leaf < frames.size(); leaf++) {
            if (!frames.get(leaf).get("depth").equals("0")
                    || withLine(frames.subList(leaf, leaf + 1)).isEmpty()) continue;
            StringJoiner chain = new StringJoiner(" <- ");
            for (int at = leaf; at == leaf || frames.get(at - 1).get("inlined").equals("true"); at++) {
                chain.add("%4$s %1$s:%2$s:%3$s"
                        .formatted(Stream.of(keys).map(frames.get(at)::get).toArray()));
            }
            chains.merge(
                    List.of(chain.toString()), Long.valueOf(frames.get(leaf).get("self")), Long::sum);
        }
        assertThat(chains).isEqualTo(Run.sums(expected("node-inlining", "expected-chains.tsv"), "self", "chain"));
    }

    @Test
    void inferredRowsAreMarkedInEveryOutput() {
        Path capture = withoutLog("node-inlining");
        assertThat(Run.of("analyze", capture).out())
                .containsPattern("café.js:5:36 +inner \\(inferred\\)")
                .contains("function and file are inferred");
        for (String view : List.of("line", "function", "file", "stack")) {
            assertThat(Run.of("analyze", capture, "--format", "tsv", "--by", view)
                            .rows()
                            .getFirst())
                    .containsEntry("inferred", "true");
        }
    }

    @Test
    void filtersSplitTheSamplesAndOneThatMatchesNothingSaysWhatWould() {
        Path capture = Run.sharedCapture("node-processes");
        Function<String, Long> count = flags -> sum(
                Run.of(Stream.concat(Stream.of("analyze", capture, "--format", "tsv"), Stream.of(flags.split(" ")))
                                .toArray())
                        .rows(),
                "self");
        assertThat(List.of(count.apply("--to 700ms"), count.apply("--from 0.7s"), count.apply("--thread main")))
                .allMatch(part -> part > 0 && part < 2590);
        assertThat(count.apply("--to 700ms") + count.apply("--from 0.7s")).isEqualTo(2590);
        String choices = Run.of("analyze", capture, "--process", "ruby").err();
        assertThat(Pattern.compile("(\\d+) [a-z-]+[,.]")
                        .matcher(choices.substring(choices.indexOf("processes:")))
                        .results()
                        .map(pid -> pid.group(1))
                        .distinct()
                        .mapToLong(pid -> count.apply("--pid " + pid))
                        .sum())
                .isEqualTo(2590);
    }

    @Test
    void tableOpensWithWhereTheTimeGoes() {
        assertThat(Run.of("analyze", Run.sharedCapture("node-basic"), "--no-symbols")
                        .out()
                        .lines()
                        .skip(1)
                        .findFirst()
                        .orElseThrow())
                .matches("program 9\\d.\\d%, kernel \\S+, unknown \\S+");
    }
}
