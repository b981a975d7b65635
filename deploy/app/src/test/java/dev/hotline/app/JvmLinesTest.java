package dev.hotline.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.attribute.SourceDebugExtensionAttribute;
import java.lang.classfile.attribute.SourceFileAttribute;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Lines that a JVM states wrongly, in real JVMs. */
@Live
class JvmLinesTest {
    /** Java with the line numbers and the variable that Kotlin's compiler gives an inline function. */
    private static final String INLINED = """
            public class Inlined {
                static long work() {
                    long s = 1; int $i$f$scramble = 0;
                    for (int i = 0; i < 200_000; i++) s = (s * 31 + i) % (1_000_003 + (i & 1));
                    return s;
                }
                public static void main(String[] x) { for (int i = 0; i < 1000; i++) if (work() < 0) return; }
            }
            """;

    private static final String MAP = """
            SMAP
            Main.kt
            Kotlin
            *S Kotlin
            *F
            + 1 Main.kt
            Inlined
            + 2 Util.kt
            lib/UtilKt
            *L
            1#1,3:1
            40#2:4
            *S KotlinDebug
            *F
            + 1 Main.kt
            Inlined
            *L
            3#1:4
            *E
            """;

    private static Workshop shop;

    @BeforeAll
    static void build(@TempDir Path folder) throws Exception {
        shop = Jdks.withPrograms(folder);
        Files.writeString(shop.file("Inlined.java"), INLINED);
        shop.run(Jdks.home(25) + "/bin/javac -g --release 17 -d classes Inlined.java");
        Path compiled = shop.file("classes/Inlined.class");
        ClassTransform asKotlin = ClassTransform.dropping(SourceFileAttribute.class::isInstance)
                .andThen(ClassTransform.endHandler(type -> type.with(SourceFileAttribute.of("Main.kt"))
                        .with(SourceDebugExtensionAttribute.of(MAP.getBytes(UTF_8)))));
        Files.write(compiled, ClassFile.of().transformClass(ClassFile.of().parse(compiled), asKotlin));
    }

    @ParameterizedTest
    @CsvSource({"17, perf", "25, perf", "25, async-profiler"})
    void kotlinsInlineFunctionHasItsOwnLineAlsoOnceItsClassHasGone(int release, String sampler) throws Exception {
        shop.run("rm -rf capture; HOTLINE_JAVA_OPTS=-Xmx512m " + Run.HOME
                + "/hotline record --output capture --sampler " + sampler + " -- " + Jdks.java(release) + " Inlined");

        shop.run("mv classes away");
        Run run = Run.of("analyze", shop.file("capture"), "--by", "stack", "--format", "tsv", "--no-symbols");
        shop.run("mv away classes");

        assertThat(run.rows())
                .map(
                        row -> row.get("function") + " " + row.get("file") + ":" + row.get("line"),
                        row -> row.get("inferred"))
                .startsWith(
                        tuple("lib.UtilKt.scramble lib/Util.kt:40", "false"), tuple("Inlined.work Main.kt:3", "false"));
    }

    @Test
    void agentWritesTheMapOfAClassThatIsNotOnTheClassPath() throws Exception {
        shop.run("mkdir own; cd own; cp -r ../classes .; " + Workshop.PERF + "-q -- " + Jdks.java(25)
                + " -XX:+PreserveFramePointer -agentpath:" + Jdks.AGENTS + "/libhotline.so=. Inlined; rm -r classes");

        assertThat(Run.of("analyze", shop.file("own"), "--format", "tsv", "--no-symbols")
                        .rows()
                        .getFirst())
                .containsAllEntriesOf(Map.of("file", "lib/Util.kt", "line", "40", "inferred", "false"));
    }

    @ParameterizedTest
    @CsvSource({"-Xss1m, true", "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints, false"})
    void compiledLeafOfALateAttachIsInferredUnlessTheJvmKeptAllPositions(String flags, String inferred)
            throws Exception {
        String load = Jdks.home(25) + "/bin/jcmd $jvm JVMTI.agent_load " + Jdks.AGENTS + "/libasyncProfiler.so ";
        // An attach starts with a signal, which would end a JVM that has not compiled anything yet.
        shop.run("rm -f log; " + Jdks.java(25) + " " + flags
                + " -Xlog:jit+compilation=debug:log shop.Hot 100000 >/dev/null & jvm=$!; "
                + "trap 'kill $jvm' EXIT; until grep -qs Mixer::mix log; do kill -0 $jvm; sleep 0.1; done; "
                + load + "'\"start,event=cpu,file=late.jfr\"'; sleep 1; " + load + "stop");

        assertThat(Run.of("analyze", shop.file("late.jfr"), "--format", "tsv").rows())
                .filteredOn(row -> row.get("file").equals("shop/Hot.java")
                        && !row.get("self").equals("0")
                        && row.get("tier").startsWith("C"))
                .map(row -> row.get("inferred"))
                .containsOnly(inferred);
    }
}
