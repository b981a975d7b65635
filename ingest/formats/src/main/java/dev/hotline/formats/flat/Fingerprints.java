package dev.hotline.formats.flat;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;

/**
 * 64 bits that stand for some content, within one run of the program. The keys are random, so that no sender can choose two
 * contents that collide. By chance, one new content in 10^13 meets one of a million others.
 */
public final class Fingerprints {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final SecureRandom KEYS = new SecureRandom();

    /** The fingerprint of nothing. */
    public static final long START = KEYS.nextLong();

    private static final long TEXT_START = KEYS.nextLong();
    private static final long INNER_KEY = KEYS.nextLong();

    private Fingerprints() {}

    /** It is SplitMix64's finalizer, with a key between its rounds. Each step can be undone, so no bits are lost on the way. */
    public static long with(long fingerprint, long next) {
        long bits = fingerprint ^ next;
        bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L + INNER_KEY;
        bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
        return bits ^ (bits >>> 31);
    }

    /** Their count is part of it. */
    public static long withAll(long fingerprint, long... next) {
        long all = with(fingerprint, next.length);
        for (long each : next) all = with(all, each);
        return all;
    }

    public static long of(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return of(bytes, 0, bytes.length);
    }

    static long of(byte[] bytes, int start, int sizeBytes) {
        long fingerprint = with(TEXT_START, sizeBytes);
        int at = start;
        int end = start + sizeBytes;
        for (; at + Long.BYTES <= end; at += Long.BYTES) fingerprint = with(fingerprint, (long) WORDS.get(bytes, at));
        long rest = 0;
        for (; at < end; at++) rest = rest << Byte.SIZE | Byte.toUnsignedLong(bytes[at]);
        return with(fingerprint, rest);
    }
}
