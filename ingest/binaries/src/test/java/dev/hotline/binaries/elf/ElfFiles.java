package dev.hotline.binaries.elf;

import dev.hotline.files.CaptureException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/** ELF files on the heap, since a mapping of each fuzzed input would last until the next collection. */
public final class ElfFiles {
    private ElfFiles() {}

    public static ElfFile of(byte[] content) throws CaptureException {
        return new ElfFile(Path.of("input"), MemorySegment.ofArray(content), "");
    }

    /** What a search for the file's symbols reads. */
    public static void readLinks(ElfFile file) {
        var _ = DebugLinks.sharedId(file);
        var _ = DebugLinks.shared(file);
        var _ = DebugLinks.separate(file);
    }
}
