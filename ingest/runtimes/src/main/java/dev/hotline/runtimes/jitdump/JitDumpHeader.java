package dev.hotline.runtimes.jitdump;

import dev.hotline.files.CaptureException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The start of a jitdump.
 *
 * <pre>
 *  0       4         8           12        16        20    24          32      40
 *  +-------+---------+-----------+---------+---------+-----+-----------+-------+
 *  | magic | version | sizeBytes | machine | padding | pid | timestamp | flags |
 *  +-------+---------+-----------+---------+---------+-----+-----------+-------+
 * </pre>
 *
 * The timestamp is not read: V8 and CPython put wall-clock time there, whatever clock times their records.
 */
record JitDumpHeader(int sizeBytes, int pid, boolean isV8, boolean is32Bit, boolean claimsTicks) {
    static final int BYTES = 40;

    private static final int MAGIC = 0x4A695444;
    private static final int V8_PADDING = 0xDEADBEEF;
    private static final int MACHINE_386 = 3;
    private static final int MACHINE_ARM = 40;

    /** Returns null while the header is not all written. */
    static @Nullable JitDumpHeader read(Path path, ByteBuffer bytes) throws CaptureException {
        if (bytes.limit() >= Integer.BYTES && bytes.getInt(0) != MAGIC) {
            throw new CaptureException(
                    path,
                    0,
                    bytes.getInt(0) == Integer.reverseBytes(MAGIC)
                            ? "this jitdump is big-endian, which Hotline does not read"
                            : "this is not a jitdump: it does not start with \"DTiJ\". Put the file that the runtime wrote here, or remove it.");
        }
        if (bytes.limit() < BYTES) return null;
        int version = bytes.getInt(4);
        if (version != 1 && version != 2) {
            throw new CaptureException(path, 4, "the jitdump's version is " + version + "; expected 1 or 2");
        }
        int sizeBytes = bytes.getInt(8);
        if (sizeBytes < BYTES) {
            throw new CaptureException(path, 8, "the header's size is " + sizeBytes + " bytes; expected 40 or more");
        }
        int machine = bytes.getInt(12);
        return new JitDumpHeader(
                sizeBytes,
                bytes.getInt(20),
                bytes.getInt(16) == V8_PADDING,
                machine == MACHINE_386 || machine == MACHINE_ARM,
                (bytes.getLong(32) & 1) != 0);
    }
}
