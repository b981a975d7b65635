package dev.hotline.store.history.db;

import dev.hotline.model.Site;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.Summary;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.Long2ObjectHashMap;

/** The sites that a writer has stored. It reads none back: one that it has forgotten, as by a restart, it stores again. */
public final class SiteCatalog {
    private static final int HEAP_BYTES_PER_SITE = 80;
    private static final int HEAP_BYTES_PER_STAND_IN = 800;
    private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory() / 6;

    /** The site that an outline's rows name for all those of one module, package or part of a summary. */
    public static final class StandIn {
        public final long id;
        private final Site site;
        private int day;

        private StandIn(long id, Site site, int day) {
            this.id = id;
            this.site = site;
            this.day = day;
        }
    }

    public static final class Entry {
        public final long id;
        /** The id that its {@link Grouping#POSITION} would have. */
        final long positionId;

        public final StandIn ofSummary;
        public final StandIn ofModule;
        public final StandIn ofPackage;
        private final int day;

        private Entry(long id, long positionId, int day, StandIn ofSummary, StandIn ofModule, StandIn ofPackage) {
            this.id = id;
            this.positionId = positionId;
            this.day = day;
            this.ofSummary = ofSummary;
            this.ofModule = ofModule;
            this.ofPackage = ofPackage;
        }
    }

    private final Appending rows;
    private final SiteIds ids = new SiteIds();
    private final Long2ObjectHashMap<Entry> entries = new Long2ObjectHashMap<>();
    private final Map<Object, StandIn> standIns = new HashMap<>();

    public SiteCatalog(Appending rows) {
        this.rows = rows;
    }

    /** Sees to it that the site and its stand-ins are kept for as long as that day is. */
    public Entry store(Site site, int day) {
        long id = ids.of(site);
        Entry entry = entries.get(id);
        if (entry != null && entry.day >= day) return entry;
        rows.addSite(day, id, site);
        entry = new Entry(
                id,
                ids.of(Grouping.POSITION.keyOf(site)),
                day,
                standInFor(Summary.traitsOf(site), id, site, day),
                standInFor(List.of(Outline.MODULE, Grouping.MODULE.keyOf(site)), id, site, day),
                standInFor(List.of(Outline.PACKAGE, Grouping.PACKAGE.keyOf(site)), id, site, day));
        entries.put(id, entry);
        return entry;
    }

    private StandIn standInFor(Object key, long id, Site site, int day) {
        StandIn standIn = standIns.computeIfAbsent(key, _ -> new StandIn(id, site, day));
        if (standIn.day < day) {
            standIn.day = day;
            rows.addSite(day, standIn.id, standIn.site);
        }
        return standIn;
    }

    /** Call between commits, since a package must have one stand-in throughout a tree. */
    public void forgetIfFull() {
        if ((long) HEAP_BYTES_PER_SITE * entries.size() + (long) HEAP_BYTES_PER_STAND_IN * standIns.size()
                <= MAX_HEAP_BYTES) return;
        entries.clear();
        standIns.clear();
    }
}
