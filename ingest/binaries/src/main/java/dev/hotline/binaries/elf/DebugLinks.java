package dev.hotline.binaries.elf;

import dev.hotline.files.CaptureException;
import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** What a file says of the other files that hold its debug information. */
public final class DebugLinks {
    /** The debug file's name, and the CRC-32 of all of it. */
    public record Separate(String fileName, long crc) {
        public boolean isChecksumOf(ElfFile file) {
            CRC32 sum = new CRC32();
            MemorySegment content = file.content();
            for (long at = 0; at < content.byteSize(); at += 1 << 20) {
                sum.update(Unpacking.copy(content.asSlice(at, Math.min(1 << 20, content.byteSize() - at))));
            }
            return sum.getValue() == crc;
        }
    }

    /** The file into which dwz moved what several debug files have in common. */
    public record Shared(String path, String id) {}

    private DebugLinks() {}

    /** (name, padding to 4, u32 crc) */
    public static @Nullable Separate separate(ElfFile file) {
        return read(
                file,
                ".gnu_debuglink",
                in -> new Separate(in.text(), in.seek((in.at() + 3) & ~3).u32()));
    }

    public static @Nullable Shared shared(ElfFile file) {
        Shared standard = supplement(file, false);
        if (standard != null) return standard;
        Section link = file.section(".gnu_debugaltlink");
        return link == null
                ? null
                : read(file, link.name(), in -> new Shared(in.text(), in.hex(link.sizeBytes() - in.at())));
    }

    /** The id by which others link to this shared file. */
    public static @Nullable String sharedId(ElfFile file) {
        Shared own = supplement(file, true);
        return own == null ? file.buildId() : own.id;
    }

    /** DWARF 5's form, in both files: (u16 version, u8 isTheSharedFile, path, uleb idBytes, id) */
    private static @Nullable Shared supplement(ElfFile file, boolean isTheSharedFile) {
        return read(
                file,
                ".debug_sup",
                in -> (in.skip(2).u8() != 0) == isTheSharedFile ? new Shared(in.text(), in.hex(in.uleb())) : null);
    }

    private static <T> @Nullable T read(ElfFile file, String name, Function<Cursor, @Nullable T> reader) {
        Section section = file.section(name);
        try {
            return section == null ? null : reader.apply(new Cursor(file.read(section), 0));
        } catch (DamagedException | IndexOutOfBoundsException linksToNothing) {
            return null;
        }
    }

    /** MiniDebugInfo: a packed file with the symbols that are not exported. */
    public static @Nullable ElfFile mini(ElfFile file) {
        Section section = file.section(".gnu_debugdata");
        if (section == null) return null;
        try {
            return new ElfFile(
                    file.path(), MemorySegment.ofArray(Unpacking.xz(file.read(section))), file.fingerprint());
        } catch (CaptureException e) {
            throw new DamagedException("it holds no ELF file");
        }
    }
}
