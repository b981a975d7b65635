package dev.hotline.perf;

import static dev.hotline.perf.PerfDataWriter.KERNEL;
import static dev.hotline.perf.PerfDataWriter.USER;
import static dev.hotline.testkit.Fuzzing.check;
import static dev.hotline.testkit.Fuzzing.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.github.luben.zstd.Zstd;
import dev.hotline.perf.JitDumpWriter.Row;
import dev.hotline.perf.JvmDumpWriter.Scope;
import dev.hotline.perf.capture.Capture;
import dev.hotline.perf.records.PerfStream;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.runtimes.hotspot.VmProfileFile;
import dev.hotline.runtimes.jitdump.JitDumpReader;
import dev.hotline.testkit.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each input is one file of a capture whose others are sound, and goes all the way to the resolver. */
class CaptureFuzzTest {
    private static final long T = 100_000_000_000L;
    private static final long CODE = 0x1000;
    private static final long KERNEL_TEXT = 0xffffffff81000000L;
    /** With no source maps, so that no path in an input is opened. */
    private static final JitOptions OPTIONS = new JitOptions(false, true);

    /** A replay waits for the producer's threads, and so takes as long as many readings. */
    private static final int REPLAY_EVERY = Integer.getInteger("hotline.fuzz.replayEvery", 1);

    private static final byte[] SAMPLES = samples().fileForm(true);
    private static final byte[] LOGGED_DUMP = JitDumpWriter.v8()
            .load(T + 3_020_000, CODE, 64, "JS:*outer /a.js:1:1")
            .bytes();

    @TempDir
    Path folder;

    private static PerfDataWriter samples() {
        PerfDataWriter perf = new PerfDataWriter().comm(1, 1, true).map(2, 1, CODE, 0x10000, 0, "//anon");
        for (int at = 0; at < 12; at++) perf.sample(T + at * 50_000_000L, 1, CODE + 24L * at, CODE + 16, CODE + 0x110);
        return perf;
    }

    private void analyzeWith(String name, byte[] content) throws Throwable {
        Files.write(folder.resolve("perf.data"), SAMPLES);
        Files.write(folder.resolve(name), content);
        if (Arrays.hashCode(content) % REPLAY_EVERY == 0) check(() -> Result.of(folder, OPTIONS));
        else check(() -> new Capture(folder, OPTIONS, _ -> {}).end());
    }

    private static PerfDataWriter everyRecord() {
        return samples()
                .event(PerfDataWriter.PAGE_FAULTS, PerfDataWriter.USUAL_FIELDS, 0)
                .event(PerfDataWriter.PAGE_FAULTS, PerfDataWriter.USUAL_FIELDS | 0x10, 0xc)
                .record(
                        9,
                        2,
                        new Bytes().u64(3, CODE).u32(1, 1).u64(T, 1, 2, 5, 3, 6, 2, 2, PerfDataWriter.USER_DEFERRED, 7))
                .deferredChain(T + 1, 1, 7, CODE, CODE + 16)
                .buildId("12".repeat(20), "/bin/a")
                .mapKernel(KERNEL_TEXT, 0x1000, KERNEL_TEXT)
                .map(3, 1, 0x40000, 0x1000, 0, "/bin/a")
                .map(4, 1, 0x50000, 0x1000, 0, "/app/jit-1.dump")
                .fork(5, 2, 2, 1)
                .finishRound()
                .chain(T, 2, 1, KERNEL_TEXT + 8, KERNEL, KERNEL_TEXT + 8, USER, 0x40010)
                .exit(T + 1, 2, 2);
    }

    static Stream<byte[]> perfData() throws IOException {
        byte[] packed = Zstd.compress(everyRecord().records());
        return Stream.of(
                everyRecord().fileForm(true),
                everyRecord().fileForm(false),
                everyRecord().pipeForm(),
                new PerfDataWriter()
                        .record(83, 0, new Bytes().u64(packed.length).add(packed))
                        .fileForm(true),
                demoWithFewRecords());
    }

    /** It has the features that follow the records, which the writer has not. */
    private static byte[] demoWithFewRecords() throws IOException {
        ByteBuffer file = ByteBuffer.wrap(demo("perf.data")).order(ByteOrder.LITTLE_ENDIAN);
        int start = (int) file.getLong(40);
        int end = start + (int) file.getLong(48);
        int cut = start;
        while (cut < start + 3000) cut += Short.toUnsignedInt(file.getShort(cut + 6));
        int featureCount = Long.bitCount(file.getLong(72));
        for (int at = end; at < end + 16 * featureCount; at += 16) file.putLong(at, file.getLong(at) - (end - cut));
        file.putLong(48, cut - start);
        return new Bytes()
                .add(Arrays.copyOf(file.array(), cut))
                .add(Arrays.copyOfRange(file.array(), end, file.capacity()))
                .toArray();
    }

