package dev.hotline.perf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.runtimes.perfmap.PerfMapReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PerfMapTest {
    @TempDir
    Path folder;

    private Result sampled(String map, long... addresses) throws IOException {
        Files.writeString(folder.resolve("perf-1.map"), map);
        PerfDataWriter perf = new PerfDataWriter(false).comm(2, 1, true);
        for (long address : addresses) perf.sample(5, 1, address);
        return Result.of(perf.writeTo(folder));
    }

    @Test
    void laterLineWinsWhereItOverlapsAndTheNamesAreUncertain() throws IOException {
        Result result = sampled("100 30 old\n110 10 new\n", 0x10f, 0x110, 0x11f, 0x120, 0x130);

        assertThat(result.stacks()).isEqualTo(Map.of("old", 2L, "new", 2L, "?", 1L));
        assertThat(result.summary().uncertain().samples()).isEqualTo(4);
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void everyAddressGetsTheLastLineThatCoversIt(long seed) throws IOException {
        Random random = new Random(seed);
        String[] names = new String[500];
        Arrays.fill(names, "?");
        StringBuilder map = new StringBuilder();
        for (int line = 0; line < 60; line++) {
            int start = random.nextInt(450);
            int sizeBytes = random.nextInt(50);
            map.append("%x %x f%d\n".formatted(start, sizeBytes, line));
            Arrays.fill(names, start, start + sizeBytes, "f" + line);
        }

        assertThat(sampled(map.toString(), LongStream.range(0, 500).toArray()).stacks())
                .isEqualTo(Arrays.stream(names).collect(Collectors.groupingBy(name -> name, Collectors.counting())));
    }

    @Test
    void jitdumpIsPreferred() throws IOException {
        Files.writeString(folder.resolve("perf-1.map"), "100 10 fromMap\n");
        JitDumpWriter.plain().load(1, 0x100, 16, "fromDump").writeTo(folder, 1);

        assertThat(Result.of(new PerfDataWriter().sample(5, 1, 0x100).writeTo(folder))
                        .stacks())
                .isEqualTo(Map.of("fromDump", 1L));
    }

    @Test
    void numbersMayHaveAPrefixNamesMayHaveSpacesAndRefusedLinesAreCounted() throws IOException {
        Result result = sampled(
                "\uFEFF0x0100 0x10 int A.b(int, int)\r\n\r\nnot a line\n200 10\n300\t10\tgröße\n", 0x100, 0x300);

        assertThat(result.stacks()).isEqualTo(Map.of("int A.b(int, int)", 1L, "größe", 1L));
        assertThat(result.warnings())
                .singleElement()
                .asString()
                .contains("perf-1.map, line 3", "Lines refused: 2 of 5");
    }

    @Test
    void lastLineWithNoNewlineIsHeldBackUntilItHasOne() throws IOException {
        Path file = Files.writeString(folder.resolve("map"), "100 10 first\n200 10 sec");
        PerfMapReader map = new PerfMapReader(file);

        map.readAvailable();
        assertThat(map.ranges()).extracting(PerfMapReader.Range::address).containsExactly(0x100L);
        assertThat(map.warnings()).singleElement().asString().contains("line 2", "no newline");

        Files.writeString(file, "ond\n", StandardOpenOption.APPEND);
        assertThat(map.readAvailable()).isFalse();
        assertThat(map.ranges()).extracting(PerfMapReader.Range::address).containsExactly(0x100L, 0x200L);
        assertThat(map.warnings()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"300 10 b\n", "300 10 other\n", "300 10 a much longer snapshot\n"})
    void rewrittenSnapshotReplacesTheOldOne(String snapshot) throws IOException {
        Path file = Files.writeString(folder.resolve("map"), "100 10 first\n");
        PerfMapReader map = new PerfMapReader(file);
        map.readAvailable();

        Files.writeString(file, snapshot);

        assertThat(map.readAvailable()).isTrue();
        assertThat(map.ranges()).extracting(PerfMapReader.Range::address).containsExactly(0x300L);
    }
}
