package dev.hotline.perf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.perf.JvmDumpWriter.Scope;
import dev.hotline.perf.capture.Capture;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.store.profile.EventProfile;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.Label;
import java.lang.classfile.attribute.SourceDebugExtensionAttribute;
import java.lang.classfile.attribute.SourceFileAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A class laid out as Kotlin's compiler would lay out this, with one bytecode for each step.
 *
 * <pre>
 * A.kt  3   fun f() = scramble {      Util.kt  9   var s = 1            Mix.kt  4   return s * 31
 *       4       mix(it)                       10   s = mix(s)
 *       5   }
 * </pre>
 */
class KotlinTest {
    static final List<Integer> LINES = List.of(3, 21, 22, 24, 4, 25, 26, 5);
    static final String MAP = """
            SMAP
            A.kt
            Kotlin
            *S Kotlin
            *F
            + 1 A.kt
            p/A
            + 2 Util.kt
            lib/UtilKt
            + 3 Mix.kt
            lib/deep/MixKt
            + 4 fake.kt
            kotlin/jvm/internal/FakeKt
            *L
            1#1,20:1
            9#2,3:21
            4#3:24
            4:25
            1#4:26
            *S KotlinDebug
            *F
            + 1 A.kt
            p/A
            *L
            3#1:21,3
            3#1:24
            4#1:25
            *E
            """;

    private static final Map<String, Long> TRUTH = Map.of(
            "p.A.f p/A.kt:3", 1L,
            "lib.UtilKt.scramble lib/Util.kt:9 < p.A.f p/A.kt:3", 1L,
            "lib.UtilKt.scramble lib/Util.kt:10 < p.A.f p/A.kt:3", 1L,
            "lib.deep.MixKt.mix lib/deep/Mix.kt:4 < lib.UtilKt.scramble lib/Util.kt:10 < p.A.f p/A.kt:3", 1L,
            "p.A.f p/A.kt:4", 1L,
            "lib.deep.MixKt.mix lib/deep/Mix.kt:4 < p.A.f p/A.kt:4", 1L,
            "p.A.f", 1L,
            "p.A.f p/A.kt:5", 1L);
    private static final JitOptions NO_INFERENCE = new JitOptions(true, false);
    private static final long T = 2_000_000_000_000L;
    private static final long CODE = 0x5000;

    @TempDir
    Path folder;

    private void writeClass(List<Integer> lines, String map) throws IOException {
        byte[] bytes = ClassFile.of()
                .build(
                        ClassDesc.of("p.A"),
                        type -> type.with(SourceFileAttribute.of("A.kt"))
                                .with(SourceDebugExtensionAttribute.of(map.getBytes(UTF_8)))
                                .withMethodBody("f", ConstantDescs.MTD_void, ClassFile.ACC_STATIC, code -> {
                                    List<Label> at = new ArrayList<>();
                                    for (int line : lines) {
                                        at.add(code.newBoundLabel());
                                        code.lineNumber(line).nop();
                                    }
                                    code.return_()
                                            .localVariable(1, "$i$f$mix", ConstantDescs.CD_int, at.get(3), at.get(4))
                                            .localVariable(2, "$i$f$mix", ConstantDescs.CD_int, at.get(5), at.get(6))
                                            .localVariable(
                                                    1,
                                                    "$i$a$-scramble-A$f$1",
                                                    ConstantDescs.CD_int,
                                                    at.get(4),
                                                    at.get(6))
                                            .localVariable(
                                                    0, "$i$f$scramble", ConstantDescs.CD_int, at.get(1), at.get(7));
                                }));
        Files.write(Files.createDirectories(folder.resolve("out/p")).resolve("A.class"), bytes);
    }

    private Path recordedAsJfr(String className) throws IOException {
        JfrWriter jfr = new JfrWriter()
                .add("jdk.JVMInformation", 1, "-XX:+DebugNonSafepoints", 7)
                .add(
                        "jdk.InitialSystemProperty",
                        1,
                        "java.class.path",
                        folder.resolve("out").toString());
        for (int index = 0; index < LINES.size(); index++) {
            int stack = jfr.stack(className + ".f " + LINES.get(index) + " " + index + " JIT compiled");
            jfr.add("jdk.ExecutionSample", 2, 1, stack);
        }
        return jfr.writeTo(folder);
    }

