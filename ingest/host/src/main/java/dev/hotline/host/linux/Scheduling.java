package dev.hotline.host.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Where and when the calling thread runs. None of this needs any rights. */
public final class Scheduling {
    private static final long SET_AFFINITY = Libc.IS_ARM ? 122 : 203;
    private static final long SET_ATTRIBUTES = Libc.IS_ARM ? 274 : 314;
    private static final long GET_ATTRIBUTES = Libc.IS_ARM ? 275 : 315;
    private static final int ATTRIBUTES_BYTES = 48;
    private static final int SLICE_OFFSET = 24;
    private static final long SHORTEST_SLICE_NANOS = 100_000;

    private Scheduling() {}

    /** Returns once it runs there. */
    public static void moveTo(int processor) throws Errno {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocate(JAVA_LONG, processor / Long.SIZE + 1L);
            mask.setAtIndex(JAVA_LONG, processor / Long.SIZE, 1L << processor);
            Libc.systemCall("sched_setaffinity", SET_AFFINITY, 0, mask.byteSize(), mask.address());
        }
    }

    /** From Linux 6.12, a thread with short slices gets a busy processor at once when it wakes. Its share stays the same. */
    public static void askForShortSlices() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = arena.allocate(ATTRIBUTES_BYTES, Long.BYTES);
            Libc.systemCall("sched_getattr", GET_ATTRIBUTES, 0, attributes.address(), ATTRIBUTES_BYTES);
            attributes.set(JAVA_INT, 0, ATTRIBUTES_BYTES);
            attributes.set(JAVA_LONG, SLICE_OFFSET, SHORTEST_SLICE_NANOS);
            Libc.systemCall("sched_setattr", SET_ATTRIBUTES, 0, attributes.address());
        } catch (Errno _) {
            // It then waits for the end of the running thread's slice.
        }
    }
}
