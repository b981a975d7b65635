package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.model.SiteStacks;
import dev.hotline.model.Usage;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.Seen;
import dev.hotline.store.history.db.State;
import dev.hotline.store.history.db.StoredSeries;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One capture's or one replay's counts on the heap, which queries read as they would a history. Add them all before the first query. */
public final class HeldCounts implements CountSink, Snapshots {
    private final Map<Series, HeldWindow> windows = new LinkedHashMap<>();
    private final Map<Series, Integer> seriesIds = new HashMap<>();
    private final List<MethodProfile> vmProfiles = new ArrayList<>();
    private boolean hasSeconds;

    /** For a replay, which counts nothing outside the time range that it is asked for. */
    static HeldCounts toTheSecond() {
        HeldCounts counts = new HeldCounts();
        counts.hasSeconds = true;
        return counts;
    }

    @Override
    public void line(LineRow row) {
        windowOf(row.series()).lines.add(row);
    }

    @Override
    public void stacks(Series series, MergedStacks stacks) {
        windowOf(series).trees.add(SiteStacks.copyOf(stacks));
    }

    @Override
    public void coverage(Series series, List<Coverage> processes) {
        windowOf(series).coverage.addAll(processes);
    }

    @Override
    public void usage(Series series, List<Usage> busiest) {
        windowOf(series).usage.addAll(busiest);
    }

    @Override
    public void seconds(Series series, List<Amount> amounts) {
        for (int second = 0; second < amounts.size(); second++) {
            if (amounts.get(second).samples() > 0)
                windowOf(series)
                        .seconds
                        .merge(series.windowStartMillis() / 1000 + second, amounts.get(second), Amount::plus);
        }
    }

    long heapBytes() {
        return windows.values().stream().mapToLong(HeldWindow::heapBytes).sum();
    }

    Holdings.Range rangeOf(Selection selection) {
        return new HeldRange(selection);
    }

    @Override
    public void vmProfile(MethodProfile snapshot) {
        vmProfiles.add(snapshot);
    }

    private HeldWindow windowOf(Series series) {
        return windows.computeIfAbsent(
                series,
                _ -> new HeldWindow(series, seriesIds.computeIfAbsent(series.timeless(), _ -> seriesIds.size())));
    }

    /** The counts never change, so every bookmark means them all. */
    @Override
    public Snapshot open(@Nullable Bookmark bookmark) {
        return new Snapshot(_ -> new All());
    }

    private final class All implements Holdings {
        @Override
        public Bookmark bookmark(Instant now) {
            return new Bookmark(/* originId= */ 0, now, new State(List.of(), 0, 0, 0));
        }

        @Override
        public List<Seen> services() {
            return List.copyOf(windows.values().stream()
                    .map(window -> window.seenAs(window.series.service()))
                    .collect(Collectors.toMap(Seen::name, seen -> seen, Seen::and, TreeMap::new))
                    .values());
        }

        @Override
        public Range rangeOf(Selection selection) {
            return HeldCounts.this.rangeOf(selection);
        }

        @Override
        public void close() {}
    }

    private final class HeldRange implements Holdings.Range {
        private final Selection selection;
        private final List<HeldWindow> inRange;

        HeldRange(Selection selection) {
            this.selection = selection;
            inRange = windows.values().stream()
                    .filter(window -> has(window.series.service(), window.minute(), Minutes.atOrAfter(selection.to())))
                    .toList();
        }

        private boolean has(String service, int minute, int toMinute) {
            return selection.hasService(service) && minute >= Minutes.at(selection.from()) && minute < toMinute;
        }

        @Override
        public Instant from() {
            return hasSeconds ? selection.from() : Minutes.startOf(Minutes.at(selection.from()));
        }

        @Override
        public Instant to() {
            return hasSeconds ? selection.to() : Minutes.startOf(Minutes.atOrAfter(selection.to()));
        }

        @Override
        public boolean hasSeconds() {
            return hasSeconds;
        }

        @Override
        public List<StoredSeries> series() {
            return inRange.stream()
                    .collect(Collectors.groupingBy(window -> window.seriesId, TreeMap::new, Collectors.toList()))
                    .values()
                    .stream()
                    .map(HeldWindow::seriesOf)
                    .toList();
        }

        @Override
        public List<StoredSeries> seriesOfDayBefore() {
            Instant end = Minutes.startOf(Minutes.at(from()));
            return new HeldRange(selection.between(end.minus(Duration.ofDays(1)), end)).series();
        }

        @Override
        public Holdings.View view(EventType event, List<StoredSeries> selected) {
            return new HeldView(selection, event, selected, inRange);
        }

        @Override
        public void forEachVmProfile(String file, int toMinute, Consumer<MethodProfile> action) {
            vmProfiles.stream()
                    .filter(method -> method.getFile().equals(file)
                            && has(method.getService(), Minutes.at(method.getUnixMillis()), toMinute))
                    .forEach(action);
        }
    }
}
