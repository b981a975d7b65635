package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.Coverage;
import dev.hotline.model.LineRow;
import dev.hotline.model.Series;
import dev.hotline.model.SiteStacks;
import dev.hotline.model.Usage;
import dev.hotline.protocol.CountSink;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.Seen;
import dev.hotline.store.history.db.StoredSeries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What {@link HeldCounts} has of one series in one minute. */
final class HeldWindow {
    private static final int HEAP_BYTES_PER_ROW = 150;
    private static final int HEAP_BYTES_PER_NODE = 40;

    final Series series;
    /** The same in all its minutes, and in all the snapshots of its sender. */
    final long seriesId;

    final List<LineRow> lines = new ArrayList<>();
    final List<SiteStacks> trees = new ArrayList<>();
    final List<Coverage> coverage = new ArrayList<>();
    final List<Usage> usage = new ArrayList<>();

    /** By Unix time, if it is from a replay. */
    final Map<Long, Amount> seconds = new HashMap<>();

    HeldWindow(Series series, int seriesId) {
        this.series = series;
        this.seriesId = seriesId;
    }

    /** The windows are all of one series. Its longest period stays unknown, since {@link HeldView} finds that itself. */
    static StoredSeries seriesOf(List<HeldWindow> windows) {
        Series series = windows.getFirst().series;
        List<Counts> counts = windows.stream()
                .flatMap(window -> window.lines.stream())
                .map(LineRow::counts)
                .toList();
        return new StoredSeries(
                windows.getFirst().seriesId,
                series.service(),
                windows.stream()
                        .map(window -> window.seenAs(series.version()))
                        .reduce(Seen::and)
                        .orElseThrow(),
                series.labels(),
                series.type(),
                series.sender(),
                counts.stream().mapToDouble(Counts::self).sum(),
                counts.stream().mapToDouble(Counts::selfWeight).sum(),
                /* longestPeriodNanos= */ 0);
    }

    int minute() {
        return Minutes.at(series.windowStartMillis());
    }

    long heapBytes() {
        return (long) HEAP_BYTES_PER_ROW * (lines.size() + coverage.size() + usage.size() + seconds.size())
                + HEAP_BYTES_PER_NODE
                        * trees.stream()
                                .mapToLong(stacks -> stacks.tree().nodeCount())
                                .sum();
    }

    Seen seenAs(String name) {
        return Seen.between(name, minute(), minute());
    }

    void writeTo(CountSink sink, boolean withStacks) {
        lines.forEach(sink::line);
        if (withStacks) trees.forEach(tree -> sink.stacks(series, tree));
        if (!coverage.isEmpty()) sink.coverage(series, coverage);
    }
}
