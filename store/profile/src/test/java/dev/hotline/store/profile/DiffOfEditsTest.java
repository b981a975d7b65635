package dev.hotline.store.profile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Counts;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A program is its text, in which a line that ends in {@code @N} has that many samples at its first word. */
final class DiffOfEditsTest {
    private static final String BASE = """
            function parse(text) {
              let sum = scan(text); @3000
              sum += weigh(text, 1); @1000
              return trim(sum); @2000
            }
            function (row) {
              print(row); @4000
            }
            """;

    enum Recorder {
        V8,
        /** Neither columns nor functions' first lines. */
        JFR
    }

    private static EventProfile profileOf(String program, Recorder recorder) {
        Map<Site, Counts> rows = new HashMap<>();
        List<String> lines = program.lines().toList();
        SourceFunction function = null;
        for (int line = 1; line <= lines.size(); line++) {
            String text = lines.get(line - 1);
            Integer column = recorder == Recorder.JFR
                    ? null
                    : text.length() - text.stripLeading().length() + 1;
            if (text.startsWith("function")) {
                String name = text.replaceAll("function |\\(.*", "");
                function = recorder == Recorder.JFR
                        ? new SourceFunction(name.isEmpty() ? "lambda" : name, "a", null, null)
                        : new SourceFunction(name, "a", line, column);
            }
            if (!text.contains("@")) continue;
            long samples = Long.parseLong(text.replaceAll(".*@", ""));
            rows.put(
                    Site.resolved(Position.at(function, "a", line, column), Kind.OPTIMIZED, null, false),
                    Runs.counts(samples, samples));
        }
        return Runs.of("count", rows);
    }

    private static Builds.Texts textOf(String program) {
        return _ -> program.lines().map(line -> line.replaceAll(" @\\d+", "")).toList();
    }

    private static List<String> findings(String now, Recorder recorder, Builds builds) {
        return Diff.between(profileOf(BASE, recorder), profileOf(now, recorder), Grouping.LINE, Count.SELF, builds)
                .stream()
                .filter(change -> !change.isNoise() && change.change() > 0)
                .map(change -> (change.compared() == Diff.Compared.WHOLE_FUNCTION
                                ? change.site().position().function().name()
                                : change.site().position().line() + " was "
                                        + change.base().line())
                        + ", " + change.compared() + ", " + change.baseSamples() + " to " + change.samples())
                .toList();
    }

