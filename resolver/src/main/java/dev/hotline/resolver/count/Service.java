package dev.hotline.resolver.count;

import dev.hotline.model.Amount;
import dev.hotline.model.Series;
import dev.hotline.model.SiteTree;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.resolver.epoch.ServiceCode;
import dev.hotline.resolver.frame.Sites;
import dev.hotline.resolver.frame.Targets;
import dev.hotline.resolver.settings.Accounts;
import dev.hotline.store.code.TableStore;
import dev.hotline.store.symbols.Symbols;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What one service's processes share within a partition: their code, their sites, and their counts by window. */
public final class Service {
    /** Sites of code that is long gone are forgotten once they are this many, and most of all the sites. */
    private static final int MIN_SITES_TO_RENUMBER = 100_000;

    private static final int REMEMBERED_WINDOWS = 16;

    /** The first that named it, and so its host. */
    public final Epoch firstEpoch;

    public final Accounts.Account account;

    public final ServiceCode code;
    private final Targets targets;
    private final Sites sites = new Sites();
    private final Map<Series, SeriesCounts> counts = new LinkedHashMap<>();
    private final List<Map.Entry<Series, SeriesCounts>> fullCounts = new ArrayList<>();
    private final Deque<SeriesCounts> spareCounts = new ArrayDeque<>();
    /** Outlives a flush, because the stack budget is a window's. The least recently used comes first. */
    private final LinkedHashMap<Long, Long> samplesByWindow = new LinkedHashMap<>();

    public Service(TableStore store, Symbols symbols, Epoch firstEpoch, Accounts.Account account) {
        this.firstEpoch = firstEpoch;
        this.account = account;
        targets = new Targets(store, symbols, account);
        code = new ServiceCode(firstEpoch.getService(), targets, account);
    }

    public Targets targets() {
        return targets;
    }

    Sites sites() {
        return sites;
    }

    public boolean isUnused() {
        return !code.hasEpochs() && counts.isEmpty();
    }

    /** Rows add up, so counts that have no room for {@code more} are set aside for the flush, and others begun. */
    SeriesCounts countsOf(Series series, Amount more) {
        SeriesCounts found = counts.get(series);
        if (found != null && found.counted.hasRoomFor(more)) return found;
        if (found != null) fullCounts.add(Map.entry(series, found));
        SeriesCounts fresh = spareCounts.isEmpty() ? new SeriesCounts() : spareCounts.pop();
        counts.put(series, fresh);
        return fresh;
    }

    /** Returns how many samples the window has with these. */
    long addSamples(long windowStartMillis, int sampleCount) {
        long sum = samplesByWindow.getOrDefault(windowStartMillis, 0L) + sampleCount;
        samplesByWindow.putLast(windowStartMillis, sum);
        if (samplesByWindow.size() > REMEMBERED_WINDOWS) samplesByWindow.pollFirstEntry();
        return sum;
    }

    public void flush(SiteTree tree, CountSink sink) {
        spareCounts.clear();
        fullCounts.forEach(full -> full.getValue().flush(full.getKey(), sites, tree, sink));
        fullCounts.clear();
        long rowCount = 0;
        for (Map.Entry<Series, SeriesCounts> entry : counts.entrySet()) {
            rowCount += entry.getValue().flush(entry.getKey(), sites, tree, sink);
            spareCounts.add(entry.getValue());
        }
        counts.clear();
        if (sites.footprint() > Math.max(MIN_SITES_TO_RENUMBER, 4 * rowCount)) {
            sites.clear();
            targets.forgetFrames();
        }
    }
}
