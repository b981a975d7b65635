package dev.hotline.store.profile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.store.profile.SideBySide.Line;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SideBySideTest {
    @Test
    void editedLineStandsBesideTheOneThatItReplaced() {
        assertThat(SideBySide.linesOf(
                        List.of("gone", "f() {", "x = a + b;", "}"), List.of("f() {", "// New.", "x = a * b;", "}")))
                .containsExactly(
                        new Line(1, null, false),
                        new Line(2, 1, false),
                        new Line(null, 2, false),
                        new Line(3, 3, true),
                        new Line(4, 4, false));
    }

    @Test
    void anyTwoTextsKeepAllTheirLinesInOrderAndArePairedAsInTheDiff() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            List<String> before = textOf(random);
            List<String> after = textOf(random);
            List<Line> lines = SideBySide.linesOf(before, after);
            MovedLines moved = new MovedLines(before, after);

            assertThat(lines.stream().map(Line::base).filter(Objects::nonNull).toList())
                    .as("seed %d", seed)
                    .isEqualTo(IntStream.rangeClosed(1, before.size()).boxed().toList());
            assertThat(lines.stream().map(Line::now).filter(Objects::nonNull).toList())
                    .as("seed %d", seed)
                    .isEqualTo(IntStream.rangeClosed(1, after.size()).boxed().toList());
            assertThat(lines)
                    .as("seed %d", seed)
                    .allMatch(line -> line.now() == null || Objects.equals(line.base(), moved.earlier(line.now())));
        }
    }

    private static List<String> textOf(Random random) {
        return random.ints(random.nextInt(12), 0, 9)
                .mapToObj(word -> "x = " + word)
                .toList();
    }

    @Test
    void fileIsFoundUnderItsOtherNameFromEitherSide() {
        EventProfile base = Runs.of("count", Map.of(Runs.site("/old/src/a.c", "f", 1, 2), Runs.counts(1, 1)));
        EventProfile now = Runs.of("count", Map.of(Runs.site("/new/src/a.c", "f", 1, 2), Runs.counts(1, 1)));
        SideBySide.Names both = new SideBySide.Names("/old/src/a.c", true, "/new/src/a.c", true);

        assertThat(SideBySide.namesOf("/old/src/a.c", true, base, now)).isEqualTo(both);
        assertThat(SideBySide.namesOf("/new/src/a.c", false, base, now)).isEqualTo(both);
        assertThat(SideBySide.namesOf("/old/src/a.c", false, base, now)).isNull();
    }
}
