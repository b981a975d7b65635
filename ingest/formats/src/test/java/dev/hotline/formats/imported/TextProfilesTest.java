package dev.hotline.formats.imported;

import static dev.hotline.formats.imported.Imports.WRITTEN_NANOS;
import static dev.hotline.formats.imported.Imports.entriesOf;
import static dev.hotline.formats.imported.Imports.eventsOf;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotline.formats.cpuprofile.CpuProfileReader;
import dev.hotline.formats.folded.FoldedReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The numbers of folded stacks, Austin's text and {@code .cpuprofile}. */
class TextProfilesTest {
    private static ImportedProfile folded(String text) {
        return FoldedReader.read(text.getBytes(UTF_8), WRITTEN_NANOS, _ -> {});
    }

    private static List<Long> weightsOf(ImportedProfile profile) {
        return entriesOf(profile).stream().map(ImportedProcess.Entry::weight).toList();
    }

    static IntStream seeds() {
        return IntStream.range(0, 30);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void fractionsAreExactHoweverTheyAreSpelled(int seed) {
        Random random = new Random(seed);
        List<Long> millionths = new ArrayList<>(List.of(400_000L));
        StringBuilder text = new StringBuilder("main;small .4\n");
        for (int line = 0; line < 20; line++) {
            millionths.add(random.nextLong(1, 1000) * (long) Math.pow(10, random.nextInt(9)));
            BigDecimal count = BigDecimal.valueOf(millionths.getLast(), 6);
            text.append("main;f")
                    .append(line)
                    .append(random.nextBoolean() ? " " : "\t")
                    .append(random.nextBoolean() ? count.toPlainString() : "%.2e".formatted(count))
                    .append(List.of("\n", "\r\n", "\r", " \n\n").get(random.nextInt(4)));
        }
        ImportedProfile profile = folded(text.toString());

        assertThat(weightsOf(profile)).isEqualTo(millionths);
        assertThat(eventsOf(profile)).singleElement().asString().endsWith("microsamples, amount, uncounted");
        assertThat(profile.warnings()).isEmpty();
    }

    @Test
    void wholeCountsStaySamplesThoughTheyHaveAPoint() {
        assertThat(eventsOf(folded("a 10.0\nb 2e1\n"))).containsExactly("samples: 30 for 30 samples, amount");
    }

    @Test
    void roundingPastAMillionthIsSaid() {
        ImportedProfile profile = folded("a 0.3333333333\nb 0.6666666667\n");

        assertThat(weightsOf(profile)).containsExactly(333_333L, 666_667L);
        assertThat(profile.warnings()).singleElement().asString().contains("rounded");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            main;a 30 50,main;b 0 9.5 | every line ends in two counts, so it is a differential file
            main;a 30,main;b -9       | line 2: its count is negative, as in a differential file
            a 1,b 1e30                | line 2: its count 1e30 is too large
            '# mode: heap,P1;T1 5'    | line 2: Austin's mode is heap
            '# mode: cpu,P1;T1 5,a 5' | line 3: it is not a sample of Austin's
            """)
    void whatCannotBeReadRightlyIsRefusedWithItsCause(String lines, String cause) {
        assertThatThrownBy(() -> folded(lines.replace(',', '\n'))).hasMessageContaining(cause);
    }

    @Test
    void namesMayEndInNumbers() {
        assertThat(weightsOf(folded("pool;worker 3 50\nmain 7\n"))).containsExactly(50L, 7L);
        assertThat(weightsOf(folded("pool;worker 3; 50\n"))).containsExactly(50L);
    }

    @Test
    void textThatIsNotUtf8IsRefusedWithItsLine() {
        assertThatThrownBy(
                        () -> FoldedReader.read("a 1\r\n\r\ngröße 2\r\n".getBytes(ISO_8859_1), WRITTEN_NANOS, _ -> {}))
                .hasMessageContainingAll("line 3: it is not UTF-8", "Latin-1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cpu    | 900     | 100       | cpu: 2 for 1000000 nanoseconds, cpu time, uncounted
            wall   | 900     | 100       | wall: 2 for 1000000 nanoseconds, time, uncounted
            memory | 4096    | -512      | memory_growth: 1 for 4096 bytes, amount, uncounted; memory_release: 1 for 512 bytes, amount, uncounted, secondary
            full   | 900,0,0 | 100,1,512 | cpu: 1 for 900000 nanoseconds, cpu time, uncounted; wall: 2 for 1000000 nanoseconds, time, uncounted, secondary; memory_growth: 1 for 512 bytes, amount, uncounted, secondary
            """)
    void austinsModeGivesItsUnits(String mode, String first, String second, String events) {
        ImportedProfile profile = folded("# austin: 3.7.0\n# mode: " + mode + "\n\nP7;T0:9;a.py:f:3 " + first
                + "\nP8;T0:11 " + second + "\n\n# duration: 2500\n");

        assertThat(eventsOf(profile)).containsExactly(events.split("; ", -1));
        assertThat(profile.processes().stream().map(process -> process.labels))
                .containsExactly(Map.of("pid", "7"), Map.of("pid", "8"));
        assertThat(entriesOf(profile).stream().map(ImportedProcess.Entry::thread))
                .containsOnly(9, 11);
        assertThat(entriesOf(profile)).allMatch(entry -> entry.spanNanos() == 2_500_000);
    }

    @Test
    void austinsLinesWithoutTheirHeaderHaveNoKnownUnit() {
        ImportedProfile profile = folded("P7;T7f3a9c;a.py:f:3 900\n");

        assertThat(eventsOf(profile)).containsExactly("samples: 1 for 900 samples, amount, uncounted");
        assertThat(profile.warnings()).singleElement().asString().contains("# mode:");
    }

    private static ImportedProfile cpuProfile(List<Integer> samples, List<? extends Number> deltas) throws IOException {
        String json = """
                {"nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2, 3]},
                {"id": 2, "callFrame": {"functionName": "f"}}, {"id": 3, "callFrame": {"functionName": "(idle)"}},
                {"id": 4, "callFrame": {"functionName": "g"}, "parent": 2}], "samples": %s, "timeDeltas": %s}""".formatted(samples, deltas);
        return CpuProfileReader.read(json.getBytes(UTF_8), WRITTEN_NANOS, ScriptMaps.AS_STATED, true, _ -> {});
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void samplesOutOfOrderWeighWhatTheyDoInOrder(int seed) throws IOException {
        Random random = new Random(seed);
        List<int[]> timesAndNodes = new ArrayList<>();
        long[] microsByNode = new long[4];
        for (int at = 0, time = 0; at < 40; at++) {
            int gap = random.nextInt(1, 2000);
            int node = 2 + at % 2;
            time += gap;
            timesAndNodes.add(new int[] {time, node});
            microsByNode[node] += gap;
        }
        Collections.shuffle(timesAndNodes, random);
        List<Integer> deltas = IntStream.range(0, 40)
                .mapToObj(at ->
                        timesAndNodes.get(at)[0] - (at == 0 ? 0 : timesAndNodes.get(at - 1)[0]))
                .toList();

        assertThat(eventsOf(
                        cpuProfile(timesAndNodes.stream().map(each -> each[1]).toList(), deltas)))
                .containsExactly(
                        "cpu: 20 for " + microsByNode[2] + "000 nanoseconds, cpu time",
                        "idle: 20 for " + microsByNode[3] + "000 nanoseconds, time, secondary");
    }

    @Test
    void deltaIsNeitherRoundedNorCut() throws IOException {
        assertThat(weightsOf(cpuProfile(List.of(2, 2), List.of(0.5, 99.25)))).containsExactly(500L, 99_250L);
        assertThatThrownBy(() -> cpuProfile(List.of(2, 2), List.of(1, 1e15)))
                .hasMessageContaining("sample 1: its time is over 7 days");
    }

    @Test
    void nodeMayNameItsParent() throws IOException {
        assertThat(entriesOf(cpuProfile(List.of(4), List.of(1))).getFirst().addresses())
                .hasSize(2);
    }
}
