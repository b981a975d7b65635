package dev.hotline.perf.records;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;

/**
 * The user frames that the kernel writes as a thread returns to user mode, under {@code --call-graph fp,defer}. They
 * belong to every sample that was taken since the thread left it, and those name them by the cookie.
 *
 * <pre>
 *  8        16      24
 *  +--------+-------+---------------+---------+
 *  | cookie | count | addresses ... | trailer |
 *  +--------+-------+---------------+---------+
 * </pre>
 *
 * @param addresses innermost first, as a resolver looks them up
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared, and a copy for each sample would cost.
record UserChain(long cookie, long timeNanos, long[] addresses) {
    /** The kernel gives no such cookie. */
    static final long NO_COOKIE = 0;

    private static final int ADDRESSES_AT = 24;
    /** The kernel unwinds into one page, whatever limit the event has. */
    private static final int MAX_FRAMES = 510;

    static UserChain read(ByteBuffer record, long timeNanos) {
        int count = (int) Objects.checkIndex(record.getLong(16), (record.limit() - ADDRESSES_AT) / Long.BYTES + 1);
        if (count > 0 && record.getLong(ADDRESSES_AT + (count - 1) * Long.BYTES) == 0) count--;
        long[] addresses = new long[count];
        // The first is where the thread was stopped. The rest are return addresses.
        Arrays.setAll(
                addresses, i -> CpuMode.USER.place(record.getLong(ADDRESSES_AT + i * Long.BYTES) - (i == 0 ? 0 : 1)));
        return new UserChain(record.getLong(8), timeNanos, addresses);
    }

    /** Whether outer frames are missing. Nearly all code has a caller. */
    boolean isCut() {
        return addresses.length <= 1 || addresses.length >= MAX_FRAMES;
    }

    /** The whole stack of a sample that has only its own address or the kernel's frames. */
    long[] under(long[] inner) {
        boolean repeatsLeaf = inner.length == 1 && inner[0] > 0 && addresses.length > 0;
        int first = repeatsLeaf ? 1 : 0;
        long[] stack = Arrays.copyOf(inner, inner.length + addresses.length - first);
        System.arraycopy(addresses, first, stack, inner.length, addresses.length - first);
        return stack;
    }
}
