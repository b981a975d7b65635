package dev.hotline.perf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.perf.JitDumpWriter.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Source maps, as each of a runtime's files reaches them. */
class MappedCaptureTest {
    private static final long T = 1_000_000_000_000L;
    private static final long CODE = 0x5000;

    @TempDir
    Path folder;

    private String script;

    @BeforeEach
    void build() throws IOException {
        script = Files.writeString(folder.resolve("out.js"), "function f(){return 1}")
                .toString();
        // From 0: column 9 is 4:2 and named, column 13 is 7:3, and column 20 is unmapped.
        Files.writeString(folder.resolve("out.js.map"), """
                {"version":3,"sources":["webpack://app/a.ts"],"names":["first"],"mappings":"SAIEA,IAGC,O"}""");
    }

    private Map<String, Long> stacksAt(int... offsets) throws IOException {
        PerfDataWriter perf = new PerfDataWriter();
        for (int offset : offsets) perf.sample(T + 100, 1, CODE + offset);
        Result result = Result.of(perf.writeTo(folder));
        assertThat(result.warnings()).isEmpty();
        return result.stacks();
    }

    @Test
    void jitdumpRowsAreMappedAndAnUnmappedOneStaysInTheBundle() throws IOException {
        JitDumpWriter.v8()
                .rows(T, CODE, new Row(0x40, 1, 14, script), new Row(0x50, 1, 21, script))
                .load(T, CODE, 0x100, "JS:*f " + script + ":1:11")
                .writeTo(folder, 1);

        assertThat(stacksAt(0, 0x10))
                .isEqualTo(Map.of("first webpack://app/a.ts:8:4", 1L, "first " + script + ":1:21", 1L));
    }

    @Test
    void codeWithNoRowsGetsItsOriginalFunction() throws IOException {
        JitDumpWriter.v8().load(T, CODE, 0x100, "JS:~f " + script + ":1:11").writeTo(folder, 1);

        assertThat(stacksAt(0)).isEqualTo(Map.of("first", 1L));
    }

    @Test
    void perfMapNameGetsItsOriginalFunction() throws IOException {
        Files.writeString(folder.resolve("perf-1.map"), "5000 100 JS:*f " + script + ":1:11\n");

        assertThat(stacksAt(0)).isEqualTo(Map.of("first", 1L));
    }
}
