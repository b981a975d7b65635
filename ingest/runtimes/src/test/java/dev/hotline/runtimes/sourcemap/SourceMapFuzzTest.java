package dev.hotline.runtimes.sourcemap;

import static dev.hotline.testkit.Fuzzing.check;
import static dev.hotline.testkit.Fuzzing.texts;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.hotline.files.RecordedFiles;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SourceMapFuzzTest {
    private static final String SCRIPT = "function f(a){return a}\nconst g=async()=>f(1);\n";
    private static final String MAP = """
            {"version":3,"sourceRoot":"src","sources":["a.ts",null],"names":["first"],"mappings":"AAAA,SAASA,EAAE;ACCA,M"}""";

    @TempDir
    Path folder;

    /** A script, and after a bar its map. */
    static Stream<byte[]> sourceMap() {
        return texts(
                SCRIPT + "//# sourceMappingURL=a.js.map?v=1\n|" + MAP,
                SCRIPT + "/*# sourceMappingURL=data:application/json," + MAP + " */|",
                SCRIPT + "//# sourceMappingURL=data:;base64,eyJzb3VyY2VzIjpbImEiXSwibWFwcGluZ3MiOiJBQUFBIn0=|",
                SCRIPT + "|)]}'\n{\"sections\":[{\"offset\":{\"line\":0,\"column\":1},\"map\":" + MAP + "}]}");
    }

    private RecordedFiles filesOf(byte[] input) throws IOException {
        String[] parts = new String(input, ISO_8859_1).split("\\|", 2);
        Path script = Files.writeString(folder.resolve("a.js"), parts[0], ISO_8859_1);
        Path map = Files.writeString(folder.resolve("a.js.map"), parts[parts.length - 1], ISO_8859_1);
        // Any path in the input leads to one of the two.
        return RecordedFiles.ofProcess(path -> path.endsWith("a.js") ? script : map, Instant.MAX);
    }

    @ParameterizedTest
    @MethodSource("sourceMap")
    void seedLeadsToItsSource(byte[] seed) throws IOException {
        List<Object> warnings = new ArrayList<>();
        SourceMaps maps = new SourceMaps(filesOf(seed), warnings::add);

        Position original = maps.original(Position.at(new SourceFunction("f", "/a.js", 1, 2), "/a.js", 1, 2));

        assertThat(original.file()).matches(".*a(\\.ts)?");
        assertThat(original.line()).isOne();
        assertThat(warnings).isEmpty();
    }

    @MethodSource
    @FuzzTest
    void sourceMap(byte[] input) throws Throwable {
        RecordedFiles files = filesOf(input);
        check(() -> {
            SourceMaps maps = new SourceMaps(files, _ -> {});
            for (int line = 1; line <= 3; line++) {
                for (int column : new int[] {1, 2, 9, 11, 14, Integer.MAX_VALUE}) {
                    SourceFunction function = new SourceFunction(line == 1 ? "f" : "get g", "/a.js", line, column);
                    maps.original(Position.at(function, "/a.js", line, column));
                }
            }
        });
    }
}
