package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Holds the API's rows to those of {@code analyze}, which other tests hold to oracles. */
final class ApiRows {
    private ApiRows() {}

    static JsonNode analysis(Path capture, String by, String... flags) throws IOException {
        return new ObjectMapper()
                .readTree(Run.of(Stream.concat(
                                        Stream.of("analyze", capture, "--format", "json", "--by", by), Stream.of(flags))
                                .toArray())
                        .succeeded()
                        .out());
    }

    static void assertRowsEqualAnalysis(Api api, String service, Path capture, int times, String... flags)
            throws IOException {
        for (String by : List.of("line", "function", "file")) {
            JsonNode found = api.get("top?limit=100000&from=now-1d&service=" + service + "&by=" + by)
                    .get("rows");
            // These are for the page, and only the API has them.
            Set<String> ofThePage = Set.of("runtime", "id", "group", "tiers", "deoptimizations");
            List<String> fields = found.get(0)
                    .propertyStream()
                    .map(Map.Entry::getKey)
                    .filter(name -> !ofThePage.contains(name))
                    .toList();
            assertThat(fields).hasSize(22);
            assertThat(found.valueStream()
                            .map(row -> fields.stream()
                                    .map(name -> row.get(name).asText())
                                    .toList())
                            .toList())
                    .isEqualTo(analysis(capture, by, flags)
                            .get("rows")
                            .valueStream()
                            .map(row -> fields.stream()
                                    .map(name -> name.matches("(self|charged|total).*")
                                            ? Long.toString(
                                                    times * row.get(name).asLong())
                                            : row.get(name).asText())
                                    .toList())
                            .toList());
        }
    }
}
