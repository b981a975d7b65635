package dev.hotline.runtimes.cpython;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Tells a code object from the others that have had its address. Its names and its table often take the addresses of the
 * last one's too, so their text counts as well as its own fields. The BPF program works out the same number.
 */
public final class Fingerprint {
    /** The fields that never change, up to the location table. From 3.12 they include a serial number. */
    public static final int FIXED_BYTES = 88;

    /** How much of the end of each text counts, besides its length. */
    public static final int TAIL_BYTES = 64;

    public static final int MULTIPLIER = 0x9E3779B1;

    /** An object that the code object points to at {@code pointer}, and whose text starts at {@code content}. */
    public record Text(int pointer, int content) {}

    private long value;

    Fingerprint(long codeAddress) {
        value = codeAddress;
    }

    public static int fixedStart(Layout layout) {
        return layout.objects().locations() + Long.BYTES - FIXED_BYTES;
    }

    /** The file name, the name and the location table. A string that is not ASCII counts with the end of its header. */
    public static List<Text> textsOf(Layout layout) {
        Layout.Objects objects = layout.objects();
        return List.of(
                new Text(objects.fileName(), objects.asciiText()),
                new Text(objects.name(), objects.asciiText()),
                new Text(objects.locations(), objects.bytesContent()));
    }

    void addWords(ByteBuffer bytes, int start, int sizeBytes) {
        for (int at = start; at < start + sizeBytes; at += Long.BYTES) add(bytes.getLong(at));
    }

    /** {@code tail} has up to {@link #TAIL_BYTES}, and counts as if zeros filled it up. */
    void addText(long length, ByteBuffer tail) {
        add(length);
        addWords(ByteBuffer.allocate(TAIL_BYTES).order(ByteOrder.LITTLE_ENDIAN).put(tail), 0, TAIL_BYTES);
    }

    private void add(long word) {
        value = value * MULTIPLIER + word;
    }

    long value() {
        return value;
    }
}
