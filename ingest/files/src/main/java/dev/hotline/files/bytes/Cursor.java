package dev.hotline.files.bytes;

import java.util.HexFormat;
import java.util.Objects;

/** A place in little-endian bytes. It is over an array, since most runs end before a buffer's accessors are optimized. */
public final class Cursor {
    private final byte[] bytes;
    private int at;

    public Cursor(byte[] bytes, long at) {
        this.bytes = bytes;
        seek(at);
    }

    public int at() {
        return at;
    }

    public Cursor seek(long offset) {
        at = (int) Objects.checkIndex(offset, bytes.length + 1L);
        return this;
    }

    public Cursor skip(long count) {
        return seek(at + Objects.checkIndex(count, bytes.length + 1L));
    }

    public int u8() {
        return bytes[at++] & 0xFF;
    }

    public int u16() {
        return u8() | u8() << 8;
    }

    public int i32() {
        return u16() | u16() << 16;
    }

    public long u32() {
        return Integer.toUnsignedLong(i32());
    }

    public long u64() {
        return u32() | u32() << 32;
    }

    public long unsigned(int sizeBytes) {
        long value = 0;
        for (int i = 0; i < sizeBytes; i++) value |= (long) u8() << (Byte.SIZE * i);
        return value;
    }

    public long uleb() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte part = bytes[at++];
            if (shift < Long.SIZE) value |= (long) (part & 0x7F) << shift;
            if (part >= 0) return value;
        }
    }

    public long sleb() {
        int start = at;
        long value = uleb();
        long unusedBits = Math.max(0, Long.SIZE - 7L * (at - start));
        return (value << unusedBits) >> unusedBits;
    }

    /** Steps over text and its closing zero. */
    public void skipText() {
        while (bytes[at] != 0) at++;
        at++;
    }

    public String text() {
        int start = at;
        skipText();
        return RawText.of(bytes, start, at - 1 - start);
    }

    public String hex(long sizeBytes) {
        int start = at;
        skip(sizeBytes);
        return HexFormat.of().formatHex(bytes, start, at);
    }
}
