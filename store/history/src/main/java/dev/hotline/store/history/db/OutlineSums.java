package dev.hotline.store.history.db;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import dev.hotline.store.profile.Count;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.StackTotals;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The {@link Outline}s of one series in one minute and one commit. */
public final class OutlineSums {

    private record HotLine(Site site, Amount charged) {}

    private final Appending rows;
    private final RowKey window;
    private final Map<Outline, Map<SiteCatalog.StandIn, Counts>> sums = new EnumMap<>(Outline.class);
    private final Long2ObjectHashMap<HotLine> positions = new Long2ObjectHashMap<>();

    /** No sum is larger. */
    private Amount bound = Amount.ZERO;

    public OutlineSums(Appending rows, RowKey window) {
        this.window = window;
        this.rows = rows;
    }

    /** Whether the sums have room for these counts. If not, they must be written first. */
    public boolean hasRoomFor(Counts counts) {
        return bound.hasRoomFor(boundOf(counts));
    }

    private static Amount boundOf(Counts counts) {
        return new Amount(
                        Math.max(counts.self(), counts.charged()),
                        Math.max(counts.selfWeight(), counts.chargedWeight()))
                .saturatingPlus(counts.shed());
    }

    public void add(SiteCatalog.Entry entry, Site site, Counts counts) {
        bound = bound.plus(boundOf(counts));
        Counts own = counts.withTotal(0, 0);
        // Most sites only call others. They still show in the summary which runtimes there are.
        if (own.equals(Counts.ZERO)) {
            sumsOf(Outline.SUMMARY).putIfAbsent(entry.ofSummary, own);
            return;
        }
        sumsOf(Outline.SUMMARY).merge(entry.ofSummary, own, Counts::plus);
        sumsOf(Outline.MODULE).merge(entry.ofModule, own, Counts::plus);
        sumsOf(Outline.PACKAGE).merge(entry.ofPackage, own, Counts::plus);
        if (counts.charged() == 0) return;
        HotLine known = positions.get(entry.positionId);
        positions.put(
                entry.positionId,
                new HotLine(site, Count.CHARGED.of(counts).plus(known == null ? Amount.ZERO : known.charged)));
    }

    private Map<SiteCatalog.StandIn, Counts> sumsOf(Outline outline) {
        return sums.computeIfAbsent(outline, _ -> new LinkedHashMap<>());
    }

    /** Writes the totals of a tree's modules and packages at once. {@code entries} has those of the frames that are in it. */
    public void add(SiteTree tree, SiteCatalog.@Nullable Entry[] entries) {
        int[] order = tree.preOrder();
        for (Outline outline : List.of(Outline.MODULE, Outline.PACKAGE)) {
            SequencedMap<Long, Integer> keys = new LinkedHashMap<>();
            int[] keyOfFrame = new int[entries.length];
            for (int frame = 0; frame < entries.length; frame++) {
                SiteCatalog.Entry entry = entries[frame];
                if (entry != null)
                    keyOfFrame[frame] = keys.computeIfAbsent(
                            (outline == Outline.MODULE ? entry.ofModule : entry.ofPackage).id, _ -> keys.size());
            }
            List<Amount> totals = StackTotals.byKey(tree, order, keys.size(), node -> keyOfFrame[tree.frame(node)]);
            for (Map.Entry<Long, Integer> key : keys.entrySet()) {
                Amount total = totals.get(key.getValue());
                rows.addOutline(window, outline, key.getKey(), Counts.ZERO.withTotal(total.samples(), total.weight()));
            }
        }
    }

    /** Writes the lines' sums, and starts them again. */
    public void write(SiteCatalog sites, int day) {
        for (Map.Entry<Outline, Map<SiteCatalog.StandIn, Counts>> ofOutline : sums.entrySet()) {
            for (Map.Entry<SiteCatalog.StandIn, Counts> sum :
                    ofOutline.getValue().entrySet())
                rows.addOutline(window, ofOutline.getKey(), sum.getKey().id, sum.getValue());
        }
        Amount all = positions.values().stream().map(HotLine::charged).reduce(Amount.ZERO, Amount::plus);
        for (HotLine line : positions.values()) {
            // Samples that came with no period have only their counts.
            if (all.weight() == 0
                    ? line.charged.samples() >= Outline.HOT_SHARE * all.samples()
                    : line.charged.weight() >= Outline.HOT_SHARE * all.weight())
                rows.addOutline(
                        window,
                        Outline.HOT_LINE,
                        sites.store(Grouping.POSITION.keyOf(line.site), day).id,
                        Counts.ZERO.withCharged(line.charged));
        }
        sums.clear();
        positions.clear();
        bound = Amount.ZERO;
    }
}
