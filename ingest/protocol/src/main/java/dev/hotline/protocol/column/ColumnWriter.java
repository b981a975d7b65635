package dev.hotline.protocol.column;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import java.util.Arrays;

/**
 * Writes a protobuf message of packed columns in one pass. Generated builders take three, with a call for each number
 * in each, and until the JIT has warmed up that is most of what a table or a batch costs.
 */
public final class ColumnWriter {
    private static final int MAX_VARINT_BYTES = 10;
    private static final int MAX_INT_VARINT_BYTES = 5;

    private byte[] bytes;
    private int size;

    public ColumnWriter(int expectedBytes) {
        bytes = new byte[expectedBytes];
    }

    /** Starts a packed column or a message, and returns what {@link #close} takes. */
    public int open(int field) {
        add(field << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED);
        add(0);
        return size;
    }

    public void close(int start) {
        int length = size - start;
        int moreLengthBytes = CodedOutputStream.computeUInt32SizeNoTag(length) - 1;
        reserve(2 * MAX_VARINT_BYTES);
        if (moreLengthBytes > 0) System.arraycopy(bytes, start, bytes, start + moreLengthBytes, length);
        size = start - 1;
        add(length);
        size += length;
    }

    /** As an unsigned varint. */
    public void add(long value) {
        if (bytes.length - size < MAX_VARINT_BYTES) reserve(MAX_VARINT_BYTES);
        byte[] out = bytes;
        int at = size;
        long left = value;
        for (; (left & ~0x7FL) != 0; left >>>= 7) out[at++] = (byte) (left | 0x80);
        out[at] = (byte) left;
        size = at + 1;
    }

    /** A column of {@code uint32}: every nth value, from the first up to the end. An empty one is left out. */
    public void column(int field, int[] values, int first, int end, int step) {
        if (first >= end) return;
        int start = open(field);
        // One check for the whole column, since a call for each value is most of the cost in a short run.
        reserve(Math.multiplyExact(MAX_INT_VARINT_BYTES, (end - first) / step + 1));
        byte[] out = bytes;
        int to = size;
        for (int at = first; at < end; at += step) {
            int left = values[at];
            for (; (left & ~0x7F) != 0; left >>>= 7) out[to++] = (byte) (left | 0x80);
            out[to++] = (byte) left;
        }
        size = to;
        close(start);
    }

    public void column(int field, int[] values, int count) {
        column(field, values, 0, count, 1);
    }

    public void number(int field, long value) {
        if (value == 0) return;
        add(field << 3 | WireFormat.WIRETYPE_VARINT);
        add(value);
    }

    public void text(int field, String text) {
        bytes(field, text.getBytes(UTF_8));
    }

    public void bytes(int field, byte[] value) {
        int start = open(field);
        reserve(value.length);
        System.arraycopy(value, 0, bytes, size, value.length);
        size += value.length;
        close(start);
    }

    private void reserve(int moreBytes) {
        if (bytes.length - size < moreBytes) bytes = Arrays.copyOf(bytes, Math.addExact(size, size / 2 + moreBytes));
    }

    public ByteString toByteString() {
        return ByteString.copyFrom(bytes, 0, size);
    }
}
