package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hotline.app.output.Console;
import dev.hotline.testkit.Live;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AnalyzeTest {
    @TempDir
    Path folder;

    private static long demoSamples() throws IOException {
        return PlainCount.of(Run.DEMO).samples();
    }

    @Test
    void eachFunctionHasTheSamplesThatAPlainScanFindsInItsCode() throws IOException {
        for (Path capture : List.of(Run.DEMO, Run.firstDemo(folder))) {
            Run run = Run.of("analyze", capture, "--format", "tsv", "--by", "stack");

            assertThat(PlainCount.ofStacks(run.rows())).isEqualTo(PlainCount.of(capture));
        }
    }

    @Test
    void tableShowsSharesPlaceFunctionTierAndSourceAndEndsWithTheUnresolved() {
        Run run = Run.of("analyze", Run.DEMO, "--no-symbols").succeeded();
        assertThat(run.out()).containsPattern("% +app\\.js:17:11 +nearestNeighbour +TurboFan +stops\\.sort\\(");
        assertThat(run.out().lines().toList().getLast()).matches(".*% of samples are unresolved: .*% no symbols.*");
        assertThat(run.err()).isEmpty();
    }

    @Test
    void demoNamesItsNativeFramesFromItsOwnFilesAndInfersNothing() throws IOException {
        Run run = Run.of("analyze", CaptureFiles.copy(Run.DEMO, folder), "--format", "tsv", "--by", "stack");

        assertThat(run.err()).isEmpty();
        assertThat(run.rows())
                .allMatch(row -> row.get("inferred").equals("false"))
                .anyMatch(row -> row.get("function").equals("node::Start(int, char**)"))
                .anyMatch(row -> row.get("function").equals("distance")
                        && row.get("inlined").equals("true"))
                .noneMatch(row -> row.get("kind").equals("kernel"));
        // Some stacks break off in libraries that have no frame pointers, and end in an address of no code.
        assertThat(run.rows())
                .filteredOn(
                        row -> row.get("depth").equals("0") || row.get("module").contains("libnode"))
                .allMatch(row -> row.get("reason").isEmpty());
    }

    @Test
    void rowsFitANarrowTerminalAndMarkTheColumn() {
        StringWriter out = new StringWriter();

        Hotline.run(
                List.of("analyze", Run.DEMO.toString(), "--no-symbols"),
                Hotline.commands(),
                new Console(
                        Map.of(),
                        Reader.nullReader(),
                        out,
                        OutputStream.nullOutputStream(),
                        System.err,
                        80,
                        false,
                        true));

        assertThat(out.toString()).contains("| stops.\033[7ms\033[0mort(");
        assertThat(out.toString().replaceAll("\033\\[\\dm", "").lines()).allMatch(line -> line.length() <= 80);
    }

    @Test
    void stackShowsEachFrameWithItsCallLine() {
        assertThat(Run.of("analyze", Run.DEMO, "--by", "stack", "--limit", "1", "--no-symbols")
                        .succeeded()
                        .out())
                .containsPattern("(?s)innermost frame first\n.*app\\.js:\\d+:\\d+ .* plan .*libc\\.so\\.6\\+0x");
    }

    @ParameterizedTest
    @ValueSource(strings = {"line", "function", "file", "stack"})
    void selfAndChargedAddUpInEveryView(String view) throws IOException {
        List<Map<String, String>> rows = Run.of(
                        "analyze", Run.DEMO.resolve("perf.data"), "--format", "tsv", "--by", view)
                .rows();

        assertThat(List.of(Run.sums(rows, "self"), Run.sums(rows, "charged")))
                .containsOnly(Map.of(List.of(), demoSamples()));
        assertThat(rows).allMatch(row -> Long.parseLong(row.get("total")) >= Long.parseLong(row.get("charged")));
    }

    @Test
    void jsonHasTheRowsOfTheTsvWithNullForUnknown() throws IOException {
        JsonNode json = new ObjectMapper()
                .readTree(Run.of("analyze", Run.DEMO, "--format", "json")
                        .succeeded()
                        .out());

        List<Map<String, String>> rows = json.get("rows")
                .valueStream()
                .map(row -> row.propertyStream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey,
                                cell -> cell.getValue().isNull()
                                        ? ""
                                        : cell.getValue().asText())))
                .toList();
        assertThat(rows)
                .isEqualTo(Run.of("analyze", Run.DEMO, "--format", "tsv").rows());
        assertThat(json.get("rows").findValues("line"))
                .anyMatch(line -> line.isNull())
                .allMatch(line -> line.isNull() || line.intValue() > 0);
        assertThat(json.at("/events/0/samples").longValue()).isEqualTo(demoSamples());
    }

    @Test
    void namesStayTextInATerminalAndASpreadsheet() throws IOException {
        Path dump = CaptureFiles.jitDump(CaptureFiles.copy(Run.firstDemo(folder), folder));
        Files.writeString(
                dump,
                Files.readString(dump, StandardCharsets.ISO_8859_1).replace("untangle /", "=a\t\n\033[2J /"),
                StandardCharsets.ISO_8859_1);

        assertThat(Run.of("analyze", folder).succeeded().out())
                .contains("=a\\t\\n\\x1b[2J")
                .doesNotContain("\033");
        assertThat(Run.of("analyze", folder, "--format", "tsv").rows())
                .anyMatch(row -> row.get("function").equals("'=a\\t\\n\\x1b[2J"));
    }

    @Test
    void missingJitdumpNamesTheFileAndTheCure() throws IOException {
        Path dump = CaptureFiles.jitDump(CaptureFiles.copy(Run.firstDemo(folder), folder));
        Files.delete(dump);

        Run run = Run.of("analyze", folder, "--no-symbols").succeeded();

        assertThat(run.err().lines())
                .singleElement()
                .asString()
                .contains(dump + ": the jitdump", "is missing", "beside the perf.data");
        assertThat(run.out()).contains("100.0% of samples are unresolved", "no code at address");
    }

    @ParameterizedTest
    @CsvSource({
        "nothing, no such file or folder",
        "., this folder has no perf.data",
        "notes.txt, this is not a perf.data file"
    })
    void wrongPathFailsInOneLine(String name, String cause) throws IOException {
        Files.writeString(folder.resolve("notes.txt"), "Not a recording.");

        Run run = Run.of("analyze", folder.resolve(name));

        assertThat(run.status()).isOne();
        assertThat(run.err().lines())
                .singleElement()
                .asString()
                .startsWith("error: " + folder.resolve(name))
                .contains(cause, "perf record");
    }

    @Test
    void millionSamplesStreamThroughASmallHeap() throws Exception {
        Path capture = CaptureFiles.multiply(Run.DEMO, folder.resolve("large"), 1000);

        Run run = Child.hotlineWithHeap("96m", folder, "analyze", capture, "--format", "tsv", "--by", "function")
                .finish();

        assertThat(Run.sums(run.rows(), "self")).isEqualTo(Map.of(List.of(), 1000 * demoSamples()));
    }

    /** The README's recipe, with perf's own reading of the recording as the oracle for what is native. */
    @Test
    @Live
    void freshRecordingFindsThePlantedDivisionAndAgreesWithPerfScript() throws Exception {
        assumeTrue(
                works("perf", "record", "-e", "cpu-clock", "--no-buildid-cache", "--", "node", "--version"),
                "perf cannot record node here");
        Files.writeString(folder.resolve("app.js"), """
                function divide(turns, m) {
                  let x = 1;
                  for (let i = 0; i < turns; i++) x = (x + i) % m;
                  return x;
                }
                for (let round = 0; round < 300; round++) divide(500000, 1009 + round);
                """);
        assertThat(works(
                        "perf",
                        "record",
                        "-e",
                        "cpu-clock",
                        "-F",
                        "999",
                        "-k",
                        "mono",
                        "-g",
                        "--no-buildid-cache",
                        "--",
                        "node",
                        "--perf-prof",
                        "--interpreted-frames-native-stack",
                        "app.js"))
                .isTrue();

        List<Map<String, String>> rows =
                Run.of("analyze", folder, "--format", "tsv").rows();

        assertThat(rows.getFirst())
                .containsAllEntriesOf(Map.of(
                        "file", folder.toRealPath().resolve("app.js").toString(), "line", "3", "function", "divide"));
        List<String> modules = new Child(folder, List.of("perf", "script", "-G", "-F", "ip,dso"))
                .finish()
                .succeeded()
                .out()
                .lines()
                .toList();
        assertThat(Run.sums(rows, "self").get(List.of())).isEqualTo(modules.size());
        Run.sums(rows, "self", "module").forEach((module, samples) -> {
            if (module.getFirst().contains(".so"))
                assertThat(modules)
                        .filteredOn(line -> line.contains(module.getFirst()))
                        .hasSize(samples.intValue());
        });
        assertThat(Run.of("analyze", folder).out()).contains("x = (x + i) % m;");
        Files.setLastModifiedTime(
                folder.resolve("app.js"), FileTime.from(Instant.now().plusSeconds(60)));
        assertThat(Run.of("analyze", folder).out())
                .as("a file that was edited since")
                .doesNotContain("x = (x + i) % m;");
    }

    private boolean works(String... command) throws InterruptedException {
        try {
            return new Child(folder, List.of(command)).finish().status() == 0;
        } catch (IOException notInstalled) {
            return false;
        }
    }
}