    private static List<String> byText(String now, Recorder recorder) {
        return findings(now, recorder, new Builds(Builds.Versions.DIFFERENT, textOf(BASE), textOf(now)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"V8", "JFR"})
    void slowerLineIsTheOnlyOneThatGrewBelowNewCommentsAndAGuard(Recorder recorder) {
        String now = BASE.replace("(text) {\n", "(text) {\n  // One.\n  // Two.\n  if (!text) return 0; @5\n")
                .replace("weigh(text, 1); @1000", "weigh(text, 50); @6000");

        assertThat(byText(now, recorder)).containsExactly("6 was 3, EDITED_LINE, 1000 to 6000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"V8", "JFR"})
    void newHotLineIsAFindingOfItsFunction(Recorder recorder) {
        assertThat(byText(BASE.replace("  return", "  audit(); @5000\n  return"), recorder))
                .containsExactly("parse, WHOLE_FUNCTION, 6000 to 11000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"V8", "JFR"})
    void workThatMovesToANewLineIsNoFinding(Recorder recorder) {
        assertThat(byText(
                        BASE.replace(
                                "let sum = scan(text); @3000", "var found = look(); @3000\n  let sum = scan(found);"),
                        recorder))
                .isEmpty();
    }

    @Test
    void renamedFunctionHasNoLineThatGrewFromNothing() {
        assertThat(byText(BASE.replace("parse", "read"), Recorder.V8))
                .containsExactly("read, WHOLE_FUNCTION, 0 to 6000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"V8", "JFR"})
    void versionsWithNoTextsAreComparedByFunction(Recorder recorder) {
        assertThat(findings(
                        BASE.replace("@1000", "@6000"),
                        recorder,
                        new Builds(Builds.Versions.DIFFERENT, textOf(BASE), _ -> null)))
                .containsExactly("parse, WHOLE_FUNCTION, 6000 to 11000");
    }

    @Test
    void oneProgramWithNoVersionAndNoTextKeepsItsLines() {
        assertThat(findings(BASE.replace("@4000", "@9000"), Recorder.V8, Builds.UNKNOWN))
                .containsExactly("7 was 7, AS_ASKED, 4000 to 9000");
    }

    private static List<Diff.Change> changes(String base, String now, Recorder recorder) {
        return Diff.between(
                profileOf(base, recorder),
                profileOf(now, recorder),
                Grouping.LINE,
                Count.SELF,
                new Builds(Builds.Versions.DIFFERENT, textOf(base), textOf(now)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"V8", "JFR"})
    void linesThatChangePlacesAreNoEditsOfEachOther(Recorder recorder) {
        String program = "function f() {\n%s\n  one(); @100\n  two(); @100\n%s\n}";
        String hot = "  load(a); @5000";
        String cold = "  load(b); @100";

        assertThat(changes(program.formatted(hot, cold), program.formatted(cold, hot), recorder))
                .isNotEmpty()
                .allMatch(change -> change.change() == 0);
    }

    /** A function with no samples shows only by the other's start, which JFR does not give. */
    @ParameterizedTest
    @CsvSource({"V8, ' @100'", "JFR, ' @100'", "V8, ''"})
    void similarFunctionsThatChangePlacesKeepTheirOwnLines(Recorder recorder, String coldSamples) {
        String function = "function %1$s(rows) {\n  let sum = 0;\n  for (row of rows)%2$s\n    sum += row;%2$s\n}\n";
        String hot = function.formatted("hot", " @5000");
        String cold = function.formatted("cold", coldSamples);

        assertThat(changes(hot + cold, cold + hot, recorder)).isNotEmpty().allMatch(change -> change.change() == 0);
        assertThat(changes(cold + hot, hot + cold, recorder)).isNotEmpty().allMatch(change -> change.change() == 0);
    }

    @Test
    void lineThatNowOnlyCallsHasThePlaceOfItsSamples() {
        String now = "// A note.\n" + BASE;
        Map<Site, Counts> rows = new HashMap<>();
        for (Row row : profileOf(now, Recorder.V8).lines())
            rows.put(row.site(), row.counts().self() == 4000 ? Counts.ZERO.withTotal(4000, 4000) : row.counts());

        assertThat(Diff.between(
                        profileOf(BASE, Recorder.V8),
                        Runs.of("count", rows),
                        Grouping.LINE,
                        Count.SELF,
                        new Builds(Builds.Versions.DIFFERENT, textOf(BASE), textOf(now))))
                .filteredOn(change -> change.samples().longValue() == 0)
                .extracting(change -> change.site().position().line())
                .containsExactly(7);
    }

    static IntStream seeds() {
        return IntStream.range(0, 100);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void unchangedCodeWithMovedLinesGivesNoFinding(int seed) {
        Random random = new Random(seed);
        List<String> lines = new ArrayList<>(BASE.lines()
                .map(line -> line.startsWith(" ") && random.nextBoolean() ? "\t" + line : line)
                .toList());
        for (int left = random.nextInt(1, 6); left > 0; left--)
            lines.add(
                    random.nextInt(lines.size() + 1),
                    List.of("", "}", "// A note.").get(random.nextInt(3)));
        String now = String.join("\n", lines);

        for (Recorder recorder : Recorder.values())
            assertThat(byText(now, recorder)).as("%s", now).isEmpty();
        assertThat(findings(now, Recorder.JFR, Builds.UNKNOWN)).as("%s", now).isEmpty();
    }
}
