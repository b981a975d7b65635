package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.perf.capture.Capture;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.sink.MemorySink;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.code.Kind;
import dev.hotline.resolver.InProcessResolver;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.runtimes.classes.ClassFiles;
import dev.hotline.runtimes.hotspot.JvmDumpReader;
import dev.hotline.runtimes.jitdump.JitChange;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The library in C, in real JVMs. */
@Live
class HotSpotAgentTest {
    private static final String AGENT = " -agentpath:" + Jdks.AGENTS + "/libhotline.so=. ";
    private static final String SMALL_CACHE = " -XX:ReservedCodeCacheSize=3m -XX:+PreserveFramePointer ";

    private static Workshop shop;

    @BeforeAll
    static void build(@TempDir Path folder) throws Exception {
        shop = Jdks.withPrograms(folder);
    }

    @BeforeEach
    void clear() throws Exception {
        shop.run("rm -f jvm-*.dump perf.data");
    }

    private static JvmDumpReader dump() throws Exception {
        JvmDumpReader dump =
                new JvmDumpReader(shop.file(shop.run("ls jvm-*.dump").strip()), ClassFiles.ofThisJdk(), true, 0);
        dump.read(Long.MAX_VALUE);
        return dump;
    }

    private static List<JitChange.Load> loads(List<JitChange> changes) {
        return changes.stream()
                .filter(JitChange.Load.class::isInstance)
                .map(JitChange.Load.class::cast)
                .toList();
    }

    @ParameterizedTest
    @CsvSource({"17, G1", "17, Z", "17, Serial", "25, G1", "25, Z", "25, Parallel", "25, Shenandoah"})
    void everyBlobThatARealJvmReportsHasItsKind(int release, String collector) throws Exception {
        shop.run(Jdks.java(release) + AGENT + "-Xbatch -XX:+Use" + collector + "GC Slow");

        Map<Kind, List<String>> tables = loads(dump().takeThrough(Long.MAX_VALUE)).stream()
                .map(load -> load.code().toWire())
                .collect(Collectors.groupingBy(
                        code -> Kind.ofWireNumber(code.getKindValue()),
                        Collectors.mapping(
                                code -> code.getTable().toStringUtf8().replaceAll("[^ -~]", ""), Collectors.toList())));

        assertThat(tables.get(Kind.UNKNOWN)).isNull();
        Map.of(
                        Kind.INTERPRETED, "Interpreter",
                        Kind.ADAPTER, "I2C/C2I",
                        Kind.STUB, "call_stub",
                        Kind.NATIVE_WRAPPER, "java.lang.",
                        Kind.DEOPTIMIZATION, "DeoptimizationBlob",
                        Kind.UNCOMMON_TRAP, "UncommonTrapBlob",
                        Kind.EXCEPTION, "ExceptionBlob",
                        Kind.SAFEPOINT, "SafepointBlob",
                        Kind.BASELINE, "Slow.branch",
                        Kind.OPTIMIZED, "Slow.branch")
                .forEach((kind, name) ->
                        assertThat(tables.get(kind)).as(kind.label()).anyMatch(table -> table.contains(name)));
        if (release == 17) assertThat(tables.get(Kind.BUFFER)).anyMatch(table -> table.contains("InlineCacheBuffer"));
    }

