package dev.hotline.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.hotline.store.profile.source.SourceRoots;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class QueryFuzzTest {
    private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");
    private static SourceRoots roots;

    @BeforeAll
    static void makeRoot(@TempDir Path root) throws IOException {
        Files.writeString(Files.createDirectory(root.resolve("src")).resolve("a.js"), "hot();\n");
        roots = new SourceRoots(List.of(root));
    }

    static Stream<byte[]> query() {
        return Stream.of(
                        "service=shop&from=now-90m&to=now&label=host=a&by=line&sort=self&search=f&limit=20",
                        "service=shop&from=2025-03-01T14:00:00 01:00&base_to=now-2d&base_label=a=b&count=total",
                        "service=shop&event=cpu&unit=ns&version=2&function=f&line=3&offset=0x1f",
                        "service=shop&event=cpu&unit=ns&version=2&format=csv",
                        "service=shop&file=file://host/app/../src/a%2Ejs?v=1",
                        "service=a&service=b&replay=true&from=1767225500000&by=package",
                        "service=shop&file=webpack://@a/b/./src\\a.js")
                .map(query -> query.getBytes(UTF_8));
    }

    private static Map<String, List<String>> parametersOf(byte[] input) {
        Map<String, List<String>> given = new HashMap<>();
        for (String pair : new String(input, UTF_8).split("&", -1)) {
            String[] parts = pair.split("=", 2);
            given.computeIfAbsent(parts[0], _ -> new ArrayList<>()).add(parts.length == 1 ? "" : parts[1]);
        }
        return given;
    }

    @MethodSource
    @FuzzTest
    void query(byte[] input) {
        var _ = countRoutesThatAccept(input);
    }

    @ParameterizedTest
    @MethodSource("query")
    void seedIsAcceptedBySomeRoute(byte[] seed) {
        assertThat(countRoutesThatAccept(seed)).as(new String(seed, UTF_8)).isPositive();
    }

    private static int countRoutesThatAccept(byte[] input) {
        int count = 0;
        Map<String, List<String>> given = parametersOf(input);
        for (Consumer<Parameters> route : List.<Consumer<Parameters>>of(
                CatalogRoutes::labels,
                FleetRoutes::timeline,
                FleetRoutes::overview,
                FleetRoutes::usage,
                ProfileRoutes::top,
                ProfileRoutes::flame,
                CallsRoute::read,
                new DiffRoute(roots)::read,
                Export::read,
                parameters -> {
                    parameters.required("service");
                    roots.find(parameters.required("file"), null);
                })) {
            Parameters parameters = new Parameters(given, NOW);
            try {
                route.accept(parameters);
                parameters.refuseOthers();
                count++;
            } catch (BadQueryException refused) {
                assertThat(refused.getMessage()).isNotBlank();
            }
        }
        return count;
    }
}
