package dev.hotline.host.bpf;

import dev.hotline.host.linux.BpfCalls;
import dev.hotline.host.linux.Errno;
import dev.hotline.host.linux.Libc;
import dev.hotline.host.linux.PerfCalls;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;

/**
 * A buffer that BPF programs on all processors write to. The kernel maps its records twice in a row, so none wraps.
 *
 * <pre>
 *  0      one page  two pages
 *  +------+---------+-------------------------------------------------------------+
 *  | tail | head    | records: (u32 size and two flags, u32, content, padding) ... |
 *  +------+---------+-------------------------------------------------------------+
 * </pre>
 */
public final class BpfRing implements AutoCloseable {
    private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();
    private static final VarHandle INT = ValueLayout.JAVA_INT.varHandle();
    private static final int HEADER_BYTES = 8;

    /** It is readable when a program has asked for its reader to be woken. */
    public final int descriptor;

    private final int dataBytes;
    private final MemorySegment tailPage;
    private final MemorySegment rest;

    /** {@code dataBytes} is a power of two. */
    public BpfRing(int dataBytes) throws Errno {
        this.dataBytes = dataBytes;
        descriptor = BpfCalls.createMap(BpfCalls.MapType.RING, 0, dataBytes);
        try {
            tailPage = PerfCalls.map(descriptor, PerfCalls.PAGE_BYTES);
            rest = PerfCalls.mapReadOnly(descriptor, PerfCalls.PAGE_BYTES, PerfCalls.PAGE_BYTES + 2L * dataBytes);
        } catch (Errno e) {
            Libc.close(descriptor);
            throw e;
        }
    }

    /** Gives the reader a copy of each new record. */
    public void read(Consumer<ByteBuffer> reader) {
        long head = (long) LONG.getAcquire(rest, 0L); // Pairs with the kernel's release as it reserves a record.
        for (long tail = (long) LONG.get(tailPage, 0L); tail < head; ) {
            long at = PerfCalls.PAGE_BYTES + (tail & (dataBytes - 1));
            int sizeBytes =
                    (int) INT.getAcquire(rest, at); // Pairs with the kernel's exchange as it commits the record.
            boolean isBeingWritten = sizeBytes < 0;
            if (isBeingWritten) return;
            byte[] record = rest.asSlice(at + HEADER_BYTES, sizeBytes).toArray(ValueLayout.JAVA_BYTE);
            tail += HEADER_BYTES + (sizeBytes + 7 & ~7);
            LONG.setRelease(tailPage, 0L, tail); // Pairs with the kernel's acquire before it reserves a record.
            reader.accept(ByteBuffer.wrap(record).order(ByteOrder.LITTLE_ENDIAN));
        }
    }

    @Override
    public void close() {
        PerfCalls.unmap(tailPage);
        PerfCalls.unmap(rest);
        Libc.close(descriptor);
    }
}
