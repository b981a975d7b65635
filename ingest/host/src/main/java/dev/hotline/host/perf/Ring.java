package dev.hotline.host.perf;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.hotline.host.linux.Errno;
import dev.hotline.host.linux.Libc;
import dev.hotline.host.linux.PerfCalls;
import dev.hotline.perf.records.EventAttribute;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One processor's buffer, which the kernel fills with the records of any number of events. An idle event on our own process
 * owns it, so that it outlasts every thread that is sampled.
 *
 * <pre>
 *  0     1024   1032   one page            The head and the tail count bytes from the start, and never wrap.
 *  +-----+------+------+-----------------+
 *  | ... | head | tail | records ...     |
 *  +-----+------+------+-----------------+
 * </pre>
 */
final class Ring implements AutoCloseable {
    private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();
    private static final long HEAD_OFFSET = 1024;
    private static final long TAIL_OFFSET = 1032;
    private static final int RECORD_SIZE_OFFSET = 6;

    final int processor;
    final int descriptor;
    /** In a thinned channel, the time until which what was read has used up its allowance. */
    long spentUntilNanos;

    /** The events that write here. */
    private final Set<Integer> writers = new HashSet<>();

    private boolean isPaused;
    private final MemorySegment memory;
    private final int dataBytes;

    /** {@code dataBytes} is a power of two. Its reader is woken when a quarter of that has been written. */
    Ring(int processor, int dataBytes) throws Errno {
        this.processor = processor;
        this.dataBytes = dataBytes;
        int ownPid = (int) ProcessHandle.current().pid();
        descriptor = PerfCalls.open(EventAttribute.IDLE.toBytes(dataBytes / 4), ownPid, processor, PerfCalls.NONE);
        try {
            memory = PerfCalls.map(descriptor, (long) PerfCalls.PAGE_BYTES + dataBytes);
        } catch (Errno e) {
            Libc.close(descriptor);
            throw e;
        }
    }

    /** Copies each new record to the start of {@code record}, which has room for any, and gives that to the reader. Returns their number. */
    int read(byte[] record, Consumer<byte[]> reader) {
        int count = 0;
        long head = (long)
                LONG.getAcquire(memory, HEAD_OFFSET); // Pairs with the kernel's barrier before it moves the head.
        for (long tail = (long) LONG.get(memory, TAIL_OFFSET); tail < head; ) {
            // Records are whole words, so a header never wraps.
            int at = (int) (tail & (dataBytes - 1));
            int sizeBytes = memory.get(ValueLayout.JAVA_CHAR, (long) PerfCalls.PAGE_BYTES + at + RECORD_SIZE_OFFSET);
            int beforeWrap = Math.min(sizeBytes, dataBytes - at);
            MemorySegment.copy(memory, JAVA_BYTE, (long) PerfCalls.PAGE_BYTES + at, record, 0, beforeWrap);
            MemorySegment.copy(memory, JAVA_BYTE, PerfCalls.PAGE_BYTES, record, beforeWrap, sizeBytes - beforeWrap);
            tail += sizeBytes;
            LONG.setRelease(memory, TAIL_OFFSET, tail); // Pairs with the kernel's read of the tail before it writes.
            reader.accept(record);
            count++;
        }
        return count;
    }

    synchronized void addWriter(int event) {
        writers.add(event);
    }

    synchronized void closeWriter(int event) {
        writers.remove(event);
        Libc.close(event);
    }

    /** Turns the events that write here off or on. Returns whether that is a change. */
    synchronized boolean setPaused(boolean pauses) {
        if (isPaused == pauses) return false;
        isPaused = pauses;
        for (int event : writers) {
            try {
                PerfCalls.setEnabled(event, !pauses);
            } catch (Errno _) {
                // An event that stays on only fills the buffer, and the kernel drops the rest.
            }
        }
        return true;
    }

    @Override
    public void close() {
        PerfCalls.unmap(memory);
        Libc.close(descriptor);
    }
}
