package dev.hotline.perf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hotline.formats.jfr.JfrReader;
import dev.hotline.formats.jfr.chunk.Chunks;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.perf.capture.Capture;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.sink.MemorySink;
import dev.hotline.protocol.CountSink;
import dev.hotline.resolver.InProcessResolver;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.runtimes.classes.ClassFiles;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.testkit.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each of JFR's events stands for. */
class JfrEventsTest {
    private static final String MALLOC = "profiler.Malloc" + JfrWriter.TAKEN + " size:long";
    private static final String LEAF = "p/A.f 3 2 Interpreted";

    @TempDir
    Path folder;

    private static List<LineRow> rowsOf(Path file) throws IOException {
        List<LineRow> rows = new ArrayList<>();
        CountSink sink = new CountSink() {
            @Override
            public void line(LineRow row) {
                if (row.counts().self() > 0) rows.add(row);
            }

            @Override
            public void stacks(Series series, MergedStacks stacks) {}
        };
        try (InProcessResolver resolver = new InProcessResolver(new ResolverSettings(Set.of("pid"), 0), sink);
                HotlineProducer producer =
                        HotlineProducer.builder().blocking().writeTo(new MemorySink(resolver::receive))) {
            new Capture(file, JitOptions.DEFAULT, _ -> {})
                    .replay(producer, new ProcessLabels("test", "", Map.of()), Instant.now(), () -> {});
        }
        return rows;
    }

    /** Each sample as {@code EVENT, MEASURE: WEIGHT UNIT}, in order of time. */
    private List<String> samplesOf(JfrWriter jfr) throws IOException {
        return takenOf(jfr).stream()
                .map(taken ->
                        taken.event().name() + ", " + taken.event().measure().label() + ": " + taken.weight() + " "
                                + taken.event().unit())
                .toList();
    }

    private List<JfrReader.Taken> takenOf(JfrWriter jfr) throws IOException {
        List<JfrReader.Taken> taken = new ArrayList<>();
        JfrReader reader = new JfrReader(ClassFiles.ofThisJdk(), true, _ -> {}, _ -> {});
        reader.open(new Chunks(jfr.writeTo(folder)));
        reader.readAvailable(taken::add);
        return taken;
    }

