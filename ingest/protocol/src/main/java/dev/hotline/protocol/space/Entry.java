package dev.hotline.protocol.space;

import org.jspecify.annotations.Nullable;

/** A range of addresses and the id of what it holds, for a span of time. */
public final class Entry {
    static final long LIVE = Long.MAX_VALUE;
    static final Entry CHANGING = new Entry(0, 0, 0, 0, AddressSpace.CHANGING);

    final long origin;
    final long lastAddress;
    final long startNanos;
    final long endNanos;
    final int id;

    /** What lay at these addresses before, for samples from before {@link #startNanos}. */
    @Nullable
    Page beneath;

    Entry(long origin, long lastAddress, long startNanos, long endNanos, int id) {
        this.origin = origin;
        this.lastAddress = lastAddress;
        this.startNanos = startNanos;
        this.endNanos = endNanos;
        this.id = id;
    }

    public int id() {
        return id;
    }

    public long offsetOf(long address) {
        return address - origin;
    }

    boolean reaches(long address) {
        return Long.compareUnsigned(address, lastAddress) <= 0;
    }
}
