package dev.hotline.bench;

import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.model.SiteStacks;
import dev.hotline.model.SiteTree;
import dev.hotline.perf.capture.Capture;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.sink.MemorySink;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.resolver.InProcessResolver;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.store.profile.Profile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/** A service's minutes as a resolver flushes them. Each is a new random draw from the samples of a real capture. */
final class ServiceMinutes {
    static final int NODES = 10_000;
    static final int POSITIONS = 2000;
    private static final long PERIOD_NANOS = 10_000_000;

    private final List<Site> sites = new ArrayList<>();
    /** One for each sample. A frame is twice its site's number, plus 1 if it is inlined, and the innermost comes first. */
    private final List<Sample> samples = new ArrayList<>();

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Sample(int[] frames, int chargedDepth) {}

    ServiceMinutes(Path path) throws IOException {
        Capture capture = new Capture(path, JitOptions.DEFAULT, _ -> {});
        List<NativeTable> symbols = capture.readSymbols(
                SymbolSettings.of(List.of(), Machine.WORKLOADS.resolve("cache"), Map.of()), _ -> {});
        Profile profile = new Profile(true);
        try (InProcessResolver resolver = new InProcessResolver(
                        new ResolverSettings(Set.of(), ResolverSettings.ALL_STACKS),
                        symbols,
                        profile,
                        Benchmarks::warn);
                HotlineProducer producer =
                        HotlineProducer.builder().blocking().writeTo(new MemorySink(resolver::receive))) {
            capture.replay(producer, new ProcessLabels("capture", "", Map.of()), Instant.now(), () -> {});
        }
        Map<Site, Integer> ids = new LinkedHashMap<>();
        profile.events().getFirst().stacks().forEach(stack -> {
            int[] frames = stack.frames().stream()
                    .mapToInt(
                            frame -> 2 * ids.computeIfAbsent(frame.site(), _ -> ids.size()) + (frame.inlined() ? 1 : 0))
                    .toArray();
            samples.addAll(Collections.nCopies((int) stack.samples(), new Sample(frames, stack.chargedDepth())));
        });
        sites.addAll(ids.keySet());
    }

    /** Draws until the minute has both its nodes and its positions. */
    void flush(Series series, SplittableRandom random, CountSink sink) {
        SiteTree tree = new SiteTree();
        int[] self = new int[sites.size()];
        int[] charged = new int[sites.size()];
        int[] total = new int[sites.size()];
        int[] lastDraw = new int[sites.size()];
        int positionCount = 0;
        for (int draw = 1; tree.nodeCount() < NODES || positionCount < POSITIONS; draw++) {
            Sample sample = samples.get(random.nextInt(samples.size()));
            int node = MergedStacks.NO_PARENT;
            for (int depth = sample.frames.length - 1; depth >= 0; depth--) {
                node = tree.child(node, sample.frames[depth]);
                int site = sample.frames[depth] / 2;
                if (lastDraw[site] != draw && total[site]++ == 0) positionCount++;
                lastDraw[site] = draw;
            }
            tree.add(node, 1, PERIOD_NANOS);
            self[sample.frames[0] / 2]++;
            charged[sample.frames[sample.chargedDepth] / 2]++;
        }
        for (int site = 0; site < total.length; site++) {
            if (total[site] == 0) continue;
            sink.line(new LineRow(
                    series,
                    sites.get(site),
                    new Counts(
                            self[site],
                            charged[site],
                            total[site],
                            self[site] * PERIOD_NANOS,
                            charged[site] * PERIOD_NANOS,
                            total[site] * PERIOD_NANOS)));
        }
        sink.stacks(series, new SiteStacks(tree, sites, Amount.ZERO));
    }
}
