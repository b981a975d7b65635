package dev.hotline.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hotline.app.local.Analysis;
import dev.hotline.app.output.Console;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.store.profile.Calls;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.Profile;
import dev.hotline.store.profile.Row;
import dev.hotline.store.profile.SplitRow;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Reader;
import java.io.Writer;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds the callers and callees of every row of a real recording to a plain walk over {@code analyze --by stack}. */
class CallsTest {
    private static final List<String> FUNCTION =
            List.of("function", "function_file", "function_line", "function_column");
    private static final List<String> REST =
            List.of("file", "line", "column", "module", "offset", "reason", "kind", "tier");
    private static final Set<String> PROGRAM_KINDS = Set.of("interpreted", "baseline", "optimized", "wasm");

    private record Frame(List<Map<String, String>> stack, int depth) {
        Map<String, String> columns() {
            return stack.get(depth);
        }
    }

    private static List<Frame> frames;
    private static EventProfile profile;

    @BeforeAll
    static void readTheDemo() throws IOException {
        frames = Run.of("analyze", Run.DEMO, "--by", "stack", "--format", "tsv").rows().stream()
                .collect(Collectors.groupingBy(frame -> frame.get("stack")))
                .values()
                .stream()
                .flatMap(stack -> IntStream.range(0, stack.size()).mapToObj(depth -> new Frame(stack, depth)))
                .toList();
        OutputStream none = OutputStream.nullOutputStream();
        Console console = new Console(
                Map.of("HOME", Run.USER_HOME.toString()),
                Reader.nullReader(),
                Writer.nullWriter(),
                none,
                new PrintStream(none),
                0,
                false,
                false);
        Analysis analysis = new Analysis();
        Profile whole = analysis.report.newProfile();
        analysis.resolve(analysis.reading.open(Run.DEMO, console), "routes", true, whole, console);
        profile = whole.events().getFirst();
    }

    private static Map<String, String> columnsOf(Site site) {
        Position at = site.position();
        SourceFunction function = at.function();
        Object[] values = {
            function.name(),
            function.file(),
            function.line(),
            function.column(),
            at.file(),
            at.line(),
            at.column(),
            site.module(),
            site.offset() == null ? null : "0x" + Long.toHexString(site.offset()),
            site.reason() == null ? null : site.reason().label(),
            site.kind().label(),
            site.tier()
        };
        List<String> names = Stream.concat(FUNCTION.stream(), REST.stream()).toList();
        return IntStream.range(0, values.length)
                .boxed()
                .collect(Collectors.toMap(names::get, i -> Objects.toString(values[i], "")));
    }

