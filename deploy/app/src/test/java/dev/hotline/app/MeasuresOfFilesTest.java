package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import dev.hotline.protocol.wire.Pprof;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a file's measure and counts do to the table, the gate and the exports. */
class MeasuresOfFilesTest {
    @TempDir
    Path folder;

    /** The functions {@code a} and {@code b} have these values, in a profile with no duration and no period. */
    private Path pprof(String name, String type, String unit, long a, long b) throws IOException {
        Pprof.Profile.Builder profile = Pprof.Profile.newBuilder();
        Stream.of("", "a", "b", type, unit).forEach(text -> profile.addStrings(ByteString.copyFromUtf8(text)));
        profile.addValueTypesBuilder().setNameString(3).setUnitString(4);
        for (int id = 1; id <= 2; id++) {
            profile.addFunctionsBuilder().setId(id).setNameString(id);
            profile.addLocationsBuilder().setId(id).addLinesBuilder().setFunctionId(id);
            profile.addSamplesBuilder().addLocationIds(id).addValues(id == 1 ? a : b);
        }
        Path file = folder.resolve(name + ".pprof");
        Files.createDirectories(file.getParent());
        return Files.write(file, profile.build().toByteArray());
    }

    private Run gate(String type, String unit) throws IOException {
        return Run.of(
                "diff",
                pprof("before", type, unit, 500_001, 500_003),
                pprof("after", type, unit, 900_001, 100_003),
                "--threshold",
                "2");
    }

    @Test
    void timeWithNoCountsIsGatedByTheThresholdAlone() throws IOException {
        Run diff = gate("cpu", "nanoseconds");

        assertThat(diff.status()).isOne();
        assertThat(diff.out())
                .containsPattern("\\+40.0 +\\? +50.0% +90.0% +\\+400 µs +a")
                .contains("the noise is unknown");
    }

    @Test
    void sumSinceTheStartIsMarkedAndGatesNothing() throws IOException {
        Run diff = gate("alloc_space", "bytes").succeeded();

        assertThat(diff.out()).startsWith("alloc_space since start").contains("+40.0");
        assertThat(diff.err()).contains("gates nothing");
    }

    @Test
    void snapshotsOfAFolderAreAveragedWithTheEmptyOnes() throws IOException {
        pprof("heap/1", "goroutine", "count", 3, 1);
        pprof("heap/2", "goroutine", "count", 4, 0);
        pprof("heap/3", "goroutine", "count", 0, 0);

        assertThat(Run.of("analyze", folder.resolve("heap"), "--format", "folded")
                        .succeeded()
                        .out())
                .isEqualTo("a 2.333333\nb 0.333333\n");
        assertThat(Run.of("analyze", folder.resolve("heap"), "--format", "tsv").rows())
                .map(row -> row.get("function"))
                .containsExactly("a", "b");
        assertExportReadsBackAlike(folder.resolve("heap"));
    }

    @ParameterizedTest
    @CsvSource({
        "cpu,nanoseconds",
        "alloc_space,bytes",
        "inuse_space,bytes",
        "delay,nanoseconds",
        "goroutine,count",
        "samples,count",
        "faults,count"
    })
    void exportKeepsWhatItsEventMeasures(String type, String unit) throws IOException {
        assertExportReadsBackAlike(pprof("in", type, unit, 30, 11));
    }

    @Test
    void exportKeepsFractions() throws IOException {
        assertExportReadsBackAlike(Files.writeString(folder.resolve("in.folded"), "main;a 0.4\nmain;b 2.25\n"));
    }

    private void assertExportReadsBackAlike(Path capture) throws IOException {
        Path exported = folder.resolve("exported");
        Run.into(exported, "analyze", capture, "--format", "pprof");

        assertThat(meaningOf(exported)).isEqualTo(meaningOf(capture));
    }

    private static List<Object> meaningOf(Path capture) throws IOException {
        JsonNode result = new ObjectMapper()
                .readTree(Run.of("analyze", capture, "--format", "json")
                        .succeeded()
                        .out());
        return Stream.concat(
                        result.get("events")
                                .valueStream()
                                .flatMap(event -> Stream.of("event", "unit", "measure", "counted")
                                        .map(event::get)),
                        result.get("rows")
                                .valueStream()
                                .flatMap(row ->
                                        Stream.of("function", "self_weight").map(row::get)))
                .<Object>map(JsonNode::asText)
                .toList();
    }
}
