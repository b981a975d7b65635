package dev.hotline.binaries.unwind;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.elf.Section;
import dev.hotline.binaries.golang.GoFrames;
import java.util.Arrays;
import java.util.HexFormat;

/** The rules for the parts of a binary that its unwind tables leave out. Each is known by its place or its instructions. */
record UndescribedCode(ElfFile binary, Machine machine) {
    /** A gap this large in a binary that is mostly described is a runtime's own code, such as V8's builtins. */
    private static final long RUNTIME_BYTES = 64 << 10;

    /** What the compiler adds for a library's start and end is smaller than this, and assembly that makes a frame is larger. */
    private static final int STUBS_BYTES = 320;

    private static final int ENTRY_CODE_BYTES = 256;
    private static final int AFTER_CLONE_BYTES = 16;
    private static final int PLT_ENTRY_BYTES = 16;

    /** Instructions of x86-64, or their first bytes. */
    private static final String RETURN = "c3";

    private static final String SYSTEM_CALL = "0f05";
    private static final String PUSH_FROM_MEMORY = "ff35";
    private static final String JUMP = "e9";
    private static final String BOUNDED_JUMP = "f2e9";

    /** The address lies in a gap between the functions that the tables have. */
    FrameRule ruleAt(long address, long gapAddress, long gapEndAddress, long codeBytes) {
        if (isSignalReturn(address)) return FrameRule.ofSignalReturn(machine);
        long gapBytes = gapEndAddress - gapAddress;
        for (Section section : binary.sections()) {
            long offset = address - section.address();
            if (!section.isCode() || offset < 0 || offset >= section.sizeBytes()) continue;
            if (section.name().matches("\\.i?plt(\\..*)?"))
                return FrameRule.afterPushes(machine, section.name().equals(".plt") ? pushesInPlt(address, offset) : 0);
            gapBytes = Math.min(gapEndAddress, section.address() + section.sizeBytes())
                    - Math.max(gapAddress, section.address());
        }
        if (isEntryCode(address, gapAddress)) return FrameRule.ROOT;
        // glibc ends its description before the system call, since that cannot be true of both threads.
        if (address - gapAddress < AFTER_CLONE_BYTES && hasOnX86(gapAddress, SYSTEM_CALL)) return FrameRule.AFTER_CLONE;

        if (gapBytes <= STUBS_BYTES) return FrameRule.STUB;
        return gapBytes >= RUNTIME_BYTES && gapBytes < codeBytes / 4 ? FrameRule.FRAME_POINTER : FrameRule.UNKNOWN;
    }

    FrameRule ruleInGo(long address, GoFrames.Frame frame) {
        return switch (frame) {
            case OUTERMOST -> FrameRule.ROOT;
            case NOT_MADE -> FrameRule.GO_WITHOUT_FRAME;
            case MADE -> hasOnX86(address, RETURN) ? FrameRule.GO_WITHOUT_FRAME : FrameRule.OWN_STACK;
        };
    }

    /** The address may be in those instructions, just past them, or one byte before them as a return address. */
    private boolean isSignalReturn(long address) {
        byte[] code = machine.signalReturnCode();
        for (long start = address - code.length; start <= address + 1; start++) {
            if (Arrays.equals(binary.loaded(start, code.length), code)) return true;
        }
        return false;
    }

    /** To bind a function lazily, its stub pushes a word and jumps to the first entry, which pushes another. */
    private int pushesInPlt(long address, long offset) {
        if (offset < PLT_ENTRY_BYTES && hasOnX86(address - offset, PUSH_FROM_MEMORY)) return offset == 0 ? 1 : 2;
        return hasOnX86(address, JUMP) || hasOnX86(address, BOUNDED_JUMP) ? 1 : 0;
    }

    /** Older linkers give a library the start of its text as its entry, though nothing enters there. */
    private boolean isEntryCode(long address, long gapAddress) {
        long entry = binary.entryAddress();
        Section text = binary.section(".text");
        return entry >= gapAddress
                && address >= entry
                && address - entry < ENTRY_CODE_BYTES
                && text != null
                && entry != text.address();
    }

    private boolean hasOnX86(long address, String hex) {
        byte[] code = HexFormat.of().parseHex(hex);
        return machine == Machine.X86_64 && Arrays.equals(binary.loaded(address, code.length), code);
    }
}
