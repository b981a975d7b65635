package dev.hotline.bench.soak;

import dev.hotline.model.Counts;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.protocol.CountSink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Every sum of {@code hotline.lines}, and the samples in the stacks. For any thread. */
final class Sums implements CountSink {
    private record Key(Series series, Site site) {}

    private final Map<Key, Counts> rows = new HashMap<>();

    /** Each row brings its own copies of these, which would be most of the memory. */
    private final Map<Site, Site> sites = new HashMap<>();

    private final Map<Series, Series> allSeries = new HashMap<>();
    private long sampleCount;
    private long stackSampleCount;

    @Override
    public synchronized void line(LineRow row) {
        rows.merge(
                new Key(
                        allSeries.computeIfAbsent(row.series(), first -> first),
                        sites.computeIfAbsent(row.site(), first -> first)),
                row.counts(),
                Counts::plus);
        sampleCount += row.counts().self();
    }

    @Override
    public synchronized void stacks(Series series, MergedStacks stacks) {
        stackSampleCount += IntStream.range(0, stacks.tree().nodeCount())
                .mapToLong(stacks.tree()::samples)
                .sum();
    }

    synchronized long sampleCount() {
        return sampleCount;
    }

    synchronized long stackSampleCount() {
        return stackSampleCount;
    }

    synchronized int rowCount() {
        return rows.size();
    }

    /** Once nothing adds to either. */
    List<String> differencesFrom(Sums expected) {
        return Stream.concat(
                        rows.keySet().stream(), expected.rows.keySet().stream().filter(key -> !rows.containsKey(key)))
                .filter(key -> !Objects.equals(rows.get(key), expected.rows.get(key)))
                .map(key -> key + " has " + rows.get(key) + ", and not " + expected.rows.get(key))
                .toList();
    }
}