    private static Map<String, String> columnsOf(JsonNode site) {
        return site.propertyStream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, field -> field.getValue().asText("")));
    }

    /** What tells the rows of one table apart. With no file, a runtime's code also goes by its kind and tier. */
    private static List<String> keyOf(Map<String, String> site, Grouping by) {
        List<String> names = new ArrayList<>(List.of("module", "reason"));
        if (by != Grouping.FILE) names.addAll(FUNCTION);
        if (by != Grouping.FUNCTION) names.add("file");
        if (by == Grouping.POSITION) names.addAll(List.of("line", "column", "offset"));
        if (site.get(by == Grouping.FUNCTION ? "function_file" : "file").isEmpty()
                && !PROGRAM_KINDS.contains(site.get("kind")))
            names.addAll(by == Grouping.FILE ? List.of("kind") : List.of("kind", "tier"));
        return names.stream().map(site::get).toList();
    }

    private static Map<List<String>, List<Frame>> framesBy(Grouping by) {
        return frames.stream().collect(Collectors.groupingBy(frame -> keyOf(frame.columns(), by)));
    }

    /** Counts a stack once for each neighbour that it has. Callers lie outwards, at a step of 1, and callees at -1. */
    private static Map<List<String>, Long> walk(List<Frame> meant, int step, Predicate<Map<String, String>> isSkipped) {
        IdentityHashMap<List<Map<String, String>>, Set<List<String>>> seen = new IdentityHashMap<>();
        Map<List<String>, Long> samples = new HashMap<>();
        for (Frame frame : meant) {
            List<Map<String, String>> stack = frame.stack;
            int at = frame.depth + step;
            while (at >= 0 && at < stack.size() && isSkipped.test(stack.get(at))) at += step;
            if (at < 0 || at == stack.size()) continue;
            List<String> key = keyOf(stack.get(at), step > 0 ? Grouping.POSITION : Grouping.FUNCTION);
            if (seen.computeIfAbsent(stack, _ -> new HashSet<>()).add(key))
                samples.merge(key, Long.valueOf(frame.columns().get("total")), Long::sum);
        }
        return samples;
    }

    private static Map<List<String>, Long> listed(List<Row> rows, Grouping by) {
        return rows.stream()
                .collect(Collectors.toMap(
                        row -> keyOf(columnsOf(row.site()), by),
                        row -> row.counts().total()));
    }

    private static Map<List<String>, Long> listed(JsonNode rows, Grouping by) {
        return rows.valueStream()
                .collect(Collectors.toMap(
                        row -> keyOf(columnsOf(row), by),
                        row -> row.get("samples").asLong()));
    }

    @ParameterizedTest
    @EnumSource(names = {"POSITION", "FUNCTION", "FILE"})
    void everyRowHasItsOwnTotalAndTheNeighboursThatItsStacksShow(Grouping by) {
        Map<List<String>, List<Frame>> framesByRow = framesBy(by);
        IdentityHashMap<Site, String> ids = new IdentityHashMap<>();
        List<Row> rows = profile.rows(by);

        assertThat(listed(rows, by).keySet()).isEqualTo(framesByRow.keySet());
        for (Row row : rows) {
            String id = by.idOf(row.site());
            List<Frame> meant = framesByRow.get(keyOf(columnsOf(row.site()), by));
            Calls calls = Calls.of(
                    profile, site -> ids.computeIfAbsent(site, by::idOf).equals(id), false);

            assertThat(calls.all().total()).as("%s", row).isEqualTo(row.counts().total());
            assertThat(listed(calls.callers(), Grouping.POSITION)).as("%s", row).isEqualTo(walk(meant, 1, _ -> false));
            assertThat(listed(calls.callees(), Grouping.FUNCTION)).as("%s", row).isEqualTo(walk(meant, -1, _ -> false));
        }
    }

    @Test
    void positionIsOneRowWhoseTiersAddUpToIt() {
        assertThat(SplitRow.allOf(profile, Grouping.POSITION))
                .anyMatch(row -> row.tiers().size() > 1)
                .allSatisfy(row -> assertThat(row.tiers().stream()
                                .mapToLong(tier -> tier.counts().charged())
                                .sum())
                        .isEqualTo(row.all().counts().charged()));
    }

    @Test
    void apiFindsARowByItsIdOrOneTierByItsFieldsAndCanSkipToTheProgramsOwnFile(@TempDir Path folder)
            throws IOException {
        Predicate<Map<String, String>> isRuntime = frame ->
                !frame.get("file").endsWith("/app.js") && !frame.get("kind").equals("unknown");
        Map<List<String>, List<Frame>> framesByRow = framesBy(Grouping.POSITION);
        try (Child server = Child.hotline(folder, "analyze", Run.DEMO, "--web", "--http", "0")) {
            Api api = Api.of(server);
            assertThat(api.get("top?service=routes&by=position&limit=20").get("rows"))
                    .hasSize(20)
                    .allSatisfy(row -> {
                        JsonNode calls = api.get("calls?service=routes&skip=runtime&row="
                                + row.get("id").asText());
                        List<Frame> meant = framesByRow.get(keyOf(columnsOf(row), Grouping.POSITION));

                        assertThat(calls.get("weight")).isEqualTo(row.get("total_weight"));
                        assertThat(listed(calls.get("callers"), Grouping.POSITION))
                                .isEqualTo(walk(meant, 1, isRuntime));
                        assertThat(listed(calls.get("callees"), Grouping.FUNCTION))
                                .isEqualTo(walk(meant, -1, isRuntime));
                    });
            assertThat(api.get("top?service=routes&search=app.js&limit=20").get("rows"))
                    .hasSize(20)
                    .allSatisfy(row -> {
                        String fields = Stream.of(FUNCTION, REST, List.of("inferred", "uncertain"))
                                .flatMap(List::stream)
                                .map(name -> name + "="
                                        + URLEncoder.encode(row.get(name).asText(""), UTF_8))
                                .collect(Collectors.joining("&"));

                        assertThat(api.get("calls?service=routes&" + fields).get("samples"))
                                .isEqualTo(row.get("total"));
                    });
        }
    }
}
