package dev.hotline.binaries.dwarf;

/** The attributes that matter here. */
enum Attribute {
    NAME,
    LINKAGE_NAME,
    LOW_PC,
    HIGH_PC,
    RANGES,
    /** The entry that this one is an instance or the definition of. */
    ORIGIN,
    DECLARATION,
    EXTERNAL,
    INLINE,
    DECL_FILE,
    DECL_LINE,
    DECL_COLUMN,
    CALL_FILE,
    CALL_LINE,
    CALL_COLUMN,
    STMT_LIST,
    LANGUAGE,
    COMP_DIR,
    STR_OFFSETS_BASE,
    ADDR_BASE,
    RNGLISTS_BASE,
    DWO_NAME,
    OTHER;

    static Attribute ofCode(long code) {
        return switch ((int) code) {
            case 0x03 -> NAME;
            case 0x6E, 0x2007 -> LINKAGE_NAME;
            case 0x11 -> LOW_PC;
            case 0x12 -> HIGH_PC;
            case 0x55 -> RANGES;
            case 0x31, 0x47 -> ORIGIN;
            case 0x20 -> INLINE;
            case 0x3F -> EXTERNAL;
            case 0x3C -> DECLARATION;
            case 0x3A -> DECL_FILE;
            case 0x3B -> DECL_LINE;
            case 0x39 -> DECL_COLUMN;
            case 0x58 -> CALL_FILE;
            case 0x59 -> CALL_LINE;
            case 0x57 -> CALL_COLUMN;
            case 0x10 -> STMT_LIST;
            case 0x13 -> LANGUAGE;
            case 0x1B -> COMP_DIR;
            case 0x72 -> STR_OFFSETS_BASE;
            case 0x73, 0x2133 -> ADDR_BASE;
            case 0x74 -> RNGLISTS_BASE;
            case 0x76, 0x2130 -> DWO_NAME;
            default -> OTHER;
        };
    }

    @SuppressWarnings("EnumOrdinal") // It indexes arrays, and is never stored.
    int slot() {
        return ordinal();
    }
}