    @ParameterizedTest
    @ValueSource(ints = {17, 25})
    void inACacheThatIsReusedNoSampleGoesToAMethodThatWasGone(int release) throws Exception {
        Map<String, String> classByThread = shop.run(
                        Workshop.PERF + "-q -- " + Jdks.java(release) + AGENT + SMALL_CACHE + "Churn 8")
                .lines()
                .filter(line -> line.matches("\\d+ Made\\d+"))
                .collect(Collectors.toMap(line -> line.split(" ", 2)[0], line -> line.split(" ", 2)[1]));
        List<LineRow> rows = new ArrayList<>();
        CountSink sink = new CountSink() {
            @Override
            public void line(LineRow row) {
                if (String.valueOf(row.site().position().function().name()).startsWith("Made")) rows.add(row);
            }

            @Override
            public void stacks(Series series, MergedStacks stacks) {}
        };

        try (InProcessResolver resolver = new InProcessResolver(new ResolverSettings(Set.of("thread"), 0), sink);
                HotlineProducer producer =
                        HotlineProducer.builder().blocking().writeTo(new MemorySink(resolver::receive))) {
            new Capture(shop.folder(), JitOptions.DEFAULT, _ -> {})
                    .replay(producer, new ProcessLabels("test", "", Map.of()), Instant.now(), () -> {});
        }

        assertThat(rows)
                .allSatisfy(row -> assertThat(row.site().position().function().name())
                        .startsWith(classByThread.get(row.series().labels().get("thread")) + "."));
        assertThat(rows.stream().map(row -> row.series().labels()).distinct())
                .hasSizeGreaterThan(classByThread.size() / 3);
        List<JitChange.Load> made = loads(dump().takeThrough(Long.MAX_VALUE)).stream()
                .filter(load -> load.code().toWire().getTable().toStringUtf8().contains("Made"))
                .toList();
        assertThat(made.stream()
                        .filter(later -> made.stream()
                                .anyMatch(earlier -> earlier.time() < later.time()
                                        && earlier.address() < later.address() + later.sizeBytes()
                                        && later.address() < earlier.address() + earlier.sizeBytes())))
                .as("methods at a reused address")
                .hasSizeGreaterThan(20);
    }

    @ParameterizedTest
    @ValueSource(ints = {17, 25})
    void addressSanitizerFindsNothingWhileClassesAreUnloaded(int release) throws Exception {
        shop.run("JAVA_HOME=" + Jdks.home(release) + " CC=gcc " + Run.HOME
                + "/ingest/jvm-agent/compile.sh checked.so -fsanitize=address");

        // The VM handles its own faults, and frees nothing as it exits.
        String out = shop.run("ASAN_OPTIONS=handle_segv=0:detect_leaks=0 LD_PRELOAD=$(gcc -print-file-name=libasan.so) "
                + Jdks.java(release) + " -agentpath:$PWD/checked.so=. " + SMALL_CACHE + "Churn 5 2>&1");

        assertThat(out).contains("Made100").doesNotContain("Sanitizer");
        JvmDumpReader dump = dump();
        assertThat(dump.warnings(true)).isEmpty();
        assertThat(dump.takeThrough(Long.MAX_VALUE))
                .filteredOn(JitChange.Unload.class::isInstance)
                .hasSizeGreaterThan(20);
    }

    @Test
    void fullDiskStopsTheFileAndNotTheJvm() throws Exception {
        String out = shop.run(
                "unshare --mount true || exit 127; mkdir -p small; unshare --mount bash -ec 'mount -t tmpfs -o size=64k none small; "
                        + Jdks.java(25) + AGENT.replace("=. ", "=small ") + "shop.Hot 300 2>&1; cp small/* .'");

        assertThat(out).contains("No space left on device", "done");
        assertThat(dump().warnings(true))
                .map(Object::toString)
                .anyMatch(warning -> warning.contains("as on a full disk"))
                .anyMatch(warning -> warning.contains("-XX:+PreserveFramePointer"));
    }

    @Test
    void jvmRunsOnWithNoFolderOrNoJvmci() throws Exception {
        assertThat(shop.run(Jdks.java(25) + AGENT.replace("=. ", "=missing ") + "-javaagent:" + Jdks.AGENTS
                        + "/hotline-vm-profiles.jar shop.Hot 0 2>&1"))
                .contains("missing/jvm-", "No such file", "-XX:+EnableJVMCI", "done");
        assertThat(shop.run(Jdks.java(25) + " --add-modules java.instrument --limit-modules java.instrument -javaagent:"
                        + Jdks.AGENTS + "/hotline-vm-profiles.jar shop.Hot 0 2>&1"))
                .contains("JVMCI", "done");
    }
}
