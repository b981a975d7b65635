package dev.hotline.perf.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Lays out one record that the kernel does not write itself. */
final class RecordBuilder {
    private final ByteBuffer bytes = ByteBuffer.allocate(1024).order(ByteOrder.LITTLE_ENDIAN);

    RecordBuilder(int type, int misc) {
        bytes.putInt(type).putShort((short) misc).putShort((short) 0);
    }

    RecordBuilder ints(int... values) {
        for (int value : values) bytes.putInt(value);
        return this;
    }

    RecordBuilder longs(long... values) {
        for (long value : values) bytes.putLong(value);
        return this;
    }

    RecordBuilder bytes(byte[] values) {
        bytes.put(values);
        return this;
    }

    /** With a closing zero, and padded to whole words. */
    RecordBuilder text(String text) {
        bytes.put(text.getBytes(UTF_8));
        bytes.position((bytes.position() + Long.BYTES) & -Long.BYTES);
        return this;
    }

    byte[] build() {
        bytes.putShort(6, (short) bytes.position());
        return Arrays.copyOf(bytes.array(), bytes.position());
    }
}
