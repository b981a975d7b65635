package dev.hotline.store.history;

import org.jspecify.annotations.Nullable;

/** Counts that queries read, from any thread. */
public interface Snapshots {
    /** What there was when the bookmark was taken. With no bookmark, or if that has gone, it gives what there is now. */
    Snapshot open(@Nullable Bookmark bookmark);
}