    private static byte[] demo(String glob) throws IOException {
        Path folder = Path.of(System.getProperty("hotline.home"), "deploy/examples/routes");
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, glob)) {
            return Files.readAllBytes(files.iterator().next());
        }
    }

    @MethodSource
    @FuzzTest
    void perfData(byte[] input) throws Throwable {
        Files.write(folder.resolve("jit-1.dump"), LOGGED_DUMP);
        analyzeWith("perf.data", input);
    }

    static Stream<byte[]> perfStream() {
        byte[] whole = everyRecord().pipeForm();
        // A finding: the events are declared again, after their samples.
        byte[] twice = new Bytes()
                .add(whole)
                .add(Arrays.copyOfRange(whole, 16, whole.length))
                .toArray();
        return Stream.of(whole, twice);
    }

    private static PerfStream.Listener listenerFor(Consumer<StackSample> samples) {
        return new PerfStream.Listener() {
            @Override
            public void change(ProcessChange change) {}

            @Override
            public void sample(StackSample sample) {
                samples.accept(sample);
            }

            @Override
            public void lost(long recordCount) {}
        };
    }

    @MethodSource
    @FuzzTest
    void perfStream(byte[] input) throws Throwable {
        PerfStream.Listener deaf = listenerFor(_ -> {});
        check(() -> PerfSamples.stream(input, deaf));
    }

    static Stream<byte[]> jitDump() throws IOException {
        Row[] rows = {new Row(0x40, 3, 1, "/a.js"), new Row(0x48, 9, 2, "/lib/b.js"), new Row(0x50, 4, 7, "/a.js")};
        return Stream.of(
                JitDumpWriter.v8()
                        .rows(T, CODE, rows)
                        .load(T, CODE, 64, "JS:*f /a.js:2:9")
                        .laggingRows(T, CODE + 0x100, rows)
                        .load(T, CODE + 0x100, 64, "JS:^g /a.js:1:1")
                        .move(T + 1, CODE, CODE + 0x80, 64)
                        .bytes(),
                JitDumpWriter.plain()
                        .rows(T, CODE, rows)
                        .load(T, CODE, 96, "Baseline: f (/a.js:2:9)")
                        .rows(T, CODE + 0x100, rows)
                        .load(T, CODE + 0x100, 96, "Ion: f (/a.js:2:9)")
                        .load(T, CODE + 0x80, 8, "py::f:/a.py")
                        .bytes(),
                Arrays.copyOf(demo("jit-*.dump"), 2000));
    }

    @MethodSource
    @FuzzTest
    void jitDump(byte[] input) throws Throwable {
        analyzeWith("jit-1.dump", input);
    }

    static Stream<byte[]> v8Log() {
        return texts("""
                v8-version,11,3,244,8,-node.38,0
                new,CodeRange,0x1000,0
                script-source,1,/a.js,one\\ntwo\\nthree
                script-source,2,/caf\\xe9.js,x\\x2Cy\\u2028z\\\\n
                code-creation,JS,10,1000,0x900006,20,inner /caf\\xe9.js:1:1,0x6000,~
                code-source-info,0x900006,2,0,6,C0O0,,
                sfi-move,0x6000,0x7000
                code-creation,JS,13,3000,0x1000,64,outer /a.js:1:1,0x5000,*
                code-source-info,0x1000,1,0,13,C0O0C8O5I1C16O9I2,F0O4F0O2I0FO8,S0x7000
                code-creation,JS,13,9000,0x1100,64,later /a.js:2:1,0x5100,*
                code-source-info,0x1100,1,4,7,C0O4C8O5,,
                code-move,0x1100,0x1080
                """);
    }

    @MethodSource
    @FuzzTest
    void v8Log(byte[] input) throws Throwable {
        Files.write(folder.resolve("jit-1.dump"), LOGGED_DUMP);
        analyzeWith("isolate-0x1f-1-v8.log", input);
    }

    static Stream<byte[]> perfMap() {
        return texts("""
                1000 30 JS:*f /a.js:2:9
                0x1010 0x10 int A.b(int, int)\r
                1030 20 Wasm: a.wasm: Function add [baseline] (WASM:2)
                1050 20 IonIC: GetProp.NativeSlot : f (a.js:3:9)
                1070 20 void [App] A::B()[OptimizedTier1]
                1100 20 Builtin:ArraySort
                """);
    }

    @MethodSource
    @FuzzTest
    void perfMap(byte[] input) throws Throwable {
        analyzeWith("perf-1.map", input);
    }

    static Stream<byte[]> jvmDump() throws IOException {
        return Stream.of(new JvmDumpWriter(T)
                .stub(T, CODE + 0x100, 32, "copy", CODE + 0x100, 64, "StubRoutines")
                .method(T, CODE, 64, "f", 0, new Scope(8, "f@-1"), new Scope(16, "f@1 hidden@0 g@2"))
                .unload(T + 100_000_000, CODE)
                .method(T + 200_000_000, CODE, 200, "g", JvmDumpWriter.SAFEPOINTS_ONLY, new Scope(16, "g@1"))
                .classPath(Path.of("/nowhere"), "classes")
                .inKotlin(KotlinTest.LINES, KotlinTest.MAP)
                .method(T + 300_000_000, CODE, 64, "f", 0, new Scope(8, "f@3"), new Scope(16, "f@6"))
                .toArray());
    }

    @MethodSource
    @FuzzTest
    void jvmDump(byte[] input) throws Throwable {
        analyzeWith("jvm-1.dump", input);
    }

    static Stream<byte[]> vmProfiles() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        for (Object field : List.of(
                0x484c5650,
                1,
                0,
                0,
                '\1',
                "Lp/A;",
                "f",
                "()V",
                "A.java",
                3,
                0,
                '\1',
                4,
                5,
                6,
                "TRUE",
                1,
                "[Lp/B;",
                7,
                0x3ff00000,
                0,
                '\0',
                '\0')) {
            if (field instanceof Integer number) out.writeInt(number);
            else if (field instanceof Character flag) out.writeByte(flag);
            else out.writeUTF((String) field);
        }
        return Stream.of(bytes.toByteArray());
    }

    @MethodSource
    @FuzzTest
    void vmProfiles(byte[] input) throws Throwable {
        check(() -> VmProfileFile.read(Files.write(folder.resolve("jvm-1.profiles"), input), _ -> {}));
    }

    /** Reads a seed as its target does, and fails if any of it is taken for damage. */
    private Result readSeed(String name, byte[] seed) throws IOException {
        Files.write(folder.resolve("perf.data"), SAMPLES);
        Files.write(folder.resolve(name), seed);
        Result result = Result.of(folder, OPTIONS);
        assertThat(result.warnings()).noneMatch(warning -> warning.matches("(?s).*, (byte|line) \\d.*"));
        return result;
    }

    private String stacksOfSeed(String name, byte[] seed) throws IOException {
        return String.join("\n", readSeed(name, seed).stacks().keySet());
    }

    @Test
    void perfDataSeedsAreRead() throws IOException {
        Files.write(folder.resolve("jit-1.dump"), LOGGED_DUMP);
        List<byte[]> seeds = perfData().toList();

        for (byte[] written : seeds.subList(0, 3))
            assertThat(readSeed("perf.data", written).samplesByEvent()).containsEntry("cpu-clock", 13L);
        // The compressed seed declares only one event, so the page fault counts towards it too.
        assertThat(readSeed("perf.data", seeds.get(3)).samplesByEvent()).containsEntry("cpu-clock", 14L);
        Files.write(folder.resolve("perf.data"), seeds.getLast());
        assertThat(new Capture(folder, OPTIONS, _ -> {}).host()).isNotEmpty();
    }

    @Test
    void perfStreamSeedIsRead() throws IOException {
        List<StackSample> samples = new ArrayList<>();
        byte[] seed = perfStream().findFirst().orElseThrow();

        PerfSamples.stream(seed, listenerFor(samples::add));

        assertThat(samples).hasSizeGreaterThanOrEqualTo(13);
    }

    @Test
    void jitDumpSeedsAreRead() throws IOException {
        List<byte[]> seeds = jitDump().toList();

        assertThat(stacksOfSeed("jit-1.dump", seeds.get(0))).contains("f /lib/b.js:9:2", "g /a.js:3:1");
        assertThat(stacksOfSeed("jit-1.dump", seeds.get(1))).containsPattern("(?m)^f\\b");
        assertThat(new JitDumpReader(Files.write(folder.resolve("jit-1.dump"), seeds.get(2))).readAvailable())
                .isNotEmpty();
    }

    @ParameterizedTest
    @MethodSource("v8Log")
    void v8LogSeedGivesItsInlinedCall(byte[] seed) throws IOException {
        Files.write(folder.resolve("jit-1.dump"), LOGGED_DUMP);

        assertThat(stacksOfSeed("isolate-0x1f-1-v8.log", seed)).contains("inner /café.js:", "outer /a.js:");
    }

    @ParameterizedTest
    @MethodSource("perfMap")
    void perfMapSeedNamesItsCode(byte[] seed) throws IOException {
        assertThat(stacksOfSeed("perf-1.map", seed)).contains("A.b", "add", "ArraySort");
    }

    @ParameterizedTest
    @MethodSource("jvmDump")
    void jvmDumpSeedNamesItsCode(byte[] seed) throws IOException {
        assertThat(stacksOfSeed("jvm-1.dump", seed)).contains("copy < p.A.f");
    }

    @ParameterizedTest
    @MethodSource("vmProfiles")
    void vmProfilesSeedHasItsInstruction(byte[] seed) throws IOException {
        List<Object> warnings = new ArrayList<>();

        assertThat(VmProfileFile.read(Files.write(folder.resolve("jvm-1.profiles"), seed), warnings::add))
                .singleElement()
                .satisfies(method ->
                        assertThat(method.getInstructions(0).getExecutions()).isEqualTo(6));
        assertThat(warnings).isEmpty();
    }
}
