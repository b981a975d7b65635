package dev.hotline.binaries.golang;

import dev.hotline.binaries.nativetable.Steps;
import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;
import java.util.Objects;

/**
 * The {@code pclntab} of Go 1.18 and later. Its header's offsets count from its own start.
 *
 * <pre>
 *  0       6                  8               32      40      48      56         64
 *  +-------+------------------+---------------+-------+-------+-------+----------+-----------+
 *  | magic | instructionBytes | functionCount | names | units | files | pcValues | functions |
 *  +-------+------------------+---------------+-------+-------+-------+----------+-----------+
 *  functions: (u32 entryOffset, u32 recordOffset) for each, and then the records
 *  a record:  u32 entryOffset, name, -, -, frameSizes, files, lines, pcDataCount, unit, [startLine],
 *             u8 -, flags, -, funcDataCount, u32 pcData ..., u32 funcData ...
 * </pre>
 */
final class FunctionTable {
    /** {@code frameSizes}, {@code files}, {@code lines} and {@code calls} are offsets of pc-value tables, and 0 for none. */
    record Function(
            long entryOffset,
            long name,
            long unit,
            int startLine,
            int flags,
            long frameSizes,
            long files,
            long lines,
            long calls,
            long callTree) {}

    static final long ABSENT = 0xFFFFFFFFL;

    private static final int GO_1_2 = 0xFFFFFFFB;
    private static final int GO_1_16 = 0xFFFFFFFA;
    private static final int GO_1_18 = 0xFFFFFFF0;
    private static final int GO_1_20 = 0xFFFFFFF1;
    private static final int CALLS_PC_DATA = 2;
    private static final int CALL_TREE_FUNC_DATA = 3;

    final boolean hasStartLines;
    final int functionCount;

    private final byte[] bytes;
    private final int instructionBytes;
    private final long namesStart;
    private final long unitsStart;
    private final long filesStart;
    private final long pcValuesStart;
    private final long functionsStart;

    FunctionTable(byte[] bytes) {
        this.bytes = bytes;
        Cursor in = new Cursor(bytes, 0);
        int magic = in.i32();
        if (magic != GO_1_18 && magic != GO_1_20) {
            throw new DamagedException("it is from a Go before 1.18, or from one with a newer format");
        }
        hasStartLines = magic == GO_1_20;
        instructionBytes = in.seek(6).u8();
        functionCount = (int) Objects.checkIndex(in.seek(8).u64(), bytes.length / Long.BYTES);
        namesStart = in.seek(32).u64();
        unitsStart = in.u64();
        filesStart = in.u64();
        pcValuesStart = in.u64();
        functionsStart = in.u64();
    }

    /** Whether the bytes start as a function table of any release of Go does. */
    static boolean startsWithMagic(byte[] bytes) {
        if (bytes.length < Long.BYTES) return false;
        Cursor in = new Cursor(bytes, 0);
        int magic = in.i32();
        return (magic == GO_1_2 || magic == GO_1_16 || (magic & -8) == GO_1_18) && in.u16() == 0;
    }

    /** Also for the index past the last function, where it gives that one's end. */
    long entryOffset(int index) {
        return new Cursor(bytes, functionsStart + (long) index * Long.BYTES).u32();
    }

    Function function(int index) {
        Cursor in = new Cursor(bytes, functionsStart + (long) index * Long.BYTES + Integer.BYTES);
        long entryOffset = in.seek(functionsStart + in.u32()).u32();
        if (entryOffset != entryOffset(index)) throw new DamagedException("its record is of another function");
        long name = in.u32();
        long frameSizes = in.skip(8).u32();
        long files = in.u32();
        long lines = in.u32();
        long pcDataCount = in.u32();
        long unit = in.u32();
        int startLine = hasStartLines ? in.i32() : 0;
        int flags = in.skip(1).u8();
        int funcDataCount = in.skip(1).u8();
        long pcDataStart = in.at();
        long calls = pcDataCount > CALLS_PC_DATA
                ? in.seek(pcDataStart + CALLS_PC_DATA * Integer.BYTES).u32()
                : 0;
        long callTree = funcDataCount > CALL_TREE_FUNC_DATA
                ? in.seek(pcDataStart + (pcDataCount + CALL_TREE_FUNC_DATA) * Integer.BYTES)
                        .u32()
                : ABSENT;
        return new Function(entryOffset, name, unit, startLine, flags, frameSizes, files, lines, calls, callTree);
    }

    boolean startsName(long offset) {
        return offset >= 0
                && offset < unitsStart - namesStart
                && (offset == 0 || bytes[(int) (namesStart + offset - 1)] == 0);
    }

    String name(long offset) {
        return new Cursor(bytes, namesStart + offset).text();
    }

    /** Or {@link #ABSENT}. */
    long fileOffset(Function function, int fileNumber) {
        return new Cursor(bytes, unitsStart + (function.unit + fileNumber) * Integer.BYTES).u32();
    }

    String file(long offset) {
        return new Cursor(bytes, filesStart + offset).text();
    }

    /** By offset in the function, each value plus one, so that Go's -1 is none: (zigzag valueDelta, pcDelta) ... 0 */
    Steps pcValues(long offset, int functionBytes) {
        Steps steps = new Steps();
        if (offset == 0) return steps;
        Cursor in = new Cursor(bytes, pcValuesStart + offset);
        int value = Steps.NONE;
        long pc = 0;
        for (boolean first = true; pc < functionBytes; first = false) {
            int delta = (int) in.uleb();
            if (delta == 0 && !first) break;
            value += (delta >>> 1) ^ -(delta & 1);
            steps.add((int) pc, value);
            pc += Objects.checkIndex(in.uleb(), Integer.MAX_VALUE) * instructionBytes;
        }
        steps.add((int) Math.min(pc, functionBytes), Steps.NONE);
        return steps;
    }
}
