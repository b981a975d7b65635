package dev.hotline.store.history;

import dev.hotline.model.Coverage;
import dev.hotline.model.LineRow;
import dev.hotline.model.Series;
import dev.hotline.model.SiteStacks;
import dev.hotline.protocol.CountSink;
import java.util.ArrayList;
import java.util.List;

/** What {@link HeldCounts} has of one series in one minute. */
final class HeldWindow {
    final Series series;
    /** The same in all its minutes, and in all the snapshots of its sender. */
    final int seriesId;

    final List<LineRow> lines = new ArrayList<>();
    final List<SiteStacks> trees = new ArrayList<>();
    final List<Coverage> coverage = new ArrayList<>();

    HeldWindow(Series series, int seriesId) {
        this.series = series;
        this.seriesId = seriesId;
    }

    int minute() {
        return Minutes.at(series.windowStartMillis());
    }

    Seen seenAs(String name) {
        return new Seen(name, Minutes.startOf(minute()), Minutes.startOf(minute() + 1));
    }

    void writeTo(CountSink sink, boolean withStacks) {
        lines.forEach(sink::line);
        if (withStacks) trees.forEach(tree -> sink.stacks(series, tree));
        if (!coverage.isEmpty()) sink.coverage(series, coverage);
    }
}
