package dev.hotline.host.linux;

import dev.hotline.perf.records.EventAttribute;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The last times that one thread got a processor or left it, as the kernel notes them in shared memory. If the last is the same
 * before and after something, the thread has not run meanwhile.
 *
 * <pre>
 *  0      4      6      8      16          A record. The kernel overwrites the oldest.
 *  +------+------+------+------+-----------+
 *  | type | misc | size | time | processor |
 *  +------+------+------+------+-----------+
 * </pre>
 */
public final class Switches implements AutoCloseable {
    private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();
    private static final long HEAD_OFFSET = 1024;
    private static final int RECORD_BYTES = 24;
    private static final long LEAVES = 1L << (32 + 13);
    private static final long IS_PREEMPTED = 1L << (32 + 14);

    /** {@code count} tells it from every other switch of the thread. */
    public record Switch(long count, boolean arrives, boolean isPreempted, long timeNanos, int processor) {}

    private final int descriptor;
    private final MemorySegment memory;

    /** The id 0 means the calling thread. The number of pages is a power of two. */
    public Switches(int threadId, int pageCount) throws Errno {
        descriptor = PerfCalls.open(
                EventAttribute.ONE_THREADS_SWITCHES.toBytes(0), threadId, PerfCalls.NONE, PerfCalls.NONE);
        try {
            memory = PerfCalls.mapReadOnly(descriptor, 0, (1L + pageCount) * PerfCalls.PAGE_BYTES);
        } catch (Errno e) {
            Libc.close(descriptor);
            throw e;
        }
    }

    public long count() {
        // What was read of the thread's memory must not pass this.
        VarHandle.loadLoadFence();
        return (long) LONG.getAcquire(memory, HEAD_OFFSET); // Pairs with the kernel's barrier before it moves the head.
    }

    /** Null until it has switched. */
    public @Nullable Switch last() {
        long head = count();
        return head == 0 ? null : endingAt(head);
    }

    /** How long before that time a wait of the thread's had last ended, or {@link Long#MAX_VALUE} if that is not known. */
    public long nanosSinceWaking(long timeNanos) {
        long newest = count() / RECORD_BYTES;
        // The kernel may be overwriting the oldest meanwhile.
        long low = Math.max(1, newest - (memory.byteSize() - PerfCalls.PAGE_BYTES) / RECORD_BYTES * 7 / 8);
        long oldest = low;
        for (long high = newest; low < high; ) {
            long middle = (low + high + 1) / 2;
            if (endingAt(middle * RECORD_BYTES).timeNanos <= timeNanos) low = middle;
            else high = middle - 1;
        }
        if (low == oldest) return Long.MAX_VALUE;
        Switch arrival = endingAt(low * RECORD_BYTES);
        boolean hasWaited = arrival.arrives && !endingAt((low - 1) * RECORD_BYTES).isPreempted;
        return hasWaited ? timeNanos - arrival.timeNanos : Long.MAX_VALUE;
    }

    private Switch endingAt(long head) {
        long header = wordAt(head - RECORD_BYTES);
        return new Switch(
                head, (header & LEAVES) == 0, (header & IS_PREEMPTED) != 0, wordAt(head - 16), (int) wordAt(head - 8));
    }

    private long wordAt(long position) {
        return memory.get(
                ValueLayout.JAVA_LONG, PerfCalls.PAGE_BYTES + position % (memory.byteSize() - PerfCalls.PAGE_BYTES));
    }

    @Override
    public void close() {
        PerfCalls.unmap(memory);
        Libc.close(descriptor);
    }
}
