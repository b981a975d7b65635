package dev.hotline.store.profile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.Site;
import dev.hotline.model.SiteStacks;
import dev.hotline.model.SiteTree;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.store.profile.blend.Heading;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The views of a profile's stacks, against counting each sample by itself. */
class StackViewsTest {
    /** The outermost frame first. */
    private final List<List<Site>> samples = new ArrayList<>();

    private static Site site(int id) {
        return Site.resolved(
                Position.at(new SourceFunction("f" + id / 4, "a.c", id / 4 * 2 + 1, 1), "a.c", id / 2 + 1, id % 2 + 1),
                Kind.NATIVE,
                null,
                false);
    }

    private EventProfile draw(long seed) {
        Random random = new Random(seed);
        for (int sample = 0; sample < 400; sample++)
            samples.add(random.ints(1 + random.nextInt(6), 0, 16)
                    .mapToObj(StackViewsTest::site)
                    .toList());
        return profileOf(samples);
    }

    private static EventProfile profileOf(List<List<Site>> samples) {
        Sums profile = new Sums();
        for (List<Site> frames : samples) {
            SiteTree tree = new SiteTree();
            for (int depth = 0; depth < frames.size(); depth++) tree.child(depth - 1, 2 * depth);
            tree.add(frames.size() - 1, 1, 10);
            profile.add(new SiteStacks(tree, frames, Amount.ZERO));
            for (Site site : new HashSet<>(frames))
                profile.add(
                        site, null, site.equals(frames.getLast()) ? Runs.counts(1, 10) : Counts.ZERO.withTotal(1, 10));
        }
        return new EventProfile(Heading.of(EventType.implied("cpu-clock", "nanoseconds")), profile, false);
    }

    @ParameterizedTest
    @CsvSource({"5, 5,", "5, 3, Only 3 of 5 samples have stacks", "3, 5, The stacks have 5 samples and the lines only 3"
    })
    void halfOfAFlushIsNamed(long inLines, long inStacks, String sentence) {
        Sums sums = new Sums();
        SiteTree tree = new SiteTree();
        tree.add(tree.child(-1, 0), inStacks, inStacks);
        sums.add(new SiteStacks(tree, List.of(site(0)), Amount.ZERO));
        sums.add(site(0), null, Runs.counts(inLines, inLines));
        EventProfile profile = new EventProfile(Heading.of(EventType.implied("cpu-clock", "nanoseconds")), sums, false);

        if (sentence == null) assertThat(profile.doubtsAboutStacks()).isEmpty();
        else assertThat(profile.doubtsAboutStacks()).singleElement().asString().startsWith(sentence);
    }

    private static String nameOf(Site site) {
        return site.position().function().name();
    }

