package dev.hotline.store.history;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.hotline.model.Site;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The books' sites, for all readers. A site never changes, so they are kept between queries. */
final class SitePages {
    private static final int PAGE_SITES = 8192;
    private static final int HEAP_BYTES_PER_SITE = 250;

    private record Key(int book, int firstId) {}

    private final Cache<Key, List<Site>> pages = Caffeine.newBuilder()
            .maximumWeight(Runtime.getRuntime().maxMemory() / 8 / HEAP_BYTES_PER_SITE)
            .weigher((Key _, List<Site> page) -> page.size())
            .executor(Runnable::run)
            .build();

    Site get(Sql sql, int book, int id) {
        Key key = new Key(book, id - id % PAGE_SITES);
        List<Site> page = Objects.requireNonNullElse(pages.getIfPresent(key), List.of());
        if (id - key.firstId >= page.size()) {
            // A book's last page grows.
            List<Site> added = SiteRows.read(sql, book, key.firstId + page.size(), key.firstId + PAGE_SITES);
            page = Stream.concat(page.stream(), added.stream()).toList();
            pages.put(key, page);
        }
        if (id - key.firstId >= page.size())
            throw new HistoryException("a part of the time range was dropped while it was read. Try again.");
        return page.get(id - key.firstId);
    }
}
