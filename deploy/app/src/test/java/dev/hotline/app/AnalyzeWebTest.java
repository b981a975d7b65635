package dev.hotline.app;

import static dev.hotline.app.ApiRows.assertRowsEqualAnalysis;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AnalyzeWebTest {
    @Test
    void analyzeShowsItsResultWithItsSource(@TempDir Path folder) throws Exception {
        try (Child server = Child.hotline(folder, "analyze", Run.DEMO, "--web", "--no-symbols")) {
            Api api = Api.of(server);
            assertRowsEqualAnalysis(api, "routes", Run.DEMO, 1, "--no-symbols");
            String file = api.get("top?service=routes").at("/rows/0/file").asText();
            assertThat(api.get("source?service=routes&file=" + file)
                            .get("text")
                            .valueStream()
                            .map(JsonNode::asText)
                            .toList())
                    .isEqualTo(Files.readAllLines(Run.DEMO.resolve("app.js")));
        }
    }
}
