package dev.hotline.app;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hotline.formats.ProfileFormats;
import dev.hotline.formats.imported.ImportedProcess;
import dev.hotline.formats.imported.ScriptMaps;
import dev.hotline.formats.pprof.PprofReader;
import dev.hotline.producer.Event;
import dev.hotline.protocol.event.Measure;
import dev.hotline.protocol.wire.Pprof;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Other profilers' files mean to Hotline what they mean to their own tools. */
class OtherProfilersTest {
    private static final String TYPESCRIPT = """
            type Seed = number;

            export function stir(rounds: number): Seed {
              let seed: Seed = 1;

              while (rounds-- > 0) seed = (seed * 48271 + rounds) % 2147483647;
              return seed;
            }
            console.log(stir(2e7));
            """;

    private Workshop shop;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        shop = Workshop.in(folder);
    }

    private static Map<List<String>, Long> selfWeights(Path profile, String... keys) {
        return Run.sums(Run.of("analyze", profile, "--format", "tsv").rows(), "self_weight", keys);
    }

    private Map<Event, Long> weightsOf(String pprof) throws IOException {
        try (InputStream in = Files.newInputStream(shop.file(pprof))) {
            byte[] unpacked = ProfileFormats.unpack(in, 1 << 24, _ -> {});
            return PprofReader.read(unpacked, 0, ScriptMaps.AS_STATED, _ -> {})
                    .processes()
                    .getFirst()
                    .entries()
                    .stream()
                    .collect(toMap(ImportedProcess.Entry::event, ImportedProcess.Entry::weight, Long::sum));
        }
    }

    @Test
    @Live
    void gosSnapshotsHaveTheDefaultEventsAndTheTotalsOfGosTool() throws Exception {
        shop.run("go run snapshots.go");

        assertSnapshot("heap", "B", Measure.LEVEL);
        assertSnapshot("goroutine", "minimum", Measure.LEVEL);
        assertSnapshot("allocs", "B", Measure.SINCE_START);
        assertSnapshot("block", "ns", Measure.SINCE_START);
        assertSnapshot("mutex", "ns", Measure.SINCE_START);
        assertThat(weightsOf("block.pprof").keySet()).map(Event::name).containsExactly("delay");
        assertThat(weightsOf("mutex.pprof").keySet()).map(Event::name).containsExactly("mutex_delay");
        assertSnapshot("threadcreate", "minimum", Measure.SINCE_START);
        assertThat(weightsOf("delta.pprof").keySet())
                .anyMatch(event -> event.name().equals("alloc_space"))
                .noneMatch(event -> event.measure().isOfSnapshots());
    }

    private void assertSnapshot(String name, String unit, Measure measure) throws Exception {
        String top = shop.run("go tool pprof -top -symbolize=none -unit=" + unit + " " + name + ".pprof");
        Map<Event, Long> weights = weightsOf(name + ".pprof");

        assertThat(weights.keySet()).noneMatch(Event::counted);
        assertThat(weights.keySet())
                .filteredOn(event -> !event.secondary())
                .singleElement()
                .satisfies(event -> {
                    assertThat(event.measure()).isEqualTo(measure);
                    assertThat(top)
                            .contains("Type: " + event.name().replace("mutex_", ""))
                            .containsPattern(" of " + weights.get(event) + "[a-zA-Z]* total");
                });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    @Live
    void framesAreDroppedAsPprofDropsThem(int seed) throws Exception {
        Random random = new Random(seed);
        List<String> names = List.of(
                "main",
                "run",
                "work(int)",
                "xmalloc",
                "malloc",
                ".malloc",
                "malloc(size_t)",
                "malloc_kept",
                "malloc_slow",
                "(anonymous namespace)::grow(int)",
                "Pool::operator()(int)",
                "Pool::operator[]");
        Pprof.Profile.Builder profile = Pprof.Profile.newBuilder();
        Stream.concat(
                        Stream.of(
                                "",
                                "samples",
                                "count",
                                "malloc.*|\\(anonymous namespace\\)::grow|.*operator\\(\\)",
                                ".*kept"),
                        names.stream())
                .forEach(text -> profile.addStrings(ByteString.copyFromUtf8(text)));
        profile.addValueTypesBuilder().setNameString(1).setUnitString(2);
        profile.setDropFramesString(3).setKeepFramesString(4);
        for (int id = 1; id <= names.size(); id++)
            profile.addFunctionsBuilder().setId(id).setNameString(4 + id);
        for (int id = 1; id <= 40; id++) {
            Pprof.Location.Builder location = profile.addLocationsBuilder().setId(id);
            random.ints(random.nextInt(1, 4), 1, id % 2 == 0 ? 5 : names.size() + 1)
                    .forEach(function -> location.addLinesBuilder().setFunctionId(function));
        }
        for (int at = 0; at < 300; at++)
            profile.addSamplesBuilder()
                    .addValues(random.nextInt(1, 100))
                    .addAllLocationIds(
                            random.longs(random.nextInt(1, 7), 1, 41).boxed().toList());
        Path file = Files.write(shop.file("dropping.pprof"), profile.build().toByteArray());

        Map<String, Long> expected = Pattern.compile("(?m)^-+\\+-+\\n")
                .splitAsStream(shop.run("go tool pprof -traces -symbolize=none dropping.pprof"))
                .skip(1)
                .map(trace -> trace.strip().split(" +", 2))
                .collect(toMap(trace -> foldedOf(trace[1]), trace -> Long.valueOf(trace[0]), Long::sum));

        assertThat(Run.of("analyze", file, "--format", "folded", "--by", "function")
                        .succeeded()
                        .out()
                        .lines()
                        .collect(toMap(
                                line -> line.replaceAll(" \\d+$", ""),
                                line -> Long.valueOf(line.replaceAll(".* ", "")))))
                .hasSizeGreaterThan(50)
                .isEqualTo(expected);
    }

    private static String foldedOf(String trace) {
        List<String> frames = new ArrayList<>(trace.lines()
                .map(frame -> frame.strip().replace(" (inline)", ""))
                .toList());
        Collections.reverse(frames);
        return String.join(";", frames);
    }

    @Test
    @Live
    void nodesProfileOfCompiledTypeScriptHasTheSourcesLine() throws Exception {
        Files.writeString(shop.file("stir.ts"), TYPESCRIPT);
        shop.run(
                "esbuild stir.ts --sourcemap --format=cjs --outfile=stir.js && node --cpu-prof --cpu-prof-name=p stir.js");

        assertThat(Collections.max(
                                selfWeights(shop.file("p"), "function", "file", "line")
                                        .entrySet(),
                                Map.Entry.comparingByValue())
                        .getKey())
                .containsExactly("stir", shop.file("stir.ts").toString(), "6");
    }

    @Test
    @Live
    void pprofOfMinifiedCodeIsMappedByItsColumnsPackedOrNot() throws Exception {
        Files.writeString(shop.file("stir.ts"), TYPESCRIPT);
        shop.run("esbuild stir.ts --minify --sourcemap --format=cjs --outfile=stir.js");
        long column = Files.readString(shop.file("stir.js")).indexOf("48271") + 1L;
        Pprof.Profile.Builder profile = Pprof.Profile.newBuilder();
        Stream.of("", "samples", "count", "f", shop.file("stir.js").toString())
                .forEach(text -> profile.addStrings(ByteString.copyFromUtf8(text)));
        profile.addValueTypesBuilder().setNameString(1).setUnitString(2);
        profile.addFunctionsBuilder().setId(1).setNameString(3).setFileString(4);
        profile.addLocationsBuilder()
                .setId(1)
                .addLinesBuilder()
                .setFunctionId(1)
                .setLine(1)
                .setColumn(column);
        profile.addLocationsBuilder()
                .setId(2)
                .addLinesBuilder()
                .setFunctionId(1)
                .setLine(column << 32 | 1);
        profile.addLocationsBuilder()
                .setId(3)
                .addLinesBuilder()
                .setFunctionId(1)
                .setLine(1);
        for (int id = 1; id <= 3; id++)
            profile.addSamplesBuilder().addLocationIds(id).addValues(1L << id);

        assertThat(selfWeights(Files.write(shop.file("p"), profile.build().toByteArray()), "file", "line", "column"))
                .isEqualTo(Map.of(
                        List.of(shop.file("stir.ts").toString(), "6", "39"), 6L,
                        List.of(shop.file("stir.js").toString(), "1", ""), 8L));
    }

    @Test
    void austinsFramesHaveTheirFileAndLine() throws IOException {
        Path file = Files.writeString(shop.file("austin"), """
                # mode: cpu
                P1;T0:2;app.py:main:30;C:\\my app\\a.py:A.work:12 1
                P1;T0:2;app.py:main:30;libx.so:ns::run:0 2
                P1;T0:2;app.py:main:30;kernel:do_exit:0 3
                P1;T0:2;app.py:main:30;:GC: 4
                P1;T0:2;:INVALID: 5
                P1;T0:2;app.py:main;L31 6
                """);

        assertThat(selfWeights(file, "function", "file", "line"))
                .isEqualTo(Map.of(
                        List.of("A.work", "C:\\my app\\a.py", "12"), 1000L,
                        List.of("ns::run", "libx.so", ""), 2000L,
                        List.of("do_exit", "", ""), 3000L,
                        List.of("(garbage collector)", "", ""), 4000L,
                        List.of("", "", ""), 5000L,
                        List.of("main", "app.py", "31"), 6000L));
    }

    @Test
    @Live
    void dashReadsStandardInput() throws Exception {
        String hotline = Child.hotlineCommand("256m").stream()
                .map(word -> "'" + word + "'")
                .collect(joining(" "));
        Files.writeString(shop.file("before"), "main;a 700\nmain;b 300\n");

        assertThat(shop.run("gzip < before | " + hotline + " analyze - --format folded")
                        .lines())
                .containsExactlyInAnyOrder("main;a 700", "main;b 300");
        assertThat(shop.run("echo 'main;b 1000' | " + hotline + " diff before - --threshold 2 2>&1 || echo status $?"))
                .contains("status 1", "grew from");
        assertThat(shop.run("printf 'a 1\\nb\\n' | " + hotline + " analyze - 2>&1 || true"))
                .startsWith("error: standard input: line 2");
        assertThat(Run.of("diff", "-", "-").err()).contains("only one of");
    }
}
