package dev.hotline.protocol.space;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The newest entry at each address, over the older ones. It is a sorted array cut into pages, so that an insert moves little. */
final class Layer {
    private static final int PAGE_ENTRIES = 256;

    private final List<Page> pages = new ArrayList<>();
    private long[] pageStarts = new long[4];

    Layer() {
        // Address 0 always has a start, so every address has a floor.
        Page first = new Page(4);
        first.insert(0, 0, null);
        pages.add(first);
    }

    /** The newest entry at the address, or else the one before it, which does not reach it. */
    private @Nullable Entry floor(long address) {
        Page page = pages.get(pageOf(address));
        return page.entries[page.floor(address)];
    }

    /** What was at the address throughout a span that includes both its ends, or null if nothing was. */
    @Nullable
    Entry find(long address, long firstNanos, long lastNanos) {
        Entry entry = floor(address);
        while (entry != null && entry.reaches(address)) {
            if (entry.startNanos <= lastNanos) {
                if (entry.startNanos > firstNanos) return Entry.CHANGING;
                if (entry.endNanos > lastNanos) return entry;
                return entry.endNanos > firstNanos ? Entry.CHANGING : null;
            }
            Page beneath = entry.beneath;
            if (beneath == null) return null;
            int index = beneath.floor(address);
            entry = index < 0 ? null : beneath.entries[index];
        }
        return null;
    }

    /** The last of a run of addresses, from this one, for which {@link #find} gives the same. */
    long lastAlike(long address, long firstNanos) {
        Entry newest = floor(address);
        if (newest == null || !newest.reaches(address)) return beforeNextStart(address);
        if (newest.startNanos > firstNanos) return address;
        long beforeNext = beforeNextStart(address);
        return Long.compareUnsigned(beforeNext, newest.lastAddress) < 0 ? beforeNext : newest.lastAddress;
    }

    private long beforeNextStart(long address) {
        int pageIndex = pageOf(address);
        Page page = pages.get(pageIndex);
        int index = page.floor(address);
        return index + 1 < page.size
                ? page.starts[index + 1] - 1
                : pageIndex + 1 < pages.size() ? pageStarts[pageIndex + 1] - 1 : -1;
    }

    /** The entries that show anywhere from the first address to the last, or null if there are none. */
    private @Nullable Page showing(long firstAddress, long lastAddress) {
        Page found = null;
        int pageIndex = pageOf(firstAddress);
        int index = pages.get(pageIndex).floor(firstAddress);
        for (; pageIndex < pages.size(); pageIndex++, index = 0) {
            Page page = pages.get(pageIndex);
            for (; index < page.size; index++) {
                if (Long.compareUnsigned(page.starts[index], lastAddress) > 0) return found;
                Entry entry = page.entries[index];
                if (entry == null || !entry.reaches(firstAddress)) continue;
                if (found == null) found = new Page(1);
                found.insert(found.size, page.starts[index], entry);
            }
        }
        return found;
    }

    /** Lays the entry over the others, which it keeps beneath itself. */
    void cover(long firstAddress, Entry entry) {
        Page beneath = showing(firstAddress, entry.lastAddress);
        entry.beneath = beneath;
        if (beneath != null && entry.lastAddress != -1) {
            Entry after = floor(entry.lastAddress + 1);
            if (after != null && after.reaches(entry.lastAddress + 1)) put(entry.lastAddress + 1, after);
        }
        put(firstAddress, entry);
        if (beneath != null) removeStartsAfter(firstAddress, entry.lastAddress);
    }

    private void put(long start, Entry entry) {
        int pageIndex = pageOf(start);
        Page page = pages.get(pageIndex);
        int floor = page.floor(start);
        if (page.starts[floor] == start) {
            page.entries[floor] = entry;
        } else if (page.size < PAGE_ENTRIES) {
            page.insert(floor + 1, start, entry);
        } else {
            // JITs mostly allocate upwards, and then halving would leave every page half empty.
            addPage(pageIndex + 1, page.splitAt(Math.max(floor, PAGE_ENTRIES / 2)));
            put(start, entry);
        }
    }

    private void addPage(int pageIndex, Page page) {
        if (pages.size() == pageStarts.length) pageStarts = Arrays.copyOf(pageStarts, 2 * pages.size());
        System.arraycopy(pageStarts, pageIndex, pageStarts, pageIndex + 1, pages.size() - pageIndex);
        pageStarts[pageIndex] = page.starts[0];
        pages.add(pageIndex, page);
    }

    private void removeStartsAfter(long firstAddress, long lastAddress) {
        int firstPage = pageOf(firstAddress);
        for (int pageIndex = pageOf(lastAddress); pageIndex >= firstPage; pageIndex--) {
            Page page = pages.get(pageIndex);
            page.remove(page.floor(firstAddress) + 1, page.floor(lastAddress) + 1);
            if (page.size > 0) {
                pageStarts[pageIndex] = page.starts[0];
            } else {
                pages.remove(pageIndex);
                System.arraycopy(pageStarts, pageIndex + 1, pageStarts, pageIndex, pages.size() - pageIndex);
            }
        }
    }

    private int pageOf(long address) {
        return Page.floor(pageStarts, pages.size(), address);
    }
}
