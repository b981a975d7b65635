package dev.hotline.store.profile.source;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.github.benmanes.caffeine.cache.Ticker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Lists roots, and keeps each listing or refusal for a while, since a walk is slow. Thread-safe. */
final class Trees {
    static final Duration KEPT = Duration.ofSeconds(30);

    private record Key(Path root, @Nullable String commit) {}

    private record Listing(@Nullable Tree tree, String fault) {}

    private final LoadingCache<Key, Listing> listings;

    Trees(int rootCount, SourceLimits limits, Ticker ticker) {
        listings = Caffeine.newBuilder()
                .ticker(ticker)
                .expireAfterWrite(KEPT)
                .maximumWeight((rootCount + 1L) * limits.entries())
                .weigher((Key _, Listing listing) -> listing.tree == null ? 1 : listing.tree.entryCount())
                .build(key -> list(key, limits));
    }

    /** With no commit, the files on disk. */
    Tree of(Path root, @Nullable String commit) throws Refusal {
        Listing listing = Objects.requireNonNull(listings.get(new Key(root, commit)));
        if (listing.tree == null) throw new Refusal("%s", listing.fault);
        return listing.tree;
    }

    private static Listing list(Key key, SourceLimits limits) {
        try {
            return new Listing(
                    key.commit == null
                            ? new FolderTree(key.root, limits)
                            : new CommitTree(key.root, key.commit, limits),
                    "");
        } catch (IOException fault) {
            return new Listing(null, Refusal.explain(fault));
        }
    }
}
