package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.testkit.Checkout;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each event's weights against the periods that {@code perf report} sums. They must be equal, and not only close. */
@Live
class PerfReportTest {
    private static final Pattern HEADING = Pattern.compile("# Samples: .* of events? '(.*)'");
    private static final Pattern ROW = Pattern.compile(" *(\\d+) *\t(?:\\[.] )?(.*?) *");
    private static final String NO_MODULE = "[unknown]";

    private Workshop shop;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        shop = Workshop.in(folder);
    }

    /** By event and the key's value. */
    private Map<List<String>, Long> reported(Path recording, String key) throws Exception {
        Map<List<String>, Long> weights = new HashMap<>();
        String event = "";
        for (String line : shop.run("perf report -f -i " + recording + " --stdio --no-children --no-group"
                        + " --no-branch-stack --no-itrace -g none -t $'\\t' --sort " + key + " -F period," + key)
                .lines()
                .toList()) {
            Matcher heading = HEADING.matcher(line);
            Matcher row = ROW.matcher(line);
            if (heading.matches()) event = heading.group(1);
            if (row.matches()) {
                String name = row.group(2).startsWith("[JIT]") ? NO_MODULE : row.group(2);
                weights.merge(List.of(event, name), Long.valueOf(row.group(1)), Long::sum);
            }
        }
        return weights;
    }

    private static Map<List<String>, Long> analysed(Path recording, Function<Map<String, String>, String> key) {
        Map<List<String>, Long> weights = new HashMap<>();
        for (Map<String, String> row :
                Run.of("analyze", recording, "--format", "tsv").rows()) {
            long weight = Long.parseLong(row.get("self_weight"));
            if (weight > 0) weights.merge(List.of(row.get("event"), key.apply(row)), weight, Long::sum);
        }
        return weights;
    }

    /** As perf spells it. Hotline says of an address in no mapping that it is the kernel's, where perf says nothing. */
    private static String moduleOf(Map<String, String> row) {
        String name = row.get("module").replaceFirst(".*/", "");
        if (name.isEmpty() || name.equals("[kernel]")) return NO_MODULE;
        return name.endsWith(".ko") ? "[" + name.replace(".ko", "]") : name;
    }

    @TestFactory
    Stream<DynamicTest> publicRecordingWithCyclesHasPerfsWeightInEachModule() throws IOException {

        // The others are too new for perf 6.1.
        Stream<String> names = Run.rowsOf(Files.readString(Checkout.publicFile("public/expected.tsv"))).stream()
                .filter(row -> row.get("events").contains("cycles")
                        && row.get("counted_by").startsWith("perf"))
                .map(row -> row.get("file"));
        return DynamicTest.stream(names, name -> name, name -> {
            Path recording = Checkout.publicFile("public/" + name);
            assertThat(analysed(recording, PerfReportTest::moduleOf))
                    .isNotEmpty()
                    .isEqualTo(reported(recording, "dso"));
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"page-faults:u", "{cpu-clock,page-faults}:uS", "{page-faults,task-clock}:uS", "page-faults:uS"})
    void freshRecordingHasPerfsWeightInEachFunction(String events) throws Exception {
        shop.run("gcc -O1 -fno-omit-frame-pointer faults.c -o faults && perf record -N -o perf.data -k mono -g"
                + " --user-callchains -e '" + events + "' ./faults");
        Path recording = shop.file("perf.data");
        Map<List<String>, Long> byFunction = reported(recording, "sym");
        byFunction.keySet().removeIf(key -> !key.getLast().matches("quickly|slowly"));

        assertThat(byFunction.keySet().stream().map(List::getFirst).distinct()).hasSameSizeAs(events.split(","));
        assertThat(analysed(recording, row -> row.get("function"))).containsAllEntriesOf(byFunction);
        assertThat(analysed(recording, PerfReportTest::moduleOf)).isEqualTo(reported(recording, "dso"));
    }
}
