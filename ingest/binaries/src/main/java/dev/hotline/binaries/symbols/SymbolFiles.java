package dev.hotline.binaries.symbols;

import static java.util.Objects.requireNonNull;

import dev.hotline.binaries.dwarf.Dwarf;
import dev.hotline.binaries.elf.DebugLinks;
import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.elf.PltStubs;
import dev.hotline.binaries.elf.SymbolTable;
import dev.hotline.binaries.golang.GoLines;
import dev.hotline.binaries.nativetable.Extent;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files of one build. The first two may be the same.
 *
 * @param binary what runs, or failing that a debug file
 * @param debug the one with the most to say
 * @param shared dwz's file, if the debug file has one and it was found
 */
public record SymbolFiles(
        ElfFile binary, ElfFile debug, @Nullable ElfFile shared) {
    List<ElfFile> all() {
        return Stream.of(binary, debug, shared)
                .filter(Objects::nonNull)
                .map(Objects::requireNonNull)
                .distinct()
                .toList();
    }

    /** Where a finder looks for them in a capture's folder. */
    public void copyInto(Path capture) throws IOException {
        for (ElfFile file : all()) {
            String id = DebugLinks.sharedId(file);
            Path copy = id == null || id.length() < 4
                    ? capture.resolve(String.valueOf(file.path().getFileName()))
                    : capture.resolve(
                            ".build-id", id.substring(0, 2), id.substring(2) + (file.equals(binary) ? "" : ".debug"));
            if (Files.exists(copy)) continue;
            Files.createDirectories(requireNonNull(copy.getParent()));
            try (FileChannel out = FileChannel.open(copy, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                for (long at = 0; at < file.content().byteSize(); ) {
                    at += out.write(file.content()
                            .asSlice(at, Math.min(1 << 20, file.content().byteSize() - at))
                            .asByteBuffer());
                }
            }
        }
    }

    /** Whether it has PLT stubs that only the binary could name. */
    public boolean lacksStubNames() {
        return !binary.hasCode() && !PltStubs.sectionsOf(binary).isEmpty();
    }

    /** What its table's quality will be, unless a part is damaged. */
    public int qualityAtBest() {
        return Quality.of(
                Dwarf.isIn(debug) ? Extent.WHOLE : Extent.NONE,
                GoLines.isMarkedIn(binary) ? Extent.WHOLE : Extent.NONE,
                SymbolTable.isIn(debug) || SymbolTable.isIn(binary)
                        ? Quality.ofAllSymbols(binary)
                        : binary.section(".gnu_debugdata") != null ? Quality.MINI_SYMBOLS : Quality.EXPORTED_SYMBOLS);
    }
}
