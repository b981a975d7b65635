package dev.hotline.binaries.elf;

/** An entry of the section header table. */
public record Section(String name, int type, long flags, long address, long fileOffset, long sizeBytes, int link) {
    static final int SYMBOLS = 2;
    static final int RELOCATIONS = 4;
    static final int NOTES = 7;
    static final int NO_BITS = 8;
    static final int DYNAMIC_SYMBOLS = 11;

    private static final long LOADED_CODE = 0x2 | 0x4;
    private static final long COMPRESSED = 0x800;

    public boolean isCode() {
        return (flags & LOADED_CODE) == LOADED_CODE && sizeBytes > 0;
    }

    boolean hasBytes() {
        return type != NO_BITS && sizeBytes != 0;
    }

    boolean isCompressed() {
        return (flags & COMPRESSED) != 0;
    }

    /** The older way, which Go used before 1.19. */
    boolean isCompressedByName() {
        return name.startsWith(".zdebug_");
    }

    String plainName() {
        return isCompressedByName() ? "." + name.substring(2) : name;
    }
}
