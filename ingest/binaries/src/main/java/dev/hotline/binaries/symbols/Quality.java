package dev.hotline.binaries.symbols;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.nativetable.Extent;

/** Ranks the tables of one build id, as three digits: for DWARF, for Go's table and for symbols. Kafka stores it. */
public final class Quality {
    public static final int EXPORTED_SYMBOLS = 1;
    public static final int MINI_SYMBOLS = 2;
    /** 3 is that of earlier releases, whose tables give shared code to one twin and so must lose to a new one. */
    public static final int ALL_SYMBOLS = 4;
    /** Only the binary that runs says what its PLT stubs call. A separate debug file does not. */
    private static final int ALL_SYMBOLS_AND_STUBS = 5;

    private static final int PER_DWARF = 100;
    private static final int PER_GO = 10;

    private Quality() {}

    static int of(Extent dwarf, Extent go, int symbols) {
        return PER_DWARF * digitOf(dwarf) + PER_GO * digitOf(go) + symbols;
    }

    static int ofAllSymbols(ElfFile binary) {
        return binary.hasCode() ? ALL_SYMBOLS_AND_STUBS : ALL_SYMBOLS;
    }

    private static int digitOf(Extent extent) {
        return switch (extent) {
            case NONE -> 0;
            case PART -> 1;
            case WHOLE -> 2;
        };
    }

    public static boolean hasLines(int quality) {
        return quality >= PER_GO;
    }

    public static String describe(int quality) {
        if (quality >= of(Extent.WHOLE, Extent.NONE, 0)) return "lines from DWARF";
        if (quality >= PER_DWARF) return "lines from a part of its DWARF";
        if (hasLines(quality)) return "lines from Go's table";
        return quality == 0
                ? "no symbols"
                : quality == EXPORTED_SYMBOLS ? "only exported names" : "only function names";
    }
}
