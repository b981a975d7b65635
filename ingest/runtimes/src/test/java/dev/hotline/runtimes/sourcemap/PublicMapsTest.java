package dev.hotline.runtimes.sourcemap;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.hotline.runtimes.sourcemap.SourceMap.Segment;
import dev.hotline.testkit.Checkout;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The standard's own test suite. */
class PublicMapsTest {
    private static final Path RECORDED = Path.of("/recorded");

    @TestFactory
    Stream<DynamicTest> validMapLoadsAndGivesItsPositions() throws IOException {

        Path list = Checkout.publicFile("public/source-map-tests/source-map-spec-tests.json");
        try (JsonParser json = new JsonFactory().createParser(list.toFile())) {
            json.nextToken();
            List<?> cases = listIn((Map<?, ?>) value(json), "tests");
            assertThat(cases).hasSize(32);
            return DynamicTest.stream(
                    cases.stream().map(test -> (Map<?, ?>) test), test -> (String) test.get("name"), test -> {
                        SourceMap map = load(test.get("sourceMapFile"));
                        for (Object action : listIn(test, "testActions")) check(map, (Map<?, ?>) action);
                    });
        }
    }

    private static void check(SourceMap map, Map<?, ?> action) throws IOException {
        if (action.get("actionType").equals("checkIgnoreList")) {
            // A debugger skips these files; a profile counts them like any other.
            for (Object source : listIn(action, "present"))
                assertThat(((PlainMap) map).sources()).contains(recorded(source));
            return;
        }
        Segment found = map.find((Integer) action.get("generatedLine"), (Integer) action.get("generatedColumn"));
        for (Object next : listIn(action, "intermediateMaps"))
            found = load(next).find(found.line(), found.column());
        if (action.get("originalLine") == null) {
            assertThat(found).as("%s", action).isNull();
            return;
        }
        assertThat(Arrays.<Object>asList(found.source(), found.line(), found.column(), found.name()))
                .as("%s", action)
                .containsExactly(
                        recorded(action.get("originalSource")),
                        action.get("originalLine"),
                        action.get("originalColumn"),
                        action.get("mappedName"));
    }

    private static String recorded(Object source) {
        return source == null ? null : RECORDED.resolve((String) source).toString();
    }

    private static SourceMap load(Object name) throws IOException {
        try (InputStream in = Files.newInputStream(Checkout.publicFile("public/source-map-tests/resources/" + name))) {
            return MapParser.parse(in, RECORDED.resolve((String) name));
        }
    }

    private static List<?> listIn(Map<?, ?> object, String field) {
        return object.get(field) instanceof List<?> list ? list : List.of();
    }

    private static Object value(JsonParser json) throws IOException {
        if (json.hasToken(JsonToken.START_OBJECT)) {
            Map<String, Object> object = new HashMap<>();
            for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
                json.nextToken();
                object.put(field, value(json));
            }
            return object;
        }
        if (json.hasToken(JsonToken.START_ARRAY)) {
            List<Object> list = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) list.add(value(json));
            return list;
        }
        return json.currentToken().isNumeric() ? json.getNumberValue() : json.getValueAsString();
    }
}
