package dev.hotline.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.model.Amount;
import dev.hotline.model.Charging;
import dev.hotline.model.Counts;
import dev.hotline.model.Coverage;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Provenance;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.model.SiteStacks;
import dev.hotline.model.SiteTree;
import dev.hotline.model.Usage;
import dev.hotline.perf.capture.Capture;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.sink.MemorySink;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.resolver.InProcessResolver;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.runtimes.JitOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.agrona.collections.IntArrayList;

/** A program's minutes as a resolver flushes them for one service of the uniform fleet. Each is a new draw from a real capture. */
final class ServiceMinutes {
    static final int MINUTE_SAMPLES =
            Fleet.PROCESSES_PER_SERVICE * Phase.ROUNDS_PER_MINUTE * SimulatedProcess.BATCH_SAMPLES;

    /** What one stack stands for, with the default budget. */
    private static final int RUN_SAMPLES = 32;

    /** A frame is twice its site's number, plus 1 if it is inlined, and the innermost comes first. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Distinct(int[] frames, int[] sites, int chargedDepth) {}

    private final List<Site> sites = new ArrayList<>();
    private final List<Distinct> stacks = new ArrayList<>();
    private final IntArrayList stackOfSample = new IntArrayList();
    private final Map<String, List<Site>> sitesByService = new HashMap<>();
    private final Map<Integer, Counts> rows = new LinkedHashMap<>();
    private final Map<Site, Charging> rolesBySite = new HashMap<>();
    private SiteTree tree = new SiteTree();

    ServiceMinutes(Path path) throws IOException {
        Capture capture = new Capture(path, JitOptions.DEFAULT, _ -> {});
        List<NativeTable> symbols = capture.readSymbols(
                SymbolSettings.of(List.of(), Machine.WORKLOADS.resolve("cache"), Map.of()), _ -> {});
        Map<Site, Integer> ids = new LinkedHashMap<>();
        CountSink collector = new CountSink() {
            @Override
            public void line(LineRow row) {}

            @Override
            public void stacks(Series series, MergedStacks merged) {
                for (int leaf = 0; leaf < merged.tree().nodeCount(); leaf++) {
                    if (merged.tree().samples(leaf) > 0) add(merged, leaf, ids);
                }
            }
        };
        try (InProcessResolver resolver = new InProcessResolver(
                        new ResolverSettings(Set.of(), ResolverSettings.ALL_STACKS),
                        symbols,
                        collector,
                        Benchmarks::warn);
                HotlineProducer producer =
                        HotlineProducer.builder().blocking().writeTo(new MemorySink(resolver::receive))) {
            capture.replay(producer, new ProcessLabels("capture", "", Map.of()), Instant.now(), () -> {});
        }
        sites.addAll(ids.keySet());
    }

    private void add(MergedStacks merged, int leaf, Map<Site, Integer> ids) {
        IntStream.Builder path = IntStream.builder();
        List<Charging> roles = new ArrayList<>();
        for (int node = leaf;
                node != MergedStacks.NO_PARENT;
                node = merged.tree().parent(node)) {
            int frame = merged.tree().frame(node);
            path.add(
                    2 * ids.computeIfAbsent(merged.siteOf(frame), _ -> ids.size()) + (merged.isInlined(frame) ? 1 : 0));
            roles.add(rolesBySite.computeIfAbsent(merged.siteOf(frame), Charging::of));
        }
        int[] frames = path.build().toArray();
        for (long left = merged.tree().samples(leaf); left > 0; left--) stackOfSample.addInt(stacks.size());
        stacks.add(new Distinct(
                frames, IntStream.of(frames).map(frame -> frame / 2).distinct().toArray(), Charging.depthIn(roles)));
    }

    /** Draws the next minute. */
    void draw(SplittableRandom random) {
        int[] drawn = new int[stacks.size()];
        tree = new SiteTree();
        for (int sample = 0; sample < MINUTE_SAMPLES; sample++) {
            int stack = stackOfSample.getInt(random.nextInt(stackOfSample.size()));
            drawn[stack]++;
            if (sample % RUN_SAMPLES != 0) continue;
            int[] frames = stacks.get(stack).frames;
            int node = MergedStacks.NO_PARENT;
            for (int depth = frames.length - 1; depth >= 0; depth--) node = tree.child(node, frames[depth]);
            tree.add(node, RUN_SAMPLES, RUN_SAMPLES * SimulatedProcess.PERIOD_NANOS);
        }
        long[] self = new long[sites.size()];
        long[] charged = new long[sites.size()];
        long[] total = new long[sites.size()];
        for (int stack = 0; stack < drawn.length; stack++) {
            if (drawn[stack] == 0) continue;
            Distinct each = stacks.get(stack);
            self[each.frames[0] / 2] += drawn[stack];
            charged[each.frames[each.chargedDepth] / 2] += drawn[stack];
            for (int site : each.sites) total[site] += drawn[stack];
        }
        rows.clear();
        long period = SimulatedProcess.PERIOD_NANOS;
        for (int site = 0; site < total.length; site++) {
            if (total[site] > 0)
                rows.put(
                        site,
                        new Counts(
                                self[site],
                                charged[site],
                                total[site],
                                self[site] * period,
                                charged[site] * period,
                                total[site] * period));
        }
    }

    int rowCount() {
        return rows.size();
    }

    int nodeCount() {
        return tree.nodeCount();
    }

    /** The minute that was drawn last. Each service has functions of its own. */
    void flush(Series series, CountSink sink) {
        List<Site> own = sitesByService.computeIfAbsent(
                series.service(),
                service -> sites.stream().map(site -> renamed(site, service)).toList());
        rows.forEach((site, counts) -> sink.line(new LineRow(series, own.get(site), counts)));
        sink.stacks(series, new SiteStacks(tree, own, tree.sum()));
        List<Coverage> coverage = new ArrayList<>();
        List<Usage> usage = new ArrayList<>();
        List<Provenance> provenance = new ArrayList<>();
        long samples = MINUTE_SAMPLES / Fleet.PROCESSES_PER_SERVICE;
        for (int process = 0; process < Fleet.PROCESSES_PER_SERVICE; process++) {
            Map<String, String> labels = Map.of(Coverage.HOST, series.service() + "-" + process);
            long startMillis = series.windowStartMillis();
            List<Long> offsets = LongStream.range(0, Phase.ROUNDS_PER_MINUTE)
                    .map(round -> startMillis / 8 + 1625 * round)
                    .boxed()
                    .toList();
            coverage.add(new Coverage(
                    labels, startMillis, startMillis + Series.WINDOW_MILLIS, SimulatedProcess.PERIOD_NANOS));
            usage.add(new Usage(
                    Coverage.HOST,
                    series.service() + "-" + process,
                    new Amount(samples, samples * SimulatedProcess.PERIOD_NANOS)));
            provenance.add(new Provenance(
                    0,
                    UUID.nameUUIDFromBytes(labels.toString().getBytes(UTF_8)),
                    startMillis,
                    labels,
                    Set.of(),
                    samples,
                    offsets,
                    offsets));
        }
        sink.coverage(series, coverage);
        sink.usage(series, usage);
        sink.provenance(series, provenance);
    }

    private static Site renamed(Site site, String service) {
        Position at = site.position();
        SourceFunction old = at.function();
        SourceFunction function = new SourceFunction(old.name() + "_" + service, old.file(), old.line(), old.column());
        return site.withPosition(new Position(
                function, at.file(), at.line(), at.column(), at.bytecodeIndex(), at.hidden(), at.inferred(), null));
    }
}
