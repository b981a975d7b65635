package dev.hotline.binaries.dwarf;

import dev.hotline.files.bytes.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * <pre>
 *  2 to 4:  length, u16 version, abbreviationsOffset, u8 addressBytes
 *  5:       length, u16 version, u8 type, u8 addressBytes, abbreviationsOffset, and more by type
 * </pre>
 *
 * The length and offsets have 4 bytes, or 8 after a first length of all ones.
 */
record UnitHeader(int start, int firstEntry, int end, int version, int offsetBytes, long abbreviationsOffset) {
    static final long LONG_FORMAT = 0xFFFFFFFFL;

    private static final int MIN_BYTES = 12;
    private static final int COMPILE = 1;
    private static final int TYPE = 2;
    private static final int SKELETON = 4;
    private static final int SPLIT_COMPILE = 5;
    private static final int SPLIT_TYPE = 6;

    /** Returns null if these bytes are no unit's header. */
    static @Nullable UnitHeader read(DebugFile file, int start) {
        if (file.info.length - start < MIN_BYTES) return null;
        Cursor in = new Cursor(file.info, start);
        long length = in.u32();
        int offsetBytes = length == LONG_FORMAT ? Long.BYTES : Integer.BYTES;
        if (length == LONG_FORMAT) length = in.u64();
        if (length < 4 + offsetBytes || length > file.info.length - in.at()) return null;
        int end = in.at() + (int) length;
        int version = in.u16();
        if (version < 2 || version > 5) return null;
        int type = version == 5 ? in.u8() : COMPILE;
        int addressBytes = version == 5 ? in.u8() : 0;
        long abbreviationsOffset = in.unsigned(offsetBytes);
        if (version < 5) addressBytes = in.u8();
        if (addressBytes != Long.BYTES || type < COMPILE || type > SPLIT_TYPE) return null;
        if (abbreviationsOffset < 0 || abbreviationsOffset >= file.abbreviations.length) return null;
        int extraBytes = switch (type) {
            case TYPE, SPLIT_TYPE -> Long.BYTES + offsetBytes;
            case SKELETON, SPLIT_COMPILE -> Long.BYTES;
            default -> 0;
        };
        return new UnitHeader(start, in.at() + extraBytes, end, version, offsetBytes, abbreviationsOffset);
    }
}
