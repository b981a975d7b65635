package dev.hotline.runtimes.classes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.hotline.testkit.Fuzzing;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SmapFuzzTest {
    private static final String FILES = "*F\n+ 1 A.kt\np/A\n+ 2 B.kt\nq/B\n+ 3 C.kt\nC\n*L\n";

    private static String mapOf(CharSequence bodies, CharSequence calls) {
        return "SMAP\nA.kt\nKotlin\n*S Kotlin\n" + FILES + "1#1,10:1\n" + bodies + "*S KotlinDebug\n" + FILES + calls
                + "*E\n";
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void everyLineLeadsWhereItsRangeWasWrittenFrom(int seed) {
        Random random = new Random(seed);
        StringBuilder bodies = new StringBuilder();
        StringBuilder calls = new StringBuilder();
        Map<Integer, String> expected = new HashMap<>();
        for (int line = 1; line <= 10; line++) expected.put(line, "A.kt:" + line + " from null");
        for (int stated = 11; stated < 200; stated += random.nextInt(2)) {
            int file = random.nextInt(3);
            int first = random.nextInt(1, 500);
            int count = random.nextInt(1, 5);
            int call = random.nextInt(1, 11);
            bodies.append(first + "#" + (file + 1) + (count == 1 ? "" : "," + count) + ":" + stated + "\n");
            // New compilers and old ones.
            calls.append(
                    call + (random.nextBoolean() ? "#1:" + stated + "," + count : "#1," + count + ":" + stated) + "\n");
            for (int i = 0; i < count; i++)
                expected.put(stated++, "ABC".charAt(file) + ".kt:" + (first + i) + " from " + call);
        }

        Smap map = Smap.parse(mapOf(bodies, calls));

        assertThat(map).isNotNull();
        for (int stated = 0; stated < 220; stated++) {
            Smap.Origin origin = map.originOf(stated);
            assertThat(
                            origin == null
                                    ? null
                                    : origin.fileName() + ":" + origin.line() + " from " + map.callLineOf(stated))
                    .isEqualTo(expected.get(stated));
        }
    }

    @Test
    void mapThatIsCutAnywhereIsNotUsed() {
        String whole = mapOf("4#2,3:11\n", "3#1:11,3\n").strip();

        for (int length = 0; length < whole.length(); length++)
            assertThat(Smap.parse(whole.substring(0, length))).isNull();
    }

    static Stream<byte[]> smap() {
        return Fuzzing.texts(mapOf("4#2,3:11\n9:14,2\n", "3#1:11,3\n"));
    }

    @MethodSource
    @FuzzTest
    void smap(byte[] input) throws Throwable {
        Fuzzing.check(() -> {
            Smap map = Smap.parse(new String(input, UTF_8));
            for (int line = 0; map != null && line < 20; line++) {
                Smap.Origin origin = map.originOf(line);
                if (origin != null) assertThat(origin.line()).isNotNegative();
            }
        });
    }

    @Test
    void seedIsRead() {
        Smap map = Smap.parse(new String(smap().findFirst().orElseThrow(), UTF_8));

        assertThat(map.originOf(12)).isEqualTo(new Smap.Origin("q/B", "B.kt", 5, true));
        assertThat(map.callLineOf(12)).isEqualTo(3);
    }
}
