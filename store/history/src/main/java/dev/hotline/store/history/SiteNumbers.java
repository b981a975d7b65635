package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.model.SiteTree;
import dev.hotline.store.history.db.TreeBytes;
import org.agrona.collections.Long2LongHashMap;
import org.agrona.collections.LongArrayList;

/** Numbers the ids of sites from 0, as a tree needs them. */
final class SiteNumbers {
    private final Long2LongHashMap numbers = new Long2LongHashMap(-1);
    private final LongArrayList ids;

    SiteNumbers() {
        this(new LongArrayList());
    }

    /** Those that share the list give different numbers to one id. */
    SiteNumbers(LongArrayList ids) {
        this.ids = ids;
    }

    int numberOf(long id) {
        long number = numbers.get(id);
        if (number >= 0) return (int) number;
        numbers.put(id, ids.size());
        ids.addLong(id);
        return ids.size() - 1;
    }

    /** For a tree whose frames are twice these numbers, plus 1 if they were inlined. */
    byte[] write(SiteTree tree, Amount estimated) {
        return TreeBytes.write(
                tree, 2 * ids.size(), frame -> ids.getLong(frame >> 1), frame -> frame % 2 == 1, estimated);
    }
}
