package dev.hotline.app;

import static dev.hotline.app.ApiRows.assertRowsEqualAnalysis;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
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

    @Test
    void scriptFromAnotherFolderHasTheTextOfTheCapturesCopy(@TempDir Path folder) throws Exception {
        Path profile = Files.writeString(folder.resolve("a.folded"), "parse (/srv/node_modules/acorn/acorn.js:1) 5\n");
        Path copy = folder.resolve("files/srv/node_modules/acorn/acorn.js");
        Files.createDirectories(copy.getParent());
        Files.writeString(copy, "parse();\n");

        try (Child server = Child.hotline(folder, "analyze", profile, "--web")) {
            JsonNode source =
                    Api.of(server).get("source?file=/srv/node_modules/acorn/acorn.js&service=" + folder.getFileName());

            assertThat(source.at("/text/0").asText()).isEqualTo("parse();");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void onlyAParquetFileNeedsTheDatabase(@TempDir Path folder) throws Exception {
        try (Child server = Child.hotline(folder, "analyze", Run.DEMO, "--web", "--no-symbols")) {
            Api api = Api.of(server);
            Path mappings = Path.of("/proc/" + server.pid() + "/maps");
            long samples = api.samples("routes");

            JsonNode flame = api.get("flame?service=routes");
            assertThat(flame.get("stacks_total").asLong())
                    .isEqualTo(flame.at("/summary/weight").asLong())
                    .isPositive();
            assertThat(api.get("timeline?service=routes")
                            .get("steps")
                            .valueStream()
                            .mapToLong(step -> step.get("samples").asLong())
                            .sum())
                    .isEqualTo(samples);
            assertThat(api.get("labels?service=routes").at("/events/0/name").asText())
                    .isEqualTo("cpu-clock");
            assertThat(mappings).content().doesNotContain("libduckdb");

            Path parquet = folder.resolve("rows.parquet");
            try (InputStream body = URI.create(api.url() + "api/export?format=parquet&service=routes")
                    .toURL()
                    .openStream()) {
                Files.copy(body, parquet);
            }
            assertThat(mappings).content().contains("libduckdb");
            try (Connection database = DriverManager.getConnection("jdbc:duckdb:");
                    Statement statement = database.createStatement();
                    ResultSet sum = statement.executeQuery("SELECT sum(self) FROM '" + parquet + "'")) {
                assertThat(sum.next()).isTrue();
                assertThat(sum.getLong(1)).isEqualTo(samples);
            }
        }
    }
}