    private Path recordedByPerf(@Nullable String map) throws IOException {
        Scope[] scopes = IntStream.range(0, LINES.size())
                .mapToObj(index -> new Scope(8 * index + 8, "f@" + index))
                .toArray(Scope[]::new);
        new JvmDumpWriter(T)
                .classPath(folder, "out")
                .inKotlin(LINES, map)
                .method(T, CODE, 100, "f", 0, scopes)
                .writeTo(folder);
        PerfDataWriter perf = new PerfDataWriter();
        for (Scope scope : scopes) perf.sample(T + 1, 1, CODE + scope.endOffset());
        return perf.writeTo(folder);
    }

    private static List<Integer> sureLines(Result result) {
        return result.profile().events().stream()
                .flatMap(EventProfile::stacks)
                .map(stack -> stack.frames().getFirst().site().position())
                .filter(leaf -> leaf.line() != null && !leaf.inferred())
                .map(leaf -> leaf.line())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"JFR", "perf", "perf, attached"})
    void inlineFunctionsHaveTheirOwnLinesAndTheirChain(String sampler) throws IOException {
        writeClass(LINES, MAP);

        Result result = Result.of(
                sampler.equals("JFR") ? recordedAsJfr("p/A") : recordedByPerf(sampler.equals("perf") ? MAP : null));

        assertThat(result.stacks()).isEqualTo(TRUTH);
        assertThat(sureLines(result)).hasSize(7);
        assertThat(result.warnings()).isEmpty();
    }

    @Test
    void captureKeepsWhatItsClassesSaid() throws IOException {
        writeClass(LINES, MAP);
        new Capture(recordedByPerf(null), JitOptions.DEFAULT, _ -> {}).makeSelfContained();
        Files.delete(folder.resolve("out/p/A.class"));

        assertThat(Result.of(folder).stacks()).isEqualTo(TRUTH);
    }

    @Test
    void jvmsOwnMapGivesTheLinesWithNoClassFileButNoNames() throws IOException {
        assertThat(Result.of(recordedByPerf(MAP)).stacks())
                .containsKeys(
                        "lib.UtilKt.<inlined> lib/Util.kt:9 < p.A.f p/A.kt:3",
                        "lib.deep.MixKt.<inlined> lib/deep/Mix.kt:4 < p.A.f p/A.kt:3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"missing", "rebuilt", "damaged"})
    void noLineIsSureWithoutTheMapOfTheClassThatRan(String state) throws IOException {
        if (state.equals("rebuilt"))
            writeClass(LINES.stream().map(line -> line + 1).toList(), MAP);
        if (state.equals("damaged")) writeClass(LINES, MAP.replace("4#3:24", "4#9:24"));

        for (Path capture : List.of(recordedAsJfr("p/A"), recordedByPerf(null))) {
            Result result = Result.of(capture);
            assertThat(result.stacks()).hasSize(LINES.size());
            assertThat(sureLines(result)).isEmpty();
        }
        assertThat(Result.of(recordedByPerf(null), NO_INFERENCE).stacks()).containsOnlyKeys("p.A.f");
    }

    @Test
    void postedRecordingOpensNoClassAndHasNoSureLine() throws IOException {
        writeClass(LINES, MAP);

        Result result = new Result(UploadFuzzTest.upload(Files.readAllBytes(recordedAsJfr("p/A"))), List.of());

        assertThat(result.stacks()).hasSize(LINES.size()).containsKey("p.A.f p/A.java:24");
        assertThat(sureLines(result)).isEmpty();
    }

    @Test
    void classOfAFilesFunctionsIsTakenForKotlins() throws IOException {
        Path file = recordedAsJfr("p/MainKt");

        assertThat(Result.of(file).stacks()).containsKey("p.MainKt.f p/Main.kt:3");
        assertThat(Result.of(file, NO_INFERENCE).stacks()).containsOnlyKeys("p.MainKt.f");
    }
}
