package dev.hotline.binaries.elf;

import com.github.luben.zstd.ZstdInputStream;
import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.zip.InflaterInputStream;
import org.tukaani.xz.XZInputStream;

/** Brings a section onto the heap, within limits. */
final class Unpacking {
    private static final int MAX_BYTES = Integer.MAX_VALUE - 8;
    /** Debug information packs to between a half and a tenth, and zlib can do no better than 1,032 to 1. */
    private static final long MAX_RATIO = 1100;

    private static final int MAX_XZ_MEMORY_KIB = 128 << 10;
    private static final int HEADER_BYTES = 24;
    private static final int ZLIB = 1;
    private static final int ZSTD = 2;

    private Unpacking() {}

    static byte[] copy(MemorySegment stored) {
        checkSize(stored.byteSize());
        return stored.toArray(ValueLayout.JAVA_BYTE);
    }

    private static void checkSize(long sizeBytes) {
        if (sizeBytes < 0 || sizeBytes > MAX_BYTES) {
            throw new DamagedException("it has " + Long.toUnsignedString(sizeBytes) + " bytes, and the limit is 2 GiB");
        }
    }

    /** (u32 method, u32, u64 unpackedBytes, u64 alignment, stream) */
    static byte[] section(MemorySegment stored) {
        if (stored.byteSize() < HEADER_BYTES) throw new DamagedException("it is compressed, and has no header");
        Cursor header = new Cursor(copy(stored.asSlice(0, HEADER_BYTES)), 0);
        int method = header.i32();
        return unpack(method, stored.asSlice(HEADER_BYTES), header.seek(8).u64());
    }

    /** ("ZLIB", big-endian u64 unpackedBytes, stream) */
    static byte[] oldSection(MemorySegment stored) {
        return unpack(ZLIB, stored.asSlice(12), Long.reverseBytes(new Cursor(copy(stored.asSlice(4, 8)), 0).u64()));
    }

    private static byte[] unpack(int method, MemorySegment stored, long sizeBytes) {
        checkSize(sizeBytes);
        if (method != ZLIB && method != ZSTD) throw new DamagedException("its compression is neither zlib nor zstd");
        if (sizeBytes > MAX_RATIO * stored.byteSize()) {
            throw new DamagedException("it claims to unpack to over " + MAX_RATIO + " times its size");
        }
        InputStream packed = new ByteArrayInputStream(copy(stored));
        try (InputStream in = method == ZLIB ? new InflaterInputStream(packed) : new ZstdInputStream(packed)) {
            byte[] bytes = new byte[(int) sizeBytes];
            if (in.readNBytes(bytes, 0, bytes.length) < bytes.length || in.read() >= 0) {
                throw new DamagedException("it does not unpack to the size that it states");
            }
            return bytes;
        } catch (IOException e) {
            throw new DamagedException("it cannot be unpacked: " + e.getMessage());
        }
    }

    static byte[] xz(byte[] packed) {
        try (InputStream in = new XZInputStream(new ByteArrayInputStream(packed), MAX_XZ_MEMORY_KIB)) {
            return in.readNBytes((int) Math.min(MAX_RATIO * packed.length, MAX_BYTES));
        } catch (IOException e) {
            throw new DamagedException("it cannot be unpacked: " + e);
        }
    }
}
