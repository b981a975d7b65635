package dev.hotline.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import de.siegmar.fastcsv.reader.CsvReader;
import dev.hotline.protocol.wire.Pprof;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Other tools' formats, into and out of {@code analyze}. */
class FormatsTest {
    private static final List<String> STRINGS =
            List.of("", "samples", "count", "cpu", "nanoseconds", "main", "outer", "inner", "a.js");

    @TempDir
    Path folder;

    private static Pprof.Line.Builder line(long function, long line, long column) {
        return Pprof.Line.newBuilder().setFunctionId(function).setLine(line).setColumn(column);
    }

    /** Ids are no indexes, and two locations differ only in the column of the inlined call. */
    private static Pprof.Profile.Builder planted() {
        Pprof.Profile.Builder profile = Pprof.Profile.newBuilder();
        STRINGS.forEach(text -> profile.addStrings(ByteString.copyFromUtf8(text)));
        profile.addValueTypesBuilder().setNameString(1).setUnitString(2);
        profile.addValueTypesBuilder().setNameString(3).setUnitString(4);
        for (int name = 7; name >= 5; name--)
            profile.addFunctionsBuilder()
                    .setId(10L * name)
                    .setNameString(name)
                    .setFileString(8)
                    .setFirstLine(name);
        profile.addLocationsBuilder().setId(900).addLines(line(50, 30, 1));
        profile.addLocationsBuilder().setId(2).addLines(line(70, 10, 3)).addLines(line(60, 20, 5));
        profile.addLocationsBuilder().setId(1).addLines(line(70, 10, 3)).addLines(line(60, 20, 9));
        profile.addSamplesBuilder()
                .addLocationIds(2)
                .addLocationIds(900)
                .addValues(3)
                .addValues(31);
        profile.addSamplesBuilder()
                .addLocationIds(1)
                .addLocationIds(900)
                .addValues(2)
                .addValues(22);
        return profile;
    }

    private Path file(byte[] content) throws IOException {
        return Files.write(Files.createTempFile(folder, "profile", ""), content);
    }

