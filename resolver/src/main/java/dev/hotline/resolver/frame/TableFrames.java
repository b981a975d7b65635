package dev.hotline.resolver.frame;

import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.store.code.StoredTable;
import dev.hotline.store.code.table.Table;
import org.jspecify.annotations.Nullable;

/** A table, and the {@link Frame} of each of its positions that was sampled, so that text is touched once for each. */
public final class TableFrames {
    private static final int NOT_SAMPLED = 0;
    /** Few of a large binary's positions are ever sampled, and each service has its own frames. */
    private static final int PAGE_POSITIONS = 256;

    private static final int[][] NO_PAGES = {};

    /** It is replaced only by the same table in another place. */
    public StoredTable stored;

    private final Kind kind;
    private final @Nullable String tier;
    private final boolean uncertain;
    private final @Nullable String module;
    private int[][] pages = NO_PAGES;

    TableFrames(StoredTable stored, Kind kind, @Nullable String tier, boolean uncertain, @Nullable String module) {
        this.stored = stored;
        this.kind = kind;
        this.tier = tier;
        this.uncertain = uncertain;
        this.module = module;
    }

    /** A chain, if the position was inlined. */
    public int frameOf(int position, Sites sites) {
        int frame = pageOf(position)[position % PAGE_POSITIONS];
        if (frame != NOT_SAMPLED) return frame;
        frame = innermostFrame(position, sites);
        int call = stored.table().inlinedInto(position);
        if (call != Table.NOT_INLINED) {
            int callers = frameOf(call, sites);
            frame = Frame.ofChain(sites.addToChain(frame | Frame.INLINED));
            // Copied, so that a chain is read in one cache miss.
            sites.forEachFrame(callers, sites::addToChain);
        }
        pageOf(position)[position % PAGE_POSITIONS] = frame;
        return frame;
    }

    private int innermostFrame(int position, Sites sites) {
        Site site = new Site(stored.table().position(position), kind, tier, uncertain, module, null, null, null);
        return Frame.of(site, sites);
    }

    private int[] pageOf(int position) {
        if (pages.length == 0) pages = new int[Math.ceilDiv(stored.table().positionCount(), PAGE_POSITIONS)][];
        int[] page = pages[position / PAGE_POSITIONS];
        if (page == null) {
            page = new int[Math.min(stored.table().positionCount(), PAGE_POSITIONS)];
            pages[position / PAGE_POSITIONS] = page;
        }
        return page;
    }

    /** Drops the cached frames, which are wrong once the service's sites are numbered anew. */
    void forget() {
        pages = NO_PAGES;
    }
}
