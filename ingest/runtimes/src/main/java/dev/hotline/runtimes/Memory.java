package dev.hotline.runtimes;

import java.nio.ByteBuffer;

/** Another process's memory. It is untrusted, and may change or vanish under any read. */
public interface Memory {
    /** A new little-endian buffer. It ends where the memory can no longer be read, so it may be short or empty. */
    ByteBuffer read(long address, int sizeBytes);

    /** 0 if it cannot be read. */
    default long wordAt(long address) {
        ByteBuffer word = read(address, Long.BYTES);
        return word.limit() < Long.BYTES ? 0 : word.getLong(0);
    }
}