    @Test
    void jdksSamplesAreBareButForThoseOfCpuTime() throws IOException {
        JfrWriter jfr = new JfrWriter("jdk.CPUTimeSample" + JfrWriter.TAKEN + " samplingPeriod:long")
                .add("jdk.ExecutionSample", 1, 1, 0)
                .add("jdk.CPUTimeSample", 2, 1, 0, 4_000_000)
                .add("jdk.JavaMonitorEnter", 3, 50, 1, 0);

        assertThat(samplesOf(jfr))
                .containsExactly(
                        "execution, amount: 1 samples",
                        "cpu-time, cpu time: 4000000 nanoseconds",
                        "lock, time: 50 nanoseconds");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cpu    | perf_events | 1000000 | cpu, cpu time: 1000000 nanoseconds
            itimer | itimer      | 0       | cpu, cpu time: 10000000 nanoseconds
            cpu    | ctimer      | 1000000 | cpu, amount: 1 samples
            wall   | wall        | 0       | wall, time: 50000000 nanoseconds
            cycles | perf_events | 1000000 | cycles, amount: 1 samples
            """)
    void asyncProfilersSampleIsTimeOnlyWhereItsPeriodIsTrue(
            String event, String engine, String interval, String expected) throws IOException {
        JfrWriter jfr = new JfrWriter(MALLOC, JfrWriter.SETTING)
                .add("jdk.ExecutionSample", 1, 1, 0)
                .set("jdk.JVMInformation", "event", event)
                .set("jdk.JVMInformation", "engine", engine)
                .set("jdk.ExecutionSample", "interval", interval);

        assertThat(samplesOf(jfr)).containsExactly(expected);
    }

    @Test
    void chunkThatHasLostItsSettingsGetsNoMadeUpPeriod() throws IOException {
        JfrWriter jfr = new JfrWriter("profiler.WallClockSample" + JfrWriter.TAKEN + " samples:int")
                .add("jdk.ExecutionSample", 1, 1, 0)
                .add("profiler.WallClockSample", 2, 1, 0, 3);

        assertThat(samplesOf(jfr)).containsExactly("cpu, amount: 1 samples", "wall, amount: 3 samples");
    }

    @Test
    void nativeAllocationIsChargedToMallocsCallerAndStandsForItsInterval() throws IOException {
        JfrWriter jfr = new JfrWriter(MALLOC, JfrWriter.SETTING).set("profiler.Malloc", "nativemem", "1000");
        int stack = jfr.stack("malloc_hook 0 0 Native", "inflateInit 0 0 Native", LEAF);
        jfr.add("profiler.Malloc", 1, 1, stack, 24).add("profiler.Malloc", 2, 1, stack, 5000);

        assertThat(samplesOf(jfr)).containsExactly("malloc, amount: 1000 bytes", "malloc, amount: 5000 bytes");
        assertThat(Result.of(folder).stacks()).isEqualTo(Map.of("inflateInit < p.A.f p/A.java:3", 2L));
    }

    @Test
    void datadogsSamplesHaveTheirOwnIntervalsAndWeights() throws IOException {
        JfrWriter jfr = new JfrWriter(
                        "profiler.Log startTime:long",
                        JfrWriter.SETTING,
                        "datadog.ExecutionSample" + JfrWriter.TAKEN + " weight:long",
                        "datadog.MethodSample" + JfrWriter.TAKEN + " weight:long",
                        "datadog.ObjectSample" + JfrWriter.TAKEN + " size:long weight:float",
                        "datadog.HeapLiveObject" + JfrWriter.TAKEN + " size:long weight:float")
                .set("datadog.ExecutionSample", "interval", "10000000")
                .set("datadog.MethodSample", "interval", "20000000")
                .add("datadog.ExecutionSample", 1, 1, 0, 1)
                .add("datadog.MethodSample", 2, 1, 0, 3)
                .add("datadog.ObjectSample", 3, 1, 0, 24, 100.5f)
                .add("datadog.HeapLiveObject", 4, 1, 0, 16, 2.5f);

        assertThat(samplesOf(jfr))
                .containsExactly(
                        "cpu, cpu time: 10000000 nanoseconds",
                        "wall, time: 60000000 nanoseconds",
                        "datadog-alloc, amount: 2412 bytes",
                        "live, level: 40 bytes");
    }

    @Test
    void liveObjectsAreOneSnapshot() throws IOException {
        JfrWriter jfr = new JfrWriter(
                        "profiler.LiveObject" + JfrWriter.TAKEN + " allocationSize:long", JfrWriter.SETTING)
                .set("profiler.LiveObject", "alloc", "1024")
                .add("profiler.LiveObject", 1, 1, 0, 16)
                .add("profiler.LiveObject", 900, 1, 0, 4096);

        assertThat(samplesOf(jfr)).containsExactly("live, level: 1024 bytes", "live, level: 4096 bytes");
        assertThat(takenOf(jfr)).map(JfrReader.Taken::timeNanos).containsOnly(1_700_000_000_000_001_000L);
    }

    @Test
    void eventsWithStacksThatAreNotReadAreNamedAndSoAreImpossibleWeights() throws IOException {
        JfrWriter jfr = new JfrWriter("my.Query" + JfrWriter.TAKEN, "my.Gauge startTime:long");
        int stack = jfr.stack(LEAF);
        jfr.add("my.Query", 1, 1, stack).add("my.Query", 2, 1, stack).add("my.Gauge", 3);
        Path file = jfr.add("jdk.JavaMonitorEnter", 3, 50, 1, stack)
                .add("jdk.JavaMonitorEnter", 3, -50, 1, stack)
                .writeTo(folder);

        Result result = Result.of(file);

        assertThat(result.samplesByEvent()).isEqualTo(Map.of("lock", 1L));
        assertThat(result.warnings())
                .containsExactly(
                        file + ": these events are not read: my.Query (2).",
                        file + ": events with a negative or impossible weight are left out: 1.");
    }

    @Test
    void processHasThePidThatItsChunksStateOrNone() throws IOException {
        Bytes joined = new Bytes();
        for (int pid : new int[] {0, 41, 42}) {
            JfrWriter jfr = new JfrWriter();
            if (pid > 0) jfr.add("jdk.JVMInformation", 1, "", pid);
            joined.add(jfr.add("jdk.ExecutionSample", 2, 1, jfr.stack(LEAF)).toArray());
        }

        assertThat(rowsOf(Files.write(folder.resolve("a.jfr"), joined.toArray())))
                .map(row -> row.series().labels().getOrDefault("pid", "none") + " "
                        + row.site().position().line())
                .containsExactlyInAnyOrder("none 3", "41 3", "42 3");
    }

    /** With classes of the JDK, whose files are no guess. */
    private Path sampledAt(String jvmArguments, String leafType) throws IOException {
        JfrWriter jfr = new JfrWriter();
        if (!jvmArguments.equals("unstated")) jfr.add("jdk.JVMInformation", 1, jvmArguments, 7);
        int stack = jfr.stack("java/util/Arrays.fill 9 1 " + leafType, "java/util/BitSet.clear 3 2 JIT compiled");
        return jfr.add("jdk.ExecutionSample", 2, 1, stack)
                .add("jdk.JavaMonitorEnter", 3, 50, 1, jfr.stack("java/util/BitSet.set 5 0 JIT compiled"))
                .writeTo(folder);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -Xmx1g                                                       | true
            unstated                                                     | true
            -Dlib=libasyncProfiler.so -agentpath:/hotline/libother.so    | true
            -XX:-DebugNonSafepoints -agentpath:/a/libasyncProfiler.so    | true
            -XX:+DebugNonSafepoints -XX:-DebugNonSafepoints              | true
            -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints       | false
            -agentpath:/my tools/libasyncProfiler.so=start,file=/a/b.jfr | false
            -Xmx1g -agentpath:libhotline.so                              | false
            """)
    void compiledLeafIsInferredUnlessTheFileShowsAllPositions(String jvmArguments, boolean isInferred)
            throws IOException {
        Path file = sampledAt(jvmArguments, "JIT compiled");

        Result result = Result.of(file);

        assertThat(result.profile().events().stream()
                        .flatMap(EventProfile::stacks)
                        .flatMap(stack -> stack.frames().stream()))
                .map(
                        frame -> frame.site().position().line(),
                        frame -> frame.site().position().inferred())
                .containsExactlyInAnyOrder(tuple(9, isInferred), tuple(3, false), tuple(5, false));
        assertThat(result.warnings())
                .hasSize(isInferred ? 1 : 0)
                .allMatch(each -> each.contains("+DebugNonSafepoints"));
    }

    @Test
    void interpretedLeafIsSureAndACompiledOneIsUnknownWithNoInference() throws IOException {
        JitOptions noInference = new JitOptions(true, false);

        assertThat(Result.of(sampledAt("", "Interpreted"), noInference).stacks())
                .containsKey(
                        "java.util.Arrays.fill java/util/Arrays.java:9 < java.util.BitSet.clear java/util/BitSet.java:3");
        assertThat(Result.of(sampledAt("", "Inlined"), noInference).stacks())
                .containsOnlyKeys("java.util.BitSet.clear", "java.util.BitSet.set java/util/BitSet.java:5");
    }
}