    private static List<String> stacksOf(Path profile) {
        return Run.of("analyze", profile, "--by", "stack", "--format", "tsv").rows().stream()
                .map(row -> Stream.of("event", "function", "line", "column", "inlined", "total", "total_weight")
                        .map(row::get)
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    private Pprof.Profile exported(Path capture) throws IOException {
        Run.into(folder.resolve("out"), "analyze", capture, "--format", "pprof", "--no-symbols");
        try (InputStream in = new GZIPInputStream(Files.newInputStream(folder.resolve("out")))) {
            return Pprof.Profile.parseFrom(in);
        }
    }

    @Test
    void pprofIsReadLeafFirstAndByIdsAndKeepsEveryInlinedColumn() throws IOException {
        assertThat(stacksOf(file(planted().build().toByteArray())))
                .containsExactly(
                        "cpu inner 10 3 true 3 31",
                        "cpu outer 20 5 false 3 31",
                        "cpu main 30 1 false 3 31",
                        "cpu inner 10 3 true 2 22",
                        "cpu outer 20 9 false 2 22",
                        "cpu main 30 1 false 2 22");
    }

    @Test
    void pprofIsWrittenGzippedAndLeafFirstWithALocationForEachInlinedColumn() throws IOException {
        Pprof.Profile profile = exported(file(planted().build().toByteArray()));

        Map<Long, String> functions = profile.getFunctionsList().stream()
                .collect(Collectors.toMap(
                        Pprof.Function::getId,
                        function -> profile.getStrings((int) function.getNameString())
                                        .toStringUtf8() + "@" + function.getFirstLine()));
        Map<Long, String> locations = profile.getLocationsList().stream()
                .collect(Collectors.toMap(
                        Pprof.Location::getId,
                        location -> location.getLinesList().stream()
                                .map(line -> functions.get(line.getFunctionId()) + ":" + line.getLine() + ":"
                                        + line.getColumn())
                                .toList()
                                .toString()));
        assertThat(profile.getSamplesList().stream()
                        .map(sample -> sample.getLocationIdsList().stream()
                                        .map(locations::get)
                                        .toList() + " " + sample.getValuesList()))
                .containsExactlyInAnyOrder(
                        "[[inner@7:10:3, outer@6:20:5], [main@5:30:1]] [3, 31]",
                        "[[inner@7:10:3, outer@6:20:9], [main@5:30:1]] [2, 22]");
        assertThat(profile.getStrings(0).isEmpty()).isTrue();
        assertThat(functions).doesNotContainKey(0L);
        assertThat(locations).doesNotContainKey(0L);
    }

    @Test
    void mappingsClaimOnlyWhatIsResolved() throws IOException {
        Pprof.Profile profile = exported(Run.firstDemo(folder));

        Map<Long, Pprof.Mapping> mappings =
                profile.getMappingsList().stream().collect(Collectors.toMap(Pprof.Mapping::getId, mapping -> mapping));
        assertThat(mappings.values())
                .anyMatch(Pprof.Mapping::getHasLines)
                .anyMatch(mapping -> !mapping.getHasFunctions());
        assertThat(profile.getLocationsList()).allSatisfy(location -> {
            Pprof.Mapping mapping = mappings.get(location.getMappingId());
            assertThat(mapping.getHasFunctions()).isEqualTo(location.getLinesCount() > 0);
            if (location.getLinesList().stream().anyMatch(line -> line.getLine() > 0))
                assertThat(mapping.getHasLines() && mapping.getHasFiles() && mapping.getHasInlining())
                        .isTrue();
        });
    }

    @Test
    @Live
    void framesWithOnlyAnAddressAndABuildIdGetTheirLines() throws Exception {
        Workshop shop = Workshop.in(folder);
        shop.run("gcc -O2 -g -fuse-ld=lld hot.c -o hot && " + Workshop.PERF + "-N ./hot 500");
        exported(folder);

        Function<Path, Map<List<String>, Long>> linesOf = capture -> Run.sums(
                Run.of("analyze", capture, "--format", "tsv").rows().stream()
                        .filter(row -> row.get("file").endsWith("hot.c"))
                        .toList(),
                "total",
                "function",
                "line",
                "column");
        assertThat(linesOf.apply(folder.resolve("out"))).isNotEmpty().isEqualTo(linesOf.apply(folder));
    }

    @Test
    void eventThatFellIsLeftOutAndTheOthersAreKept() throws IOException {
        Pprof.Profile.Builder profile = planted();
        profile.addValueTypesBuilder().setNameString(6).setUnitString(4);
        profile.getSamplesBuilderList().forEach(sample -> sample.addValues(-1));
        Run run = Run.of("analyze", file(profile.build().toByteArray()), "--format", "tsv");

        assertThat(run.err()).contains("outer is left out");
        assertThat(Run.sums(run.rows(), "self", "event")).isEqualTo(Map.of(List.of("cpu"), 5L));
    }

    @Test
    void damagedPprofIsRefusedWithItsPlace() throws IOException {
        Pprof.Profile.Builder profile = planted();
        profile.getLocationsBuilder(2).getLinesBuilder(0).setFunctionId(3);
        Path file = file(profile.build().toByteArray());

        assertThat(Run.of("analyze", file).err())
                .contains(file.toString(), "sample 1", "location 1", "no function with the id 3");
    }

    @Test
    void foldedStacksAreReadAsEditorsSaveThem() throws IOException {
        Path file = file(
                "\ufeff# recorded 2026\r\nmain;operator new(unsigned long) 7\r\n\r\nmain;größe (my app/a.py:12)\t2 \r\nmain;operator new(unsigned long) 1"
                        .getBytes(UTF_8));

        assertThat(Run.of("analyze", file, "--format", "folded", "--by", "line")
                        .succeeded()
                        .out()
                        .lines())
                .containsExactlyInAnyOrder("main;operator new(unsigned long) 8", "main;größe (my app/a.py:12) 2");
        assertThat(Run.of("analyze", file("a 1\n\na;b\n".getBytes(UTF_8))).err())
                .contains("line 3", "no count");
    }

    @Test
    void splitFindsTheRuntimeByNameAndGivesNoPartAsZero() throws IOException {
        Path file = file("""
                main (a.go:3) 50
                runtime.gcBgMarkWorker (mgc.go:9);runtime.scanobject (mgcmark.go:5) 25
                (garbage collector) 15
                (program) 10
                """.getBytes(UTF_8));

        assertThat(Run.of("analyze", file).succeeded().out().lines())
                .contains("program 50.0%, garbage collector 40.0%, unknown 10.0%");
    }

    @Test
    void plainSamplesKeepTheirEventThroughPprof() throws IOException {
        Path folded = file("main;a 7\n".getBytes(UTF_8));

        assertThat(exported(folded).getValueTypesCount()).isOne();
        assertThat(stacksOf(folder.resolve("out"))).isEqualTo(stacksOf(folded));
    }

    @Test
    void diffOfWaitsSaysThatItsSharesAreOfTime() throws IOException {
        Path waits = file(planted()
                .setStrings(3, ByteString.copyFromUtf8("delay"))
                .build()
                .toByteArray());

        assertThat(Run.of("diff", waits, waits).succeeded().out()).contains("of each side's nanoseconds.");
    }

    @Test
    void namesStayTextInCsv() throws IOException {
        Path file = file("=cmd() 4\n@sum(1) 3\n-[View draw] 2\nf<a, \"b\"> 1\n".getBytes(UTF_8));

        assertThat(
                        CsvReader.builder()
                                .ofNamedCsvRecord(Run.of("analyze", file, "--format", "csv")
                                        .succeeded()
                                        .out())
                                .stream()
                                .map(row -> row.getField("function") + "|" + row.getField("line") + "|"
                                        + row.getField("self")))
                .containsExactly("'=cmd()||4", "'@sum(1)||3", "'-[View draw]||2", "f<a, \"b\">||1");
    }

    @Test
    void controlCharactersAreSpeltOutInCsvAsInTsv() throws IOException {
        Path file = file("""
                {"nodes": [{"id": 1, "callFrame": {"functionName": "a\\u001b[2J\\r\\n\\tb"}}],
                 "samples": [1, 1], "timeDeltas": [1000, 1000]}""".getBytes(UTF_8));

        for (String format : List.of("csv", "tsv"))
            assertThat(Run.of("analyze", file, "--format", format).succeeded().out())
                    .hasLineCount(2)
                    .contains("a\\x1b[2J\\r\\n\\tb");
    }
}
