package dev.hotline.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** Little-endian bytes, written field by field. */
public final class Bytes {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    public Bytes number(int sizeBytes, long... values) {
        for (long value : values) {
            for (int i = 0; i < sizeBytes; i++) out.write((int) (value >>> (8 * i)));
        }
        return this;
    }

    public Bytes u32(long... values) {
        return number(4, values);
    }

    public Bytes u64(long... values) {
        return number(8, values);
    }

    public Bytes add(byte[] bytes) {
        out.writeBytes(bytes);
        return this;
    }

    public Bytes text(String text) {
        return add(text.getBytes(UTF_8)).number(1, 0);
    }

    public Bytes padded() {
        return add(new byte[-out.size() & 7]);
    }

    public int size() {
        return out.size();
    }

    public byte[] toArray() {
        return out.toByteArray();
    }
}
