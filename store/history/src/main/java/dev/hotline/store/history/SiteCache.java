package dev.hotline.store.history;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.hotline.model.Site;
import dev.hotline.store.history.db.CountQueries;
import dev.hotline.store.history.db.HistoryException;
import dev.hotline.store.history.db.Span;
import java.util.List;
import java.util.Map;

/** The sites by their ids, for all readers. A site never changes, so they are kept between queries. */
final class SiteCache {
    private static final int HEAP_BYTES_PER_SITE = 300;

    private final Cache<Long, Site> sites = Caffeine.newBuilder()
            .maximumSize(Runtime.getRuntime().maxMemory() / 8 / HEAP_BYTES_PER_SITE)
            .executor(Runnable::run)
            .build();

    /** For ids that rows of the span have. */
    Map<Long, Site> get(CountQueries stored, Span span, List<Long> ids) {
        Map<Long, Site> found = sites.getAll(ids, missing -> stored.sites(span, missing));
        if (!found.keySet().containsAll(ids)) throw new HistoryException("a row names a site that the history lacks.");
        return found;
    }
}
