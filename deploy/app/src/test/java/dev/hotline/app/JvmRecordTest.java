package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The launcher's {@code record}, on real JVMs. */
@Live
class JvmRecordTest {
    private static Workshop shop;

    @BeforeAll
    static void build(@TempDir Path folder) throws Exception {
        shop = Jdks.withPrograms(folder.resolve("the work"));
    }

    /** Returns what it printed. The capture is then in {@code capture}. */
    private static String record(String arguments) throws Exception {
        return shop.run("rm -rf capture; HOTLINE_JAVA_OPTS=-Xmx512m " + Run.HOME + "/hotline record --output capture "
                + arguments);
    }

    private static Run analyze(String flags) {
        return Run.of((Object[]) ("analyze\t" + shop.file("capture") + "\t" + flags.replace(' ', '\t')).split("\t", 0));
    }

    private static List<Map<String, String>> where(List<Map<String, String>> rows, String column, String value) {
        return rows.stream().filter(row -> row.get(column).equals(value)).toList();
    }

    private static String slow(String comment) throws Exception {
        return Jdks.lineOf(shop, "Slow.java", comment);
    }

    @ParameterizedTest
    @CsvSource({"17, perf", "17, async-profiler", "25, perf", "25, async-profiler"})
    void plantedLineInAnInlinedMethodComesFirst(int release, String sampler) throws Exception {
        assertThat(record("--sampler " + sampler + " -- " + Jdks.java(release) + " shop.Hot 1500"))
                .containsPattern("position.*\n.*% +shop/Hot.java:22 +Mixer.mix +C2");

        shop.run("mv classes away");
        List<Map<String, String>> frames =
                analyze("--by stack --format tsv --no-symbols").rows();
        shop.run("mv away classes");
        assertThat(frames.subList(0, 2))
                .map(
                        row -> row.get("file"),
                        row -> row.get("line"),
                        row -> row.get("inlined"),
                        row -> row.get("inferred"))
                .startsWith(tuple("shop/Hot.java", "22", "true", "false"));
        assertThat(frames.get(1)).containsEntry("function", "shop.Hot.spin").containsEntry("line", "13");
    }

    @ParameterizedTest
    @CsvSource({"17, perf", "17, async-profiler", "25, perf", "25, async-profiler"})
    void stackThroughALambdaAndJniIsTheVmsOwn(int release, String sampler) throws Exception {
        shop.run("gcc -O2 -g -fno-omit-frame-pointer -shared -fPIC -I" + Jdks.home(25)
                + "/include{,/linux} crossing.c -o libcrossing.so");
        // perf can name no method that is interpreted.
        String flags =
                " -Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=CompileThresholdScaling,Crossing::main,0.001 ";
        List<Map<String, String>> frames = where(
                Run.rowsOf(record("--by stack --format tsv --sampler " + sampler + " -- " + Jdks.java(release) + flags
                        + "Crossing")),
                "stack",
                "1");

        assertThat(where(frames, "file", "Crossing.java"))
                .map(row -> row.get("function") + ":" + (row.get("line").isEmpty() ? "0" : row.get("line")))
                .isEqualTo(Files.readAllLines(shop.file("seen")));
        assertThat(frames)
                .map(row -> row.get("function"))
                .containsSubsequence("Crossing.spin", "Java_Crossing_across", "Crossing.across");
        assertThat(where(frames, "hidden", "true")).isEmpty();
        assertThat(where(
                        where(
                                analyze("--by stack --format tsv --show-hidden --no-symbols")
                                        .rows(),
                                "stack",
                                "1"),
                        "hidden",
                        "true"))
                .map(row -> row.get("function"))
                .contains("Crossing$$Lambda.applyAsLong");
    }

    @ParameterizedTest
    @ValueSource(ints = {17, 25})
    void whyALineIsSlowShowsAtThatLine(int release) throws Exception {
        String table = record("--event cpu,alloc --vm-profiles --limit 0 -- " + Jdks.java(release) + " -Xbatch Slow");

        List<Map<String, String>> vm = where(analyze("--by vm --format tsv").rows(), "file", "Slow.java");
        assertThat(shares(vm, slow("branch"), "outcome_line")).containsEntry(slow("often"), 90L);
        assertThat(shares(vm, slow("switch"), "outcome")).isEqualTo(Map.of("case 0", 5L, "case 1", 5L, "default", 90L));
        assertThat(shares(vm, slow("receivers"), "outcome"))
                .isEqualTo(Map.of("Slow$Square", 75L, "Slow$Triangle", 25L));
        List<Map<String, String>> calls = where(vm, "type", "call");
        assertThat(where(calls, "line", slow("throws")))
                .map(row -> row.get("exception_seen"))
                .containsExactly("true");
        assertThat(where(calls, "line", slow("receivers")))
                .map(row -> row.get("exception_seen"))
                .containsOnly("false");
        assertThat(where(vm, "type", "method"))
                .map(row -> row.get("function"), row -> row.get("deoptimizations"))
                .contains(tuple("Slow.neverRun", ""), tuple("Slow.branch", "0"), tuple("Slow.surprise", "1"));
        assertThat(analyze("--by vm --format json").out())
                .containsPattern("\"Slow.neverRun\",[^}]*\"deoptimizations\":null");
        assertThat(analyze("--by vm").out()).contains("Slow.neverRun, deoptimizations of the method: unknown");

        List<Map<String, String>> rows = where(analyze("--format tsv").rows(), "file", "Slow.java");
        assertThat(where(where(rows, "event", "deoptimization"), "line", slow("deoptimizes")))
                .map(row -> row.get("deopt_reason"), row -> row.get("self"))
                .containsExactly(tuple("unstable_if", "1"));
        Map<String, String> allocation = where(rows, "event", "alloc").getFirst();
        assertThat(allocation)
                .containsEntry("line", slow("allocates"))
                .containsEntry("unit", "bytes")
                .containsEntry("tier", "");
        assertThat(Long.valueOf(allocation.get("self_weight"))).isCloseTo(200_000L * 10_000, withinPercentage(10));
        assertThat(table)
                .containsPattern("\n[12]\\.\\d\\d GB .* Slow.java:" + slow("allocates") + " ")
                .containsPattern("Slow.java:" + slow("deoptimizes") + " .*\n +> branch, [\\d,]+ times: >99.9% to line");
    }

