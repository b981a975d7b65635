package dev.hotline.perf;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InferenceTest {
    @TempDir
    Path folder;

    private final JitDumpWriter dump = JitDumpWriter.v8();
    private long address = 0x1000;

    /** Each row is a line and a column, and takes 8 bytes. */
    private void compile(String mark, String function, String file, int... places) {
        address += 0x100;
        dump.rows(
                        address,
                        address,
                        IntStream.range(0, places.length / 2)
                                .mapToObj(row -> new JitDumpWriter.Row(
                                        0x40 + 8 * row, places[2 * row], places[2 * row + 1], file))
                                .toArray(JitDumpWriter.Row[]::new))
                .load(address, address, 64, "JS:" + mark + function + " " + file + ":1:" + function.length());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 | outer /a.js:2:1
            3 | left /b.js:3:1 < outer
            4 | left /b.js:4:1 < outer
            5 | null null:5:1 < outer
            9 | outer /a.js:9:1
            """)
    void ownRowStaysAndAForeignOneGoesToTheFunctionThatAnotherRowProves(int line, String expected) throws IOException {
        compile("^", "outer", "/a.js", 2, 1);
        compile("^", "left", "/b.js", 2, 1, 3, 1, 4, 1);
        compile("^", "rightmost", "/c.js", 4, 1, 5, 1);
        compile("^", "another", "/d.js", 5, 1);
        compile("*", "outer", "/a.js", line, 1, 3, 1);
        dump.writeTo(folder, 7);
        assertThat(Result.of(new PerfDataWriter()
                                .sample(address + 1, 7, address)
                                .writeTo(folder))
                        .stacks())
                .containsOnlyKeys(expected);
    }
}
