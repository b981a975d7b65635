package dev.hotline.binaries.unwind;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A thread's registers, and its stack from the stack pointer up. The bytes may hold any of the program's secrets, so only
 * the {@link Unwinder} can read them, and they never leave the process.
 */
public final class StackCopy {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    final Machine machine;
    final long instructionAddress;
    final long[] registers;
    final long knownRegisters;
    private final long startAddress;
    private final byte[] bytes;
    private final int offset;
    private final int sizeBytes;

    /**
     * It uses the arrays themselves, and no copies.
     *
     * @param knownRegisters a bit for each of the {@link Machine#REGISTER_SLOTS} registers that has a value
     */
    public StackCopy(
            Machine machine,
            long instructionAddress,
            long[] registers,
            long knownRegisters,
            byte[] bytes,
            int offset,
            int sizeBytes) {
        this.machine = machine;
        this.instructionAddress = instructionAddress;
        this.registers = registers;
        this.knownRegisters = knownRegisters;
        startAddress = registers[machine.stackPointer];
        this.bytes = bytes;
        this.offset = offset;
        this.sizeBytes = (knownRegisters >>> machine.stackPointer & 1) == 0 ? 0 : sizeBytes;
    }

    /** One that stays valid when the buffer of this one is used again. */
    public StackCopy detached() {
        byte[] own = Arrays.copyOfRange(bytes, offset, offset + sizeBytes);
        return new StackCopy(machine, instructionAddress, registers, knownRegisters, own, 0, sizeBytes);
    }

    public Machine machine() {
        return machine;
    }

    public long heapBytes() {
        return 80L + Long.BYTES * Machine.REGISTER_SLOTS + sizeBytes;
    }

    boolean has(long address) {
        long inside = address - startAddress;
        return inside >= 0 && inside <= sizeBytes - Long.BYTES;
    }

    /** Whether it has the word at each of a rule's {@linkplain FrameRule#plainLoads offsets}. */
    boolean hasAll(long frameAddress, int[] loads) {
        for (int i = 1; i < loads.length; i += 2) {
            if (!has(frameAddress + loads[i])) return false;
        }
        return true;
    }

    /** Only for an address that it {@linkplain #has has}. */
    long wordAt(long address) {
        return (long) LONG.get(bytes, offset + (int) (address - startAddress));
    }
}
