package dev.hotline.host.python;

import dev.hotline.host.linux.Errno;
import dev.hotline.host.linux.Libc;
import dev.hotline.host.linux.PerfCalls;
import dev.hotline.perf.records.EventAttribute;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The last time that one thread got a processor or left it, as the kernel notes it in shared memory. If that is the same
 * before and after something, the thread has not run meanwhile.
 *
 * <pre>
 *  0      4      6      8      16          A record. The kernel overwrites the oldest.
 *  +------+------+------+------+-----------+
 *  | type | misc | size | time | processor |
 *  +------+------+------+------+-----------+
 * </pre>
 */
final class Switches implements AutoCloseable {
    private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();
    private static final long HEAD_OFFSET = 1024;
    private static final int RECORD_BYTES = 24;
    private static final long LEAVES = 1L << (32 + 13);
    private static final long IS_PREEMPTED = 1L << (32 + 14);

    /** {@code count} tells it from every other switch of the thread. */
    record Switch(long count, boolean arrives, boolean isPreempted, long timeNanos, int processor) {}

    private final int descriptor;
    private final MemorySegment memory;

    /** The id 0 means the calling thread. */
    Switches(int threadId) throws Errno {
        descriptor = PerfCalls.open(EventAttribute.ONE_THREADS_SWITCHES.toBytes(0), threadId, PerfCalls.NONE, PerfCalls.NONE);
        try {
            memory = PerfCalls.mapReadOnly(descriptor, 0, 2L * PerfCalls.PAGE_BYTES);
        } catch (Errno e) {
            Libc.close(descriptor);
            throw e;
        }
    }

    long count() {
        // What was read of the thread's memory must not pass this.
        VarHandle.loadLoadFence();
        return (long) LONG.getAcquire(memory, HEAD_OFFSET); // Pairs with the kernel's barrier before it moves the head.
    }

    /** Null until it has switched. */
    @Nullable
    Switch last() {
        long head = count();
        if (head == 0) return null;
        long header = wordAt(head - RECORD_BYTES);
        return new Switch(
                head, (header & LEAVES) == 0, (header & IS_PREEMPTED) != 0, wordAt(head - 16), (int) wordAt(head - 8));
    }

    private long wordAt(long position) {
        return memory.get(ValueLayout.JAVA_LONG, PerfCalls.PAGE_BYTES + position % PerfCalls.PAGE_BYTES);
    }

    @Override
    public void close() {
        PerfCalls.unmap(memory);
        Libc.close(descriptor);
    }
}
