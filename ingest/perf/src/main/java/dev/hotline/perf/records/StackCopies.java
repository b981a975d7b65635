package dev.hotline.perf.records;

import dev.hotline.binaries.unwind.Machine;
import dev.hotline.binaries.unwind.StackCopy;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads the registers and the stack that follow a sample's call chain. Each part is there only if the event asks for it.
 *
 * <pre>
 *  +---------------+---------------------+--------------------+-------------------------------------+
 *  | u32 size, raw | count, branches ... | abi, registers ... | size, the stack ..., the filled size |
 *  +---------------+---------------------+--------------------+-------------------------------------+
 * </pre>
 */
final class StackCopies {
    /** In perf's order: the general registers, the instruction pointer, and on x86-64 after a gap, r8 to r15. */
    static final long X86_REGISTERS = 0xFF01FF;

    static final long ARM_REGISTERS = 0x1FFFFFFFFL;

    private static final long X86_FLAGS_AND_SEGMENTS = 0xFE00;
    private static final long ARM_VECTOR_LENGTH = 1L << 46;
    private static final int X86_INSTRUCTION = 8;
    private static final int ARM_INSTRUCTION = 32;
    /** DWARF's number for each of perf's, or -1. */
    private static final int[] X86_NUMBERS = {
        0, 3, 2, 1, 4, 5, 6, 7, -1, -1, -1, -1, -1, -1, -1, -1, 8, 9, 10, 11, 12, 13, 14, 15
    };

    private static final long ABI_64 = 2;
    private static final int BRANCH_BYTES = 24;
    private static final long BRANCH_INDEX = 1 << 17;
    private static final long BRANCH_COUNTERS = 1 << 19;

    private StackCopies() {}

    /** A recording does not say in its events which processor it is of, but the set of registers shows that. */
    static @Nullable Machine machineOf(long registerMask) {
        if ((registerMask & ~ARM_VECTOR_LENGTH) == ARM_REGISTERS) return Machine.AARCH64;
        boolean isX86 = (registerMask & ~(X86_REGISTERS | X86_FLAGS_AND_SEGMENTS)) == 0;
        return isX86 && (registerMask >>> X86_INSTRUCTION & 1) != 0 ? Machine.X86_64 : null;
    }

    /** Null for a kernel's thread, a 32-bit process, and a damaged record. It is valid until the record's view moves. */
    static @Nullable StackCopy read(PerfRecord record, PerfEvent event, int chainEndAt) {
        Machine machine = event.stackMachine;
        if (machine == null) return null;
        try {
            int at = skipRawAndBranches(record, event, chainEndAt);
            if (record.longAt(at) != ABI_64) return null;
            long[] registers = new long[Machine.REGISTER_SLOTS];
            long known = 0;
            long instructionAddress = 0;
            boolean isArm = machine == Machine.AARCH64;
            for (long left = event.userRegisters; left != 0; left &= left - 1) {
                int bit = Long.numberOfTrailingZeros(left);
                at += Long.BYTES;
                int register = isArm ? (bit < ARM_INSTRUCTION ? bit : -1) : X86_NUMBERS[bit];
                if (bit == (isArm ? ARM_INSTRUCTION : X86_INSTRUCTION)) instructionAddress = record.longAt(at);
                if (register < 0) continue;
                registers[register] = record.longAt(at);
                known |= 1L << register;
            }
            int stackAt = at + 2 * Long.BYTES;
            int sizeBytes = checked(record.longAt(stackAt - Long.BYTES), record);
            // The kernel leaves the rest as it was, so that may be any earlier record's bytes.
            long filledBytes = sizeBytes == 0 ? 0 : record.longAt(stackAt + sizeBytes);
            return record.stackCopy(
                    machine, instructionAddress, registers, known, stackAt, Math.clamp(filledBytes, 0, sizeBytes));
        } catch (IndexOutOfBoundsException damaged) {
            return null;
        }
    }

    private static int skipRawAndBranches(PerfRecord record, PerfEvent event, int start) {
        int at = start;
        if (event.has(PerfEvent.RAW)) at += Integer.BYTES + checked(record.longAt(at) & 0xFFFFFFFFL, record);
        if (!event.has(PerfEvent.BRANCH_STACK)) return at;
        int eachBytes = BRANCH_BYTES + ((event.branchType & BRANCH_COUNTERS) == 0 ? 0 : Long.BYTES);
        return at
                + ((event.branchType & BRANCH_INDEX) == 0 ? 1 : 2) * Long.BYTES
                + checked(record.longAt(at), record) * eachBytes;
    }

    private static int checked(long size, PerfRecord record) {
        return (int) Objects.checkIndex(size, record.sizeBytes());
    }
}
