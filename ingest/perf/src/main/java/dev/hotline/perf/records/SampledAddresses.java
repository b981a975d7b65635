package dev.hotline.perf.records;

import dev.hotline.protocol.column.LongNumbers;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where the frames of all processes lie, so that tables are made only for the files and the code that were sampled. It
 * may take an address near a frame for sampled, and never misses a frame.
 */
final class SampledAddresses {
    /** Addresses are kept in granules of 4 bytes at first. When there are too many, a granule grows 16-fold. */
    private static final int GRANULE_STEP_BITS = 4;

    private static final int MAX_GRANULES = 1 << 20;
    private static final int RECENT_SLOTS = 1 << 12;

    /** Most frames are return addresses that were just seen, and this small table answers for those. */
    private final long[] recent = new long[RECENT_SLOTS];

    private LongNumbers granules = new LongNumbers(1024);
    private int granuleBits = 2;
    private long @Nullable [] sorted;

    SampledAddresses() {
        // Left at 0, this slot would say that address 0 had been seen.
        recent[0] = 1;
    }

    void add(long[] addresses, int count) {
        long[] seen = recent;
        for (int i = 0; i < count; i++) {
            long address = addresses[i];
            int slot = (int) (address ^ address >>> 12) & (RECENT_SLOTS - 1);
            if (seen[slot] == address) continue;
            seen[slot] = address;
            if (granules.numberOf(address >>> granuleBits) == MAX_GRANULES) coarsen();
        }
    }

    private void coarsen() {
        while (granules.count() > MAX_GRANULES / 2) {
            long[] fine = granules.sorted();
            granules = new LongNumbers(1024);
            granuleBits += GRANULE_STEP_BITS;
            for (long granule : fine) granules.numberOf(granule >>> GRANULE_STEP_BITS);
        }
    }

    /** Add all the addresses first. */
    boolean anyIn(long firstAddress, long lastAddress) {
        return nextGranuleFrom(firstAddress) <= lastAddress >>> granuleBits;
    }

    /** For user addresses. Returns {@link Long#MAX_VALUE} if no later one is sampled. */
    long nextFrom(long address) {
        long granule = nextGranuleFrom(address);
        return granule > Long.MAX_VALUE >>> granuleBits ? Long.MAX_VALUE : Math.max(address, granule << granuleBits);
    }

    private long nextGranuleFrom(long address) {
        if (sorted == null) sorted = granules.sorted();
        int found = Arrays.binarySearch(sorted, address >>> granuleBits);
        int next = found >= 0 ? found : -found - 1;
        return next < sorted.length ? sorted[next] : Long.MAX_VALUE;
    }
}
