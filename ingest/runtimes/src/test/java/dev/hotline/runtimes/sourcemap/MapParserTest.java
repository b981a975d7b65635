package dev.hotline.runtimes.sourcemap;

import static dev.hotline.runtimes.sourcemap.MapText.parse;
import static dev.hotline.runtimes.sourcemap.MapText.plain;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotline.runtimes.sourcemap.SourceMap.Segment;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MapParserTest {
    private static final List<String> SOURCES = List.of("/a.ts", "/b.ts", "/c.ts");
    private static final List<String> NAMES = List.of("x", "y");

    private static String map(String mappings) {
        return plain(SOURCES, NAMES, mappings);
    }

    private static String section(int line, int column, String map) {
        return "{'map':%s,'offset':{'column':%d,'line':%d}}".formatted(map, column, line);
    }

    private static String index(String... sections) {
        return "{'version':3,'sections':[" + String.join(",", sections) + "]}";
    }

    @Test
    void lastSegmentAtOrBeforeHoldsWithoutTheRemainingColumns() throws IOException {
        SourceMap map = parse(map("EAAE,UAGK"));

        assertThat(map.find(0, 1)).isNull();
        assertThat(map.find(0, 11)).isEqualTo(new Segment(2, "/a.ts", 0, 2, null));
        assertThat(map.find(0, 12)).isEqualTo(new Segment(12, "/a.ts", 3, 7, null));
    }

    @Test
    void oneFieldSegmentAndLineWithNoneAreUnmapped() throws IOException {
        SourceMap map = parse(map("AAAA,E,EACA;"));

        assertThat(map.find(0, 3)).isNull();
        assertThat(map.find(0, 4).line()).isOne();
        assertThat(map.find(1, 0)).isNull();
        assertThat(map.find(2, 0)).isNull();
    }

    @Test
    void segmentsOutOfOrderAreSorted() throws IOException {
        SourceMap map = parse(map("UAAA,VACA,KACA"));

        assertThat(List.of(map.find(0, 4), map.find(0, 9), map.find(0, 10)))
                .extracting(Segment::line)
                .containsExactly(1, 2, 0);
    }

    @Test
    void sectionStartsExactlyAtItsOffsetWhichShiftsOnlyItsFirstLine() throws IOException {
        SourceMap map = parse(index(section(1, 0, map("AAAA")), section(1, 50, map("ACAA;EACA"))));

        assertThat(map.find(0, 60)).isNull();
        assertThat(map.find(1, 49)).isEqualTo(new Segment(0, "/a.ts", 0, 0, null));
        assertThat(map.find(1, 50)).isEqualTo(new Segment(50, "/b.ts", 0, 0, null));
        assertThat(map.find(2, 2)).isEqualTo(new Segment(2, "/b.ts", 1, 0, null));
    }

    @Test
    void offsetsOfNestedIndexMapsAddUp() throws IOException {
        SourceMap map = parse(index(section(2, 10, index(section(0, 5, map("CAAA"))))));

        assertThat(map.find(2, 15)).isNull();
        assertThat(map.find(2, 16)).isEqualTo(new Segment(16, "/a.ts", 0, 0, null));
    }

    static LongStream seeds() {
        return LongStream.range(0, 40);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyPlaceGetsWhatALinearScanOfTheSegmentsGives(long seed) throws IOException {
        record Entry(int line, int column, Segment segment) {}
        Random random = new Random(seed);
        boolean isIndex = seed % 2 == 1;
        List<Entry> model = new ArrayList<>();
        StringJoiner sections = new StringJoiner(",");
        String json = "";
        int startLine = 0;
        int startColumn = 0;
        for (int section = 0; section < (isIndex ? 5 : 1); section++) {
            model.add(new Entry(startLine, startColumn, null));
            List<List<int[]>> lines = new ArrayList<>();
            for (int line = 0, lineCount = 1 + random.nextInt(4); line < lineCount; line++) {
                lines.add(new ArrayList<>());
                for (int count = random.nextInt(12); count > 0; count--) {
                    int[] all = {
                        random.nextInt(40),
                        random.nextInt(3),
                        random.nextInt() >>> random.nextInt(1, 32),
                        random.nextBoolean() ? Integer.MAX_VALUE : random.nextInt(3),
                        random.nextInt(2)
                    };
                    int fieldCount = List.of(1, 4, 5).get(random.nextInt(3));
                    lines.getLast().add(Arrays.copyOf(all, fieldCount));
                    int column = all[0] + (line == 0 ? startColumn : 0);
                    String name = fieldCount == 5 ? NAMES.get(all[4]) : null;
                    Segment segment = new Segment(column, SOURCES.get(all[1]), all[2], all[3], name);
                    model.add(new Entry(startLine + line, column, fieldCount == 1 ? null : segment));
                }
            }
            json = map(MapText.mappings(lines));
            sections.add(section(startLine, startColumn, json));
            startLine += lines.size() - 1;
            startColumn += 40;
        }

        SourceMap map = parse(isIndex ? index(sections.toString()) : json);

        for (int line = 0; line < startLine + 2; line++) {
            for (int column = 0; column <= startColumn; column++) {
                Entry best = new Entry(line, -1, null);
                for (Entry entry : model) {
                    if (entry.line == line && entry.column <= column && entry.column >= best.column) best = entry;
                }
                assertThat(map.find(line, column)).as("%d:%d", line, column).isEqualTo(best.segment);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''              | ../src/a.ts                | /app/src/a.ts
            ../src          | a.ts                       | /app/src/a.ts
            /src/           | a.ts                       | /src/a.ts
            file:///src     | a%20b.ts                   | /src/a b.ts
            ''              | file://localhost/a.ts      | /a.ts
            ''              | caf%C3%A9+1.ts             | /app/dist/café+1.ts
            ''              | [id] 100%.ts               | /app/dist/[id] 100%.ts
            ''              | ..\\\\src\\\\a.ts          | /app/src/a.ts
            src             | webpack://app/./a%20b.ts   | webpack://app/./a%20b.ts
            webpack:///     | ./a.ts                     | webpack:///./a.ts
            ''              | file://elsewhere/a.ts      | file://elsewhere/a.ts
            """)
    void sourceResolvesFromTheRootAndTheMap(String root, String source, String expected) throws IOException {
        SourceMap map = parse("{'mappings':'AAAA','sources':['%s'],'sourceRoot':'%s'}".formatted(source, root));

        assertThat(map.find(0, 0).source()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            UTF-8    | `\uFEFF`
            UTF-16LE | `\uFEFF`
            UTF-8    | `)]}'\n`
            UTF-8    | `)]}', {more\r\n`
            """)
    void mapIsReadAsToolsSaveIt(String charset, String prefix) throws IOException {
        String text = prefix + plain(List.of("é.ts"), List.of(), "AAAA").replace(",", ",\r\n") + "\r\n";

        SourceMap map =
                MapParser.parse(new ByteArrayInputStream(text.getBytes(Charset.forName(charset))), Path.of("/m"));

        assertThat(map.find(0, 0).source()).isEqualTo("/é.ts");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AA           | character 3 of "mappings": a segment has 2 fields; expected 1, 4 or 5
            A,AAA;A      | character 6 of "mappings": a segment has 3 fields; expected 1, 4 or 5
            AAAAAA       | character 6 of "mappings": a segment has over 5 fields
            AAAg         | character 5 of "mappings": a number is cut short
            AA=A         | character 3 of "mappings": U+003D is not a base 64 digit
            Aé           | character 2 of "mappings": U+00E9 is not a base 64 digit
            ggggggE      | character 7 of "mappings": a number has over 32 bits
            ggggggggggggggC | character 15 of "mappings": a number has over 32 bits
            +/////D,C    | character 9 of "mappings": the generated column comes to 2147483648
            B            | character 1 of "mappings": the generated column comes to -2147483648
            AADA         | character 3 of "mappings": the line comes to -1
            AGAA         | "mappings": a segment uses index 3 of "sources", whose length is 3
            AAAAE        | "mappings": a segment uses index 2 of "names", whose length is 2
            """)
    void badMappingsAreRefusedWithPlaceAndCause(String mappings, String message) {
        assertThatThrownBy(() -> parse(map(mappings)))
                .isInstanceOf(BadMapException.class)
                .hasMessage(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                   | there is nothing in it
            <html>                               | this is not JSON: Unexpected character ('<' (code 60))
            []                                   | a map must be an object
            {'mappings':'AA                      | it is cut short
            {'version':2}                        | "version" is not 3
            {'sources':[]}                       | it has neither "mappings" nor "sections"
            {'mappings':''}                      | it has no "sources"
            {'mappings':[]}                      | "mappings" must be a string
            {'sources':'a.ts'}                   | "sources" must be a list
            {'sections':[]}{}                    | more follows the map's end
            {'sections':[{'offset':{'line':0}}]} | a section has no "offset" with a "line" and a "column"
            {'sections':[{'offset':{'line':-1}}]} | an offset is not a whole number from 0 to 2147483647
            {'sections':[{'offset':{'line':0,'column':0},'url':'a.map'}]} | a section has no "map"
            """)
    void badJsonIsRefusedWithPlaceAndCause(String json, String cause) {
        assertThatThrownBy(() -> parse("\n" + json))
                .isInstanceOf(BadMapException.class)
                .hasMessageStartingWith("line 2, column ")
                .hasMessageEndingWith(": " + cause);
    }

    @Test
    void sectionsOutOfOrderAreRefused() {
        assertThatThrownBy(() -> parse(index(section(1, 5, map("")), section(1, 4, map("")))))
                .hasMessageEndingWith("a section starts before the one that it follows");
    }

    @Test
    void mapCutAtAnyLengthIsRefused() {
        byte[] whole = MapText.json(index(section(0, 0, map("AAAAA,CCCC")))).getBytes(UTF_8);

        for (int length = 0; length < whole.length; length++) {
            ByteArrayInputStream cut = new ByteArrayInputStream(whole, 0, length);
            assertThatThrownBy(() -> MapParser.parse(cut, Path.of("/m"))).isInstanceOf(BadMapException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'sections':[{'map':", "{'other':["})
    void endlessNestingIsRefused(String level) {
        assertThatThrownBy(() -> parse(level.repeat(100_000)))
                .isInstanceOf(BadMapException.class)
                .hasMessageEndingWith("over a limit: Document nesting depth (201) exceeds the maximum allowed (200)");
    }

    @Test
    void tooManySegmentsAreRefused() {
        assertThatThrownBy(() -> parse(map("A,".repeat(16_000_000) + "A")))
                .hasMessage("\"mappings\": over the limit of 16000000 segments");
    }
}