    private static Map<String, Long> shares(List<Map<String, String>> vm, String line, String key) {
        return where(vm, "line", line).stream()
                .filter(row -> !row.get("probability").isEmpty())
                .collect(Collectors.toMap(
                        row -> row.get(key), row -> Math.round(100 * Double.parseDouble(row.get("probability")))));
    }

    @Test
    void waitsShowAtTheirLinesInNanoseconds() throws Exception {
        List<Map<String, String>> rows =
                Run.rowsOf(record("--event lock,wall --format tsv -- " + Jdks.java(25) + " Waits"));

        Map<List<String>, Long> nanos =
                Run.sums(where(rows, "file", "Waits.java"), "total_weight", "event", "unit", "line");
        assertThat(nanos.get(List.of("lock", "nanoseconds", Jdks.lineOf(shop, "Waits.java", "waits"))))
                .isGreaterThan(990_000_000);
        assertThat(nanos.get(List.of("wall", "nanoseconds", Jdks.lineOf(shop, "Waits.java", "sleeps"))))
                .isGreaterThan(300_000_000);
    }

    @Test
    void jdksOwnRecordingGivesItsLinesAndACutOneItsWholeChunks() throws Exception {
        // Once it is inlined, this sampler cannot see it.
        shop.run(Jdks.java(17) + " -XX:CompileCommand=exclude,shop.Mixer::mix"
                + " -XX:StartFlightRecording=filename=own.jfr,settings=profile shop.Hot 1000");
        Map<List<String>, Long> expected = RecordingFile.readAllEvents(shop.file("own.jfr")).stream()
                .filter(event -> event.getEventType().getName().equals("jdk.ExecutionSample"))
                .map(event -> event.getStackTrace().getFrames().getFirst())
                .filter(leaf -> leaf.getMethod().getType().getName().startsWith("shop."))
                .collect(Collectors.groupingBy(
                        leaf -> List.of(leaf.getBytecodeIndex() < 0 ? "" : leaf.getLineNumber() + ""),
                        Collectors.counting()));
        byte[] chunk = Files.readAllBytes(shop.file("own.jfr"));
        byte[] cut = Arrays.copyOf(chunk, chunk.length * 3 / 2);
        System.arraycopy(chunk, 0, cut, chunk.length, chunk.length / 2);
        Path file = Files.write(Files.createDirectory(shop.file("elsewhere")).resolve("cut.bin"), cut);

        Run run = Run.of("analyze", file, "--format", "tsv");

        List<Map<String, String>> rows = run.rows().stream()
                .filter(row -> row.get("file").startsWith("shop/"))
                .toList();
        assertThat(Run.sums(where(rows, "event", "execution"), "self", "line"))
                .isNotEmpty()
                .isEqualTo(expected);
        assertThat(run.err()).contains("cut.bin, byte " + chunk.length + ": the chunk here is unfinished");
        assertThat(run.err()).containsOnlyOnce("-XX:+DebugNonSafepoints");
        assertThat(Run.of("analyze", shop.file("own.jfr")).out())
                .contains("execution: ")
                .doesNotContain("garbage collector");
        // Its classes are not at hand, and Mixer's file is not named after it.
        assertThat(where(rows, "function", "shop.Mixer.mix"))
                .isNotEmpty()
                .allMatch(row -> row.get("inferred").equals("true"));
    }

    @Test
    void stackOfAVirtualThreadThatHasWaitedCountsAsCut() throws Exception {
        Files.writeString(shop.file("Yields.txt"), """
                class Yields {
                    static long sum = 1;

                    static void turn() {
                        Thread.yield();
                        for (int i = 0; i < 2_000; i++) sum += sum % 1_000_003;
                    }

                    static void descend(int depth) {
                        if (depth > 0) descend(depth - 1);
                        else for (int round = 0; round < 100_000; round++) turn();
                    }

                    public static void main(String[] arguments) throws InterruptedException {
                        Thread.startVirtualThread(() -> descend(500)).join();
                    }
                }
                """);

        assertThat(record("-- " + Jdks.java(25) + " --source 25 Yields.txt"))
                .contains("A virtual thread's are cut once it has waited");
    }

    @Test
    void killedJvmGivesAllThatCameBefore() throws Exception {
        assertThat(record(
                        "--sampler perf -- timeout -s KILL 3 " + Jdks.java(25) + " shop.Hot 100000 || echo status $?"))
                .containsPattern("position.*\n.*% +shop/Hot.java:22 ")
                .endsWith("status 137\n");
    }

    @Test
    void commandWithNoJvmGetsTheCure() throws Exception {
        assertThat(record("--sampler async-profiler true 2>&1 || true"))
                .contains("no JVM has written any samples", "--sampler perf");
    }
}
