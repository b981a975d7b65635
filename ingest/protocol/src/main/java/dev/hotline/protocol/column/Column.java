package dev.hotline.protocol.column;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import dev.hotline.protocol.BadRecordException;
import java.io.IOException;
import java.util.Arrays;

/** One packed column of a record, read into an array that the next record can reuse. */
public final class Column {
    private static final int MAX_VARINT_BITS = 70;

    private final boolean wide;
    public long[] longs = {};
    public int[] ints = {};
    public int size;

    public Column(boolean wide) {
        this.wide = wide;
    }

    /** Empties it but for index 0, which the wire leaves out: a tree's root, or the reference to nothing. */
    public void reserveFirst() {
        if (ints.length == 0) ints = new int[1];
        size = 1;
    }

    /** Appends the field whose tag was just read, packed or not. Returns false, having read nothing, if it is neither. */
    public boolean read(int tag, CodedInputStream in, byte[] record) throws IOException, BadRecordException {
        boolean packed = WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED;
        if (!packed && WireFormat.getTagWireType(tag) != WireFormat.WIRETYPE_VARINT) return false;
        int sizeBytes = packed ? in.readRawVarint32() : 0;
        int start = in.getTotalBytesRead();
        if (packed) in.skipRawBytes(sizeBytes);
        else in.readRawVarint64();
        append(record, start, in.getTotalBytesRead());
        return true;
    }

    /** Appends the varints that fill these bytes. */
    private void append(byte[] record, int start, int end) throws BadRecordException {
        if (start == end) return;
        // With this known, no varint can run past the end.
        if (record[end - 1] < 0) throw new BadRecordException("a column is cut short at byte " + end);
        int capacity = size + end - start;
        if (wide) {
            if (longs.length < capacity) longs = Arrays.copyOf(longs, Math.max(capacity, 2 * longs.length));
            appendLongs(record, start, end);
        } else {
            if (ints.length < capacity) ints = Arrays.copyOf(ints, Math.max(capacity, 2 * ints.length));
            appendInts(record, start, end);
        }
    }

    private void appendLongs(byte[] record, int start, int end) throws BadRecordException {
        long[] values = longs;
        int count = size;
        for (int at = start; at < end; ) {
            byte next = record[at++];
            long value = next & 0x7F;
            for (int shift = 7; next < 0; shift += 7) {
                if (shift == MAX_VARINT_BITS) throw tooLong(at);
                next = record[at++];
                value |= (long) (next & 0x7F) << shift;
            }
            values[count++] = value;
        }
        size = count;
    }

    private void appendInts(byte[] record, int start, int end) throws BadRecordException {
        int[] values = ints;
        int count = size;
        for (int at = start; at < end; ) {
            byte next = record[at++];
            int value = next & 0x7F;
            for (int shift = 7; next < 0; shift += 7) {
                if (shift > Integer.SIZE) throw tooLong(at);
                next = record[at++];
                value |= (next & 0x7F) << shift;
            }
            values[count++] = value;
        }
        size = count;
    }

    private static BadRecordException tooLong(int at) {
        return new BadRecordException("the number at byte " + at + " is too long for its column");
    }
}
