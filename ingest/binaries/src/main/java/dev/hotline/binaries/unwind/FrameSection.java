package dev.hotline.binaries.unwind;

import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Objects;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A binary's {@code .eh_frame} or {@code .debug_frame}. Only an index of its functions is kept on the heap, and an entry
 * is read when a stack first needs it.
 *
 * <pre>
 *  A common part:  | u32 length | u32 id | version | augmentation | codeFactor | dataFactor | returnRegister | data | instructions |
 *  A function:     | u32 length | u32 where its common part is | address | size | data | instructions |
 * </pre>
 */
final class FrameSection {
    /** Chromium's takes 20 MB. */
    static final int MAX_BYTES = 256 << 20;

    private static final int MAX_ENTRY_BYTES = 1 << 20;
    private static final int HEADER_BYTES = 8;
    private static final long DEBUG_COMMON_ID = 0xFFFFFFFFL;

    private static final int ABSOLUTE = 0x00;
    private static final int FROM_ITSELF = 0x10;
    private static final int FORMAT_BITS = 0x0F;

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Common(
            long codeFactor,
            long dataFactor,
            long returnRegister,
            int addressEncoding,
            boolean hasData,
            boolean isSignalFrame,
            byte[] instructions) {}

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Function(Common common, long address, long sizeBytes, byte[] instructions) {
        long endAddress() {
            return address + sizeBytes;
        }
    }

    private final MemorySegment content;
    private final long loadAddress;
    private final boolean isDebugFrame;
    private final long codeAddress;
    private final Long2ObjectHashMap<Common> commonsByOffset = new Long2ObjectHashMap<>();
    /** Sorted. Each has a function's distance from {@link #codeAddress} in its upper half, and its entry's offset below. */
    private final long[] index;

    /** Functions outside the code are left out: the linker has dropped them, and left their entries at address 0. */
    FrameSection(MemorySegment content, long loadAddress, boolean isDebugFrame, long codeAddress, long codeBytes) {
        this.content = content.asSlice(0, Math.min(content.byteSize(), MAX_BYTES));
        this.loadAddress = loadAddress;
        this.isDebugFrame = isDebugFrame;
        this.codeAddress = codeAddress;
        index = indexOf(this.content.toArray(ValueLayout.JAVA_BYTE), Math.min(codeBytes, Integer.MAX_VALUE));
    }

    private long[] indexOf(byte[] bytes, long codeBytes) {
        LongArrayList found = new LongArrayList();
        Cursor in = new Cursor(bytes, 0);
        for (long offset = 0, length; offset + HEADER_BYTES <= bytes.length; offset += Integer.BYTES + length) {
            length = in.seek(offset).u32();
            // This ends a section that is known only by its start.
            if (length == 0) break;
            try {
                Common common = commonOf(in.u32(), offset);
                if (common == null) continue;
                long distance = readAddress(in, common.addressEncoding, loadAddress) - codeAddress;
                if (distance >= 0 && distance < codeBytes && readNumber(in, common.addressEncoding) > 0)
                    found.addLong(distance << Integer.SIZE | offset);
            } catch (DamagedException | IndexOutOfBoundsException _) {
                // Only stacks that pass through this function are lost.
            }
        }
        long[] sorted = found.toLongArray();
        Arrays.sort(sorted);
        return sorted;
    }

    /** Null if the entry is itself a common part. */
    private @Nullable Common commonOf(long id, long entryOffset) {
        if (id == (isDebugFrame ? DEBUG_COMMON_ID : 0)) return null;
        long offset = isDebugFrame ? id : entryOffset + Integer.BYTES - id;
        Common common = commonsByOffset.get(offset);
        if (common == null) {
            common = readCommon(offset);
            commonsByOffset.put(offset, common);
        }
        return common;
    }

