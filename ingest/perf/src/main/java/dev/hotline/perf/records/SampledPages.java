package dev.hotline.perf.records;

import dev.hotline.protocol.column.LongNumbers;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The pages that any frame of any process lies in, so that only the files which matter have their symbols read. */
final class SampledPages {
    private static final int PAGE_BITS = 12;
    /** Broken stacks bring stray addresses without end. Past this, every mapping counts as sampled. */
    private static final int MAX_PAGES = 1 << 20;

    private final LongNumbers pages = new LongNumbers(1024);
    private long @Nullable [] sorted;

    void add(long[] addresses, int count) {
        for (int i = 0; i < count && pages.count() < MAX_PAGES; i++) pages.numberOf(addresses[i] >>> PAGE_BITS);
    }

    /** Add all the addresses first. */
    boolean anyIn(long firstAddress, long lastAddress) {
        if (sorted == null) sorted = pages.sorted();
        int found = Arrays.binarySearch(sorted, firstAddress >>> PAGE_BITS);
        int next = found >= 0 ? found : -found - 1;
        return sorted.length == MAX_PAGES || (next < sorted.length && sorted[next] <= lastAddress >>> PAGE_BITS);
    }
}
