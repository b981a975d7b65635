package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.FileMapping;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.model.SiteStacks;
import dev.hotline.model.SiteTree;
import dev.hotline.model.Usage;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Profile;
import dev.hotline.store.profile.Sums;
import dev.hotline.store.profile.blend.Heading;
import dev.hotline.store.symbols.TablesAtHand;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Made-up samples, each kept whole, so that any answer can be counted the plain way. */
public final class Samples {
    public static final Instant START = Instant.parse("2026-03-01T22:00:00Z");
    public static final LateSymbols NO_SYMBOLS = new LateSymbols(new TablesAtHand(List.of()));

    /** Its frames go from the outermost inwards. */
    record Sample(Series series, List<Site> frames, long weight) {}

    final List<Sample> all = new ArrayList<>();
    private final Random random;
    private final List<Site> sites = new ArrayList<>();

    public Samples(long seed, int siteCount) {
        random = new Random(seed);
        for (int id = 0; id < siteCount; id++) {
            SourceFunction function = new SourceFunction(
                    "f" + id / 3 + "'; --\0é😀",
                    (id % 5 < 2 ? "node_modules/p" + id % 5 + "/a" : "a") + id % 2 + ".js",
                    id / 3 + 1,
                    null);
            sites.add(
                    id % 7 == 0
                            ? Site.inModule(
                                    new MappedModule("/lib/x.so", "ab", Kind.NATIVE),
                                    -id,
                                    id % 2 == 0 ? null : new FileMapping(0, 4096))
                            : Site.resolved(
                                    new Position(
                                            function,
                                            function.file(),
                                            id,
                                            id % 4,
                                            id % 5 - 1,
                                            false,
                                            id % 3 == 0,
                                            null),
                                    Kind.OPTIMIZED,
                                    "C2",
                                    id % 11 == 0));
        }
    }

    public static Instant minute(long number) {
        return START.plusSeconds(60 * number);
    }

    public static long samplesIn(History history, Instant from, Instant to) {
        try (Snapshot snapshot = history.snapshot(NO_SYMBOLS)) {
            return Stream.of("s0", "s1")
                    .mapToLong(service -> snapshot.select(Selection.of(service, from, to))
                            .profile(Detail.ALL)
                            .summary()
                            .all()
                            .samples())
                    .sum();
        }
    }

    Series seriesAt(Instant time) {
        return new Series(
                time.toEpochMilli() / 60_000 * 60_000,
                "s" + random.nextInt(2),
                "v" + random.nextInt(2),
                random.nextBoolean() ? Map.of() : Map.of("host", "h" + random.nextInt(2)),
                EventType.implied("cpu-clock", "nanoseconds"));
    }

    List<Sample> draw(Series series, int count) {
        return Stream.generate(() -> new Sample(
                        series,
                        random.ints(1 + random.nextInt(5), 0, sites.size())
                                .mapToObj(sites::get)
                                .toList(),
                        1 + random.nextInt(1000)))
                .limit(count)
                .toList();
    }

    public void add(Instant time, int count, CountSink sink) {
        List<Sample> drawn = draw(seriesAt(time), count);
        all.addAll(drawn);
        write(drawn, sink);
    }

    /** They are of one series. */
    static void write(List<Sample> samples, CountSink sink) {
        Series series = samples.getFirst().series;
        Map<Site, Counts> rows = new HashMap<>();
        Map<Site, Integer> ids = new LinkedHashMap<>();
        SiteTree tree = new SiteTree();
        for (Sample sample : samples) {
            int node = MergedStacks.NO_PARENT;
            for (Site site : sample.frames)
                node = tree.child(
                        node,
                        2 * ids.computeIfAbsent(site, _ -> ids.size())
                                + (site.position().inferred() ? 1 : 0));
            tree.add(node, 1, sample.weight);
            for (Site site : new HashSet<>(sample.frames)) {
                int self = site.equals(sample.frames.getLast()) ? 1 : 0;
                rows.merge(
                        site,
                        new Counts(
                                self,
                                self,
                                1,
                                self * sample.weight,
                                self * sample.weight,
                                sample.weight,
                                new Amount(self, self * sample.weight),
                                Amount.ZERO,
                                Amount.ZERO),
                        Counts::plus);
            }
        }
        rows.forEach((site, counts) -> sink.line(new LineRow(series, site, counts)));
        sink.stacks(series, new SiteStacks(tree, List.copyOf(ids.keySet()), Amount.ZERO));
        sink.usage(series, List.of(new Usage("pod", series.version(), tree.sum())));
    }

    EventProfile profileOf(Predicate<Series> wanted) {
        Profile profile = new Profile();
        all.stream().filter(sample -> wanted.test(sample.series)).forEach(sample -> write(List.of(sample), profile));
        return profile.events().isEmpty()
                ? new EventProfile(Heading.of(EventType.implied("", "")), new Sums(), false)
                : profile.events().getFirst();
    }
}
