package dev.hotline.store.profile.blend;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverlapsTest {
    private static Set<String> leftOut(List<Coverage> heavier, List<Coverage> lighter) {
        Part heavy = new Part("s", EventType.implied("cpu-clock", "nanoseconds"), "", 1, 2, 0, 0, 0, null);
        Part light = new Part("s", EventType.implied("cpu", "nanoseconds"), "", 9, 1, 0, 0, 0, null);
        return Overlaps.among(
                        List.of(light, heavy),
                        Map.of(Overlaps.Cell.of(heavy), heavier, Overlaps.Cell.of(light), lighter))
                .stream()
                .map(cell -> cell.sampler().event())
                .collect(Collectors.toSet());
    }

    private static List<Coverage> always(String labels) {
        Map<String, String> process = Stream.of(labels.split(" "))
                .filter(label -> !label.isEmpty())
                .collect(Collectors.toMap(label -> label.replaceAll("=.*", ""), label -> label.replaceAll(".*=", "")));
        return List.of(new Coverage(process, 0, 100, 1));
    }

    @ParameterizedTest(name = "{0} and {1}")
    @CsvSource({
        "host=a pid=1, host=a pid=1, true",
        "host=a pid=1, host=a pid=2, false",
        "host=a pid=1, host=b pid=1, false",
        "host=a pid=1, '', true",
        "host=a pid=1, host=a, true",
        "pid=1, pid=2, false",
        "host=a pid=4242, pid=1, true",
        "host=node pid=4242 container=c0ffee, host=c0ffee pid=1, true",
        "host=a pid=1 pod=web-1, pod=web-2, false",
        "host=a pid=1 pod=web-1, pod=web-1, true",
        "host=node pid=4242 pod=web-1, host=web-1 pid=1 pod=web-1, true",
        "host=node pid=4242 container=c0ffee, host=c0ffee pid=1 container=c0ffee, true",
        "host=a pid=1 container=c0ffee, host=b pid=1 container=decade, false",
        "host=node pid=4242 container=c0ffee, host=node pid=1, true",
        "host=a pid=1 container=c0ffee, host=a pid=2 container=decade, false",
        "host=a pid=1 pod=5f1c0e2a-77aa-4c1e-9d55-0123456789ab, pod=web-1, true",
        "host=a.example.com pid=1, host=a pid=1, true",
        "host=a.eu pid=1, host=a.us pid=1, false",
        "instance=1, instance=2, false"
    })
    void processesDifferOnlyWhereTheirLabelsProveIt(String one, String other, boolean mayBeTheSame) {
        Set<String> expected = mayBeTheSame ? Set.of("cpu") : Set.of();
        assertThat(leftOut(always(one), always(other))).isEqualTo(expected);
        assertThat(leftOut(always(other), always(one))).isEqualTo(expected);
    }

    @Test
    void timesOverlapAsInAComparisonOfEveryPair() {
        for (long seed = 0; seed < 2000; seed++) {
            Random random = new Random(seed);
            Supplier<List<Coverage>> draw = () -> random.longs(1 + random.nextInt(5), 0, 60)
                    .mapToObj(from ->
                            new Coverage(Map.of("pid", "" + random.nextInt(2)), from, from + 1 + random.nextInt(12), 1))
                    .toList();
            List<Coverage> heavier = draw.get();
            List<Coverage> lighter = draw.get();
            boolean overlap = heavier.stream()
                    .anyMatch(a -> lighter.stream()
                            .anyMatch(b -> a.process().equals(b.process())
                                    && a.fromMillis() < b.toMillis()
                                    && b.fromMillis() < a.toMillis()));

            assertThat(leftOut(heavier, lighter)).as("seed %d", seed).isEqualTo(overlap ? Set.of("cpu") : Set.of());
        }
    }
}
