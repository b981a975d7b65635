package dev.hotline.perf.records;

import org.jspecify.annotations.Nullable;

/**
 * Whose address an address is. A resolver has one address space for a process, so each mode is given a half of its own:
 * 64-bit addresses are nearly all in theirs already, and no kernel mapping, however wide, can cover user code.
 */
enum CpuMode {
    USER,
    KERNEL,
    /** A guest's or a hypervisor's, which mean nothing among the host's mappings. */
    FOREIGN;

    static final long KERNEL_HALF = Long.MIN_VALUE;

    private static final long FIRST_MARKER = -4095;
    static final long KERNEL_MARKER = -128;
    static final long USER_MARKER = -512;

    /** From the {@code misc} field of a record's header. */
    static CpuMode ofMisc(int misc) {
        return switch (misc & 7) {
            case 1 -> KERNEL;
            case 0, 2 -> USER;
            default -> FOREIGN;
        };
    }

    /** Returns null for an entry of a call chain that is an address. */
    static @Nullable CpuMode ofMarker(long entry) {
        if (entry >= 0 || entry < FIRST_MARKER) return null;
        return entry == KERNEL_MARKER ? KERNEL : entry == USER_MARKER ? USER : FOREIGN;
    }

    long place(long address) {
        return switch (this) {
            case USER -> address & ~KERNEL_HALF;
            case KERNEL -> address | KERNEL_HALF;
            case FOREIGN -> 0;
        };
    }
}
