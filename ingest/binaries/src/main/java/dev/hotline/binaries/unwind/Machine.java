package dev.hotline.binaries.unwind;

import dev.hotline.binaries.elf.ElfFile;
import java.util.HexFormat;
import java.util.stream.IntStream;

/** What unwinding must know of a processor. Registers have the numbers that DWARF gives them. */
public enum Machine {
    X86_64(ElfFile.X86_64, 7, 6, 16, 17, -1L, "48c7c00f0000000f05"),
    /** A return address may be signed in its upper bits. */
    AARCH64(ElfFile.AARCH64, 31, 29, 30, 32, (1L << 48) - 1, "681180d2010000d4");

    /** One more than any machine has, so that a signal's frame has a place for the address that it interrupted. */
    public static final int REGISTER_SLOTS = 33;

    static final int INTERRUPTED_ADDRESS = 32;

    final int elfNumber;
    final int stackPointer;
    final int framePointer;
    final int returnAddress;
    final int registerCount;
    final long addressMask;
    private final String signalReturnHex;

    Machine(
            int elfNumber,
            int stackPointer,
            int framePointer,
            int returnAddress,
            int registerCount,
            long addressMask,
            String signalReturnHex) {
        this.elfNumber = elfNumber;
        this.stackPointer = stackPointer;
        this.framePointer = framePointer;
        this.returnAddress = returnAddress;
        this.registerCount = registerCount;
        this.addressMask = addressMask;
        this.signalReturnHex = signalReturnHex;
    }

    /** The instructions that a signal's handler returns to. They ask the kernel for {@code rt_sigreturn}. */
    byte[] signalReturnCode() {
        return HexFormat.of().parseHex(signalReturnHex);
    }

    /** Where the kernel has saved each register when those instructions run, from the stack pointer. 0 for none. */
    int[] signalFrameOffsets() {
        if (this == AARCH64)
            return IntStream.range(0, REGISTER_SLOTS)
                    .map(register -> 312 + 8 * register)
                    .toArray();
        int[] offsets = new int[REGISTER_SLOTS];
        int[] inOrder = {8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, INTERRUPTED_ADDRESS};
        for (int place = 0; place < inOrder.length; place++) offsets[inOrder[place]] = 40 + 8 * place;
        return offsets;
    }
}
