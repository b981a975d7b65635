package dev.hotline.resolver.count;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import java.util.Arrays;
import java.util.List;

/**
 * Counts by site id. An add takes constant time, the walk is in the order of the ids, and clearing allocates nothing.
 *
 * <p>Cache misses are what counting costs. Most of a batch's sites are only callers, so each count has an array of its
 * own, and the totals lie close together. Nearly all samples weigh one period and are sound; the extras exist only once
 * some are not.
 */
@SuppressWarnings("EnumOrdinal") // They are never stored.
final class SiteCounter {
    interface Visitor {
        void visit(int siteId, Counts counts);
    }

    /** A weight is only what lies beyond the period, and self, charged and total are samples beyond the one that was added. */
    enum Extra {
        SELF_WEIGHT,
        CHARGED_WEIGHT,
        TOTAL_WEIGHT,
        SELF,
        CHARGED,
        TOTAL,
        UNCONFIRMED,
        UNCONFIRMED_WEIGHT,
        BROKEN,
        BROKEN_WEIGHT
    }

    private static final long[] NONE = {};

    private int[] self = {};
    private int[] charged = {};
    private int[] total = {};
    private final long[][] extras = {NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE};
    private long period;
    private int siteLimit;
    private int rowCount;

    /** Makes room for the ids below {@code siteCount}. Returns the period, which is the first that it was given. */
    long reserve(int siteCount, long wantedPeriod) {
        if (siteLimit == 0) period = wantedPeriod;
        if (total.length < siteCount) {
            total = Arrays.copyOf(total, siteCount + siteCount / 4);
            self = Arrays.copyOf(self, total.length);
            charged = Arrays.copyOf(charged, total.length);
        }
        siteLimit = Math.max(siteLimit, siteCount);
        return period;
    }

    /** {@code kind} and {@code kindWeight} are a pair of extras for samples that are in doubt. */
    void addDoubt(Extra kind, Extra kindWeight, int siteId, long samples, long weight) {
        add(kind, siteId, samples);
        add(kindWeight, siteId, weight - samples * period);
    }

    void addSample(int selfSiteId, int chargedSiteId) {
        self[selfSiteId]++;
        charged[chargedSiteId]++;
    }

    void addTotal(int siteId, int samples) {
        int before = total[siteId];
        // No branch on what was loaded, so that the cache misses of many adds overlap.
        rowCount += ((before - 1) & -samples) >>> 31;
        total[siteId] = before + samples;
    }

    void add(Extra extra, int siteId, long amount) {
        if (amount == 0) return;
        if (extras[extra.ordinal()].length < total.length)
            extras[extra.ordinal()] = Arrays.copyOf(extras[extra.ordinal()], total.length);
        extras[extra.ordinal()][siteId] += amount;
    }

    int rowCount() {
        return rowCount;
    }

    long heldBytes() {
        long bytesPerSite = 3 * Integer.BYTES;
        for (long[] values : extras) bytesPerSite += values.length > 0 ? Long.BYTES : 0;
        return bytesPerSite * siteLimit;
    }

    /** Visits the sites that were in some stack. */
    void forEach(Visitor visitor) {
        for (int id = 0; id < siteLimit; id++) {
            if (total[id] == 0) continue;
            visitor.visit(
                    id,
                    new Counts(
                            self[id] + get(Extra.SELF, id),
                            charged[id] + get(Extra.CHARGED, id),
                            total[id] + get(Extra.TOTAL, id),
                            self[id] * period + get(Extra.SELF_WEIGHT, id),
                            charged[id] * period + get(Extra.CHARGED_WEIGHT, id),
                            total[id] * period + get(Extra.TOTAL_WEIGHT, id),
                            doubt(Extra.UNCONFIRMED, Extra.UNCONFIRMED_WEIGHT, id),
                            doubt(Extra.BROKEN, Extra.BROKEN_WEIGHT, id),
                            Amount.ZERO));
        }
    }

    private Amount doubt(Extra samples, Extra weight, int siteId) {
        long count = get(samples, siteId);
        return count == 0 ? Amount.ZERO : new Amount(count, count * period + get(weight, siteId));
    }

    private long get(Extra extra, int siteId) {
        long[] values = extras[extra.ordinal()];
        return siteId < values.length ? values[siteId] : 0;
    }

    void clear() {
        for (int[] counts : List.of(self, charged, total)) Arrays.fill(counts, 0, siteLimit, 0);
        for (long[] values : extras) Arrays.fill(values, 0);
        siteLimit = 0;
        rowCount = 0;
    }
}
