package dev.hotline.binaries.elf;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.stream.Stream;

/** What a file shows of the tools that made it. */
public final class Toolchain {
    private Toolchain() {}

    /**
     * Whether two global C functions may have been given one address. GNU ld and C compilers never do that. A file that
     * has lost its tools' names is most likely a system library if it has versions, and those are full of aliases.
     */
    public static boolean mayFoldGlobals(ElfFile file) {
        if (file.section(".note.gnu.gold-version") != null) return true;
        Section comment = file.section(".comment");
        if (comment == null)
            return file.sections().stream().noneMatch(section -> section.name().equals(".gnu.version_d"));
        String tools = new String(file.read(comment), ISO_8859_1);
        return Stream.of("Linker: ", "mold ", "rustc ").anyMatch(tools::contains);
    }
}
