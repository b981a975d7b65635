package dev.hotline.binaries.elf;

/** An entry of the program header table. In a separate debug file, only its address and memory size are true. */
public record Segment(int type, int flags, long fileOffset, long address, long fileBytes, long memoryBytes) {
    static final int LOAD = 1;
    static final int DYNAMIC = 2;
    static final int NOTES = 4;

    public boolean isLoaded() {
        return type == LOAD;
    }

    public boolean isCode() {
        return type == LOAD && (flags & 1) != 0 && memoryBytes > 0;
    }

    public boolean isWritable() {
        return type == LOAD && (flags & 2) != 0;
    }
}
