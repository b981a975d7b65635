package dev.hotline.formats.jfr.chunk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.files.bytes.DamagedException;
import org.jspecify.annotations.Nullable;

/**
 * A place in a chunk, which may not pass the end of its event.
 *
 * <pre>
 * number:  seven bits a byte, the lowest first. A ninth byte has eight.
 * text:    u8 encoding | nothing, a constant's key, or a count and that many bytes or characters
 * </pre>
 */
final class ChunkCursor {
    static final int POOLED_TEXT = 2;

    private static final int MAX_NUMBER_BYTES = 9;
    private static final int NULL_TEXT = 0;
    private static final int EMPTY_TEXT = 1;
    private static final int UTF_8_TEXT = 3;
    private static final int UTF_16_TEXT = 4;
    private static final int LATIN_1_TEXT = 5;

    private final byte[] bytes;
    private final int end;
    private int at;

    ChunkCursor(byte[] bytes, int at, int end) {
        this.bytes = bytes;
        this.at = at;
        this.end = end;
    }

    int at() {
        return at;
    }

    int u8() {
        if (at >= end) throw damage("a value runs past the end of its event");
        return bytes[at++] & 0xFF;
    }

    long number() {
        long value = 0;
        for (int shift = 0; shift < 56; shift += 7) {
            int next = u8();
            value |= (long) (next & 0x7F) << shift;
            if (next < 0x80) return value;
        }
        return value | (long) u8() << 56;
    }

    /** Most of a chunk is stepped over this way. */
    void skipNumbers(long count) {
        int next = at;
        for (long left = count; left > 0; left--) {
            int lastAt = next + MAX_NUMBER_BYTES - 1;
            while (next < end && next < lastAt && bytes[next] < 0) next++;
            if (next >= end) throw damage("a value runs past the end of its event");
            next++;
        }
        at = next;
    }

    /** Of things that take a byte or more each, so a false one cannot cost time or memory. */
    int count() {
        long count = number();
        if (count < 0 || count > end - at) throw damage("a count of " + count + " does not fit in its event");
        return (int) count;
    }

    void skip(int sizeBytes) {
        if (sizeBytes > end - at) throw damage("a value runs past the end of its event");
        at += sizeBytes;
    }

    void skipText() {
        int encoding = u8();
        switch (encoding) {
            case NULL_TEXT, EMPTY_TEXT -> {}
            case POOLED_TEXT -> number();
            case UTF_8_TEXT, LATIN_1_TEXT -> skip(count());
            case UTF_16_TEXT -> {
                for (int left = count(); left > 0; left--) number();
            }
            default -> throw damage("no text has the encoding " + encoding);
        }
    }

    /** Null also for a constant's key, which the caller must look for first. */
    @Nullable
    String text() {
        ChunkCursor in = new ChunkCursor(bytes, at, end);
        skipText();
        int encoding = in.u8();
        if (encoding == NULL_TEXT || encoding == POOLED_TEXT) return null;
        if (encoding == EMPTY_TEXT) return "";
        int count = in.count();
        if (encoding != UTF_16_TEXT)
            return new String(bytes, in.at, count, encoding == UTF_8_TEXT ? UTF_8 : ISO_8859_1);
        char[] characters = new char[count];
        for (int i = 0; i < count; i++) characters[i] = (char) in.number();
        return new String(characters);
    }

    DamagedException damage(String cause) {
        return new DamagedException("at its byte " + at + ", " + cause);
    }
}
