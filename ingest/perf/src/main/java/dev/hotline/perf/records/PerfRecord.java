package dev.hotline.perf.records;

import dev.hotline.binaries.unwind.Machine;
import dev.hotline.binaries.unwind.StackCopy;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A view of one record, which its reader moves from record to record. Reading past the record's end throws {@link
 * IndexOutOfBoundsException}.
 */
final class PerfRecord {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private byte[] bytes = {};
    private int start;
    private int sizeBytes;
    private long header;

    /** Moves to the record whose header is at that index. Its caller checks that the rest of it is there. */
    PerfRecord moveTo(byte[] buffer, int index) {
        bytes = buffer;
        start = index;
        header = (long) LONG.get(buffer, index);
        sizeBytes = (int) (header >>> 48);
        return this;
    }

    /** One of {@link RecordType}'s. */
    int type() {
        return (int) header;
    }

    int misc() {
        return (char) (header >>> Integer.SIZE);
    }

    /** With the header. */
    int sizeBytes() {
        return sizeBytes;
    }

    long longAt(int offset) {
        if (offset < 0 || offset > sizeBytes - Long.BYTES) throw new IndexOutOfBoundsException(offset);
        return (long) LONG.get(bytes, start + offset);
    }

    /**
     * Copies return addresses, each stepped back into its call, up to the first entry that is not a user's address.
     * Returns how many there were.
     */
    int copyUserCallers(int offset, int maxCount, long[] into, int firstIndex) {
        byte[] from = bytes;
        int index = firstIndex;
        for (int at = start + offset, end = at + maxCount * Long.BYTES; at < end; at += Long.BYTES) {
            long entry = (long) LONG.get(from, at);
            if (entry <= 0) break;
            into[index++] = entry - 1;
        }
        return index - firstIndex;
    }

    /** A view of those bytes of the record, which its caller has checked. It is valid until this view moves. */
    StackCopy stackCopy(
            Machine machine, long instructionAddress, long[] registers, long known, int offset, int filledBytes) {
        return new StackCopy(machine, instructionAddress, registers, known, bytes, start + offset, filledBytes);
    }

    /** For the records that are too rare for an object to matter. It is valid until the view moves. */
    ByteBuffer asBuffer() {
        return ByteBuffer.wrap(bytes, start, sizeBytes).slice().order(ByteOrder.LITTLE_ENDIAN);
    }
}
