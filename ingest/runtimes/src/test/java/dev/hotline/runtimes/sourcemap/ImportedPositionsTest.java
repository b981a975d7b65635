package dev.hotline.runtimes.sourcemap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.files.RecordedFiles;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Other profilers' positions, which mostly have no column. */
class ImportedPositionsTest {
    private static final String CODE = """
            function f(){
              one(); two();
            one();two();
            one();two();
            helper();one();
            helper();
            //# sourceMappingURL=out.js.map
            """;

    /** Each is a generated column, a source, a line, a column and perhaps a name, all from 0. */
    private static final List<List<int[]>> SEGMENTS = List.of(
            List.of(new int[] {0, 0, 9, 0}, new int[] {9, 0, 9, 9, 0}),
            List.of(new int[] {0, 0, 9, 20}, new int[] {2, 0, 19, 0}, new int[] {9, 0, 19, 7}),
            List.of(new int[] {0, 0, 29, 0}, new int[] {6, 0, 30, 4}),
            List.of(new int[] {0, 0, 39, 0}, new int[] {6, 1, 39, 0}),
            List.of(new int[] {9, 0, 49, 0}));

    @TempDir
    Path folder;

    private final List<String> warnings = new ArrayList<>();
    private SourceMaps maps;
    private String script;
    private String source;

    @BeforeEach
    void build() throws IOException {
        script = Files.writeString(folder.resolve("out.js"), CODE).toString();
        source = folder.resolve("a.ts").toString();
        Files.writeString(
                folder.resolve("out.js.map"),
                MapText.plain(List.of("a.ts", "b.ts"), List.of("first"), MapText.mappings(SEGMENTS)));
        maps = new SourceMaps(
                new RecordedFiles(null, folder, Instant.MAX), warning -> warnings.add(warning.toString()));
    }

    private Position at(Integer functionLine, int line, Integer column) {
        return Position.at(new SourceFunction("f", script, functionLine, null), script, line, column);
    }

    @Test
    void lineWhoseCodeCameFromOneLineIsMappedWhateverItsIndentation() {
        assertThat(maps.originalOfImported(at(1, 2, null)))
                .isEqualTo(Position.at(new SourceFunction("f", source, 10, null), source, 20, null));
        assertThat(warnings).isEmpty();
    }

    @Test
    void lineFromSeveralLinesOrSourcesOrPartlyUnmappedKeepsItsPlaceWithOneWarning() {
        for (int line : List.of(3, 4, 5)) {
            assertThat(maps.originalOfImported(at(1, line, null)))
                    .isEqualTo(Position.at(new SourceFunction("f", source, 10, null), script, line, null));
        }
        assertThat(warnings).singleElement().asString().contains(script, "no columns");
    }

    @Test
    void lineThatIsUnmappedOrPastTheEndKeepsItsPlaceInSilence() {
        for (int line : List.of(6, 99))
            assertThat(maps.originalOfImported(at(null, line, null))).isEqualTo(at(null, line, null));
        assertThat(warnings).isEmpty();
    }

    @Test
    void columnDecidesInEveryInlinedFrame() {
        Position mapped = maps.originalOfImported(at(1, 3, 7).withInlinedInto(at(1, 3, 6)));

        assertThat(List.of(mapped, mapped.inlinedInto()).stream()
                        .map(each -> each.file() + ":" + each.line() + ":" + each.column()))
                .containsExactly(source + ":31:5", source + ":30:1");
    }

    @Test
    void functionWithNoLineFollowsItsPositionsToOneSource() {
        assertThat(List.of(2, 3).stream()
                        .map(line ->
                                maps.originalOfImported(at(null, line, null)).function()))
                .containsOnly(new SourceFunction("f", source, null, null));
        assertThat(maps.originalOfImported(at(null, 1, 11)).function())
                .isEqualTo(new SourceFunction("first", source, null, null));
    }
}
