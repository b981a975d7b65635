package dev.hotline.runtimes.hotspot;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;

/** A text in the agent's file that may pass 64 KiB: a u32 length, and UTF-8. */
final class LongText {
    private LongText() {}

    /** From a record that is in memory. */
    static String read(DataInputStream in) throws IOException {
        int sizeBytes = in.readInt();
        if (sizeBytes < 0 || sizeBytes > in.available()) throw new EOFException();
        return new String(in.readNBytes(sizeBytes), UTF_8);
    }
}