    private long count(Predicate<List<Site>> wanted) {
        return samples.stream().filter(wanted).count();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void flameHasTheWidestPathsInOrderOfName(long seed) {
        EventProfile profile = draw(seed);
        Map<String, Long> widths = new TreeMap<>();
        for (List<Site> frames : samples) {
            String path = "";
            for (Site site : frames) {
                path += "/" + nameOf(site);
                widths.merge(path, 10L, Long::sum);
            }
        }
        for (int maxNodes : List.of(1, 50, widths.size() - 1, widths.size())) {
            Flame flame = new Flame(profile, Grouping.FUNCTION, maxNodes);
            List<String> paths = new ArrayList<>();
            for (int node = 0; node < maxNodes; node++) {
                int parent = flame.parents()[node];
                String path = (parent < 0 ? "" : paths.get(parent)) + "/"
                        + nameOf(flame.frames().get(flame.nodeFrames()[node]).site());
                paths.add(path);
                assertThat(flame.total()[node]).isEqualTo(widths.get(path));
                assertThat(flame.self()[node])
                        .isEqualTo(10
                                * count(frames -> frames.stream()
                                        .map(site -> "/" + nameOf(site))
                                        .collect(Collectors.joining())
                                        .equals(path)));
            }
            assertThat(paths).isSorted().doesNotHaveDuplicates();
            assertThat(LongStream.of(flame.total()).sum())
                    .isEqualTo(widths.values().stream()
                            .sorted(Comparator.reverseOrder())
                            .limit(maxNodes)
                            .mapToLong(width -> width)
                            .sum());
            assertThat(flame.leftOutCount()).isEqualTo(widths.size() - maxNodes);
            assertThat(flame.wholeWidth()).isEqualTo(4000);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void recursiveCallCountsOnceForEachSample(long seed) {
        Calls calls = Calls.of(draw(seed), site -> nameOf(site).equals("f1"), false);

        assertThat(calls.all().total())
                .isEqualTo(count(
                        frames -> frames.stream().anyMatch(site -> nameOf(site).equals("f1"))));
        assertThat(calls.callers())
                .hasSize(16)
                .allSatisfy(caller -> assertThat(caller.counts().total())
                        .isEqualTo(count(frames -> IntStream.range(1, frames.size())
                                .anyMatch(at -> nameOf(frames.get(at)).equals("f1")
                                        && frames.get(at - 1)
                                                .position()
                                                .equals(caller.site().position())))));
        assertThat(calls.callees())
                .hasSize(4)
                .allSatisfy(callee -> assertThat(callee.counts().total())
                        .isEqualTo(count(frames -> IntStream.range(1, frames.size())
                                .anyMatch(at -> nameOf(frames.get(at - 1)).equals("f1")
                                        && nameOf(frames.get(at)).equals(nameOf(callee.site()))))));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void lineWithTwoColumnsInOneStackCountsItOnce(long seed) {
        List<FileLine> lines = FileLine.allOf(draw(seed), "a.c");

        assertThat(lines).map(line -> line.all().site().position().line()).containsExactly(1, 2, 3, 4, 5, 6, 7, 8);
        for (FileLine line : lines) {
            Predicate<Site> isOnLine = site ->
                    site.position().line().equals(line.all().site().position().line());
            assertThat(line.all().counts().total())
                    .isEqualTo(count(frames -> frames.stream().anyMatch(isOnLine)));
            assertThat(line.tiers()).map(Row::counts).containsExactly(line.all().counts());
            assertThat(line.columns())
                    .map(row -> row.counts().self())
                    .isEqualTo(Stream.of(1, 2)
                            .map(column -> count(frames -> isOnLine.test(frames.getLast())
                                    && frames.getLast().position().column().equals(column)))
                            .toList());
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void lateSymbolsGiveTheCountsThatEarlyOnesWould(long seed) {
        Random random = new Random(seed);
        Map<Site, List<Site>> chains = new LinkedHashMap<>();
        for (int offset = 0; offset < 12; offset++) {
            chains.put(
                    Site.inModule(new MappedModule("a", "ab", Kind.NATIVE), offset, null),
                    random.ints(1 + random.nextInt(3), 0, 8)
                            .mapToObj(StackViewsTest::site)
                            .toList());
        }
        List<Site> addresses = List.copyOf(chains.keySet());
        List<List<Site>> counted = new ArrayList<>();
        for (int sample = 0; sample < 300; sample++) {
            List<Site> frames = random.ints(1 + random.nextInt(5), 0, 12)
                    .mapToObj(addresses::get)
                    .toList();
            samples.add(frames.stream()
                    .flatMap(frame -> chains.get(frame).reversed().stream())
                    .toList());
            // Some were counted after the symbols came.
            counted.add(sample % 3 == 0 ? samples.getLast() : frames);
        }
        EventProfile late = profileOf(counted);
        late.resolve(chains);

        assertThat(late.lines()).isEqualTo(profileOf(samples).lines());
        assertThat(late.rows(Grouping.FUNCTION)).isEqualTo(profileOf(samples).rows(Grouping.FUNCTION));
    }
}
