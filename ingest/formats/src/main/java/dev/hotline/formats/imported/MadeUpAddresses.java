package dev.hotline.formats.imported;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives addresses to the frames of a profile that has only names, so that its samples take the same path as all others.
 * Each distinct frame is a code entry of its own, and the entries lie end to end in the order in which they came.
 */
public final class MadeUpAddresses<F> {
    /** An address in no code, for a frame of which nothing is known. */
    public static final long NOWHERE = 0;

    public static final long ENTRY_BYTES = 256;

    private final Map<F, Long> addresses = new HashMap<>();

    /** Null if the frame has not been added. */
    public @Nullable Long of(F frame) {
        return addresses.get(frame);
    }

    /** Returns the address of a frame that is new. */
    public long add(F frame) {
        long address = addressAt(count());
        addresses.put(frame, address);
        return address;
    }

    public int count() {
        return addresses.size();
    }

    public static long addressAt(int index) {
        return ENTRY_BYTES * (index + 1L);
    }

    /** The place of the address's frame in the order of adding, or -1 if it is no frame's. */
    public static int indexOf(long address, int frameCount) {
        long index = address / ENTRY_BYTES - 1;
        return index >= 0 && index < frameCount ? (int) index : -1;
    }
}