    private Common readCommon(long offset) {
        if (new Cursor(bytes(offset + Integer.BYTES, Integer.BYTES), 0).u32() != (isDebugFrame ? DEBUG_COMMON_ID : 0))
            throw new DamagedException("a function names another function's entry as its common part");
        byte[] entry = entryAt(offset);
        Cursor in = new Cursor(entry, HEADER_BYTES);
        int version = in.u8();
        String augmentation = in.text();
        if (version >= 4) in.skip(2);
        long codeFactor = in.uleb();
        long dataFactor = in.sleb();
        long returnRegister = version == 1 ? in.u8() : in.uleb();
        boolean hasData = augmentation.startsWith("z");
        if (!hasData && !augmentation.isEmpty()) throw new DamagedException("its augmentation is unknown");
        int addressEncoding = ABSOLUTE;
        if (hasData) {
            long dataBytes = in.uleb();
            long dataEnd = in.at() + dataBytes;
            for (int at = 1; at < augmentation.length(); at++) {
                switch (augmentation.charAt(at)) {
                    case 'R' -> addressEncoding = in.u8();
                    case 'L' -> in.u8();
                    case 'P' -> readNumber(in, in.u8());
                    default -> {}
                }
            }
            in.seek(dataEnd);
        }
        return new Common(
                codeFactor,
                dataFactor,
                returnRegister,
                addressEncoding,
                hasData,
                augmentation.contains("S"),
                Arrays.copyOfRange(entry, in.at(), entry.length));
    }

    private byte[] entryAt(long offset) {
        long length = new Cursor(bytes(offset, Integer.BYTES), 0).u32();
        return bytes(offset, Integer.BYTES + Objects.checkIndex(length, MAX_ENTRY_BYTES));
    }

    private byte[] bytes(long offset, long sizeBytes) {
        return content.asSlice(offset, sizeBytes).toArray(ValueLayout.JAVA_BYTE);
    }

    /** {@code bytesAddress} is where the cursor's first byte is loaded. */
    static long readAddress(Cursor in, int encoding, long bytesAddress) {
        long ownAddress = bytesAddress + in.at();
        long number = readNumber(in, encoding);
        return switch (encoding & ~FORMAT_BITS) {
            case ABSOLUTE -> number;
            case FROM_ITSELF -> ownAddress + number;
            default -> throw new DamagedException("an address has an unknown base");
        };
    }

    private static long readNumber(Cursor in, int encoding) {
        return switch (encoding & FORMAT_BITS) {
            case 0x0, 0x4, 0xc -> in.u64();
            case 0x1 -> in.uleb();
            case 0x2 -> in.u16();
            case 0x3 -> in.u32();
            case 0x9 -> in.sleb();
            case 0xa -> (short) in.u16();
            case 0xb -> in.i32();
            default -> throw new DamagedException("a number has an unknown format");
        };
    }

    /** The last function that starts at or before the address, though it may end before it too. */
    @Nullable
    Function functionUpTo(long address) {
        int count = countUpTo(address);
        if (count == 0) return null;
        long offset = (int) index[count - 1];
        byte[] entry = entryAt(offset);
        Cursor in = new Cursor(entry, Integer.BYTES);
        Common common = commonOf(in.u32(), offset);
        if (common == null) throw new DamagedException("the file has changed");
        long start = readAddress(in, common.addressEncoding, loadAddress + offset);
        long sizeBytes = readNumber(in, common.addressEncoding);
        if (common.hasData) in.skip(in.uleb());
        return new Function(common, start, sizeBytes, Arrays.copyOfRange(entry, in.at(), entry.length));
    }

    /** {@link Long#MAX_VALUE} if no function starts after the address. */
    long nextFunctionAfter(long address) {
        int count = countUpTo(address);
        return count == index.length ? Long.MAX_VALUE : codeAddress + (index[count] >>> Integer.SIZE);
    }

    private int countUpTo(long address) {
        long distance = address - codeAddress;
        if (distance < 0) return 0;
        // No entry has this offset, so the search always gives a place to insert at.
        return -Arrays.binarySearch(index, Math.min(distance, Integer.MAX_VALUE) << Integer.SIZE | Integer.MAX_VALUE)
                - 1;
    }
}
