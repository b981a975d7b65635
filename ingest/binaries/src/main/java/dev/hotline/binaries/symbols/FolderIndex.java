package dev.hotline.binaries.symbols;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.model.Warning;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The ELF files under a folder, by build id, whatever they are called. The folder is read at the first question. */
final class FolderIndex {
    static final int ANY_DEPTH = 64;

    private static final int MAX_ENTRIES = 200_000;

    private final Path folder;
    private final int depth;
    private final Consumer<Warning> warnings;
    private @Nullable Map<String, List<Path>> byId;

    FolderIndex(Path folder, int depth, Consumer<Warning> warnings) {
        this.folder = folder;
        this.depth = depth;
        this.warnings = warnings;
    }

    List<Path> withId(String id) {
        if (byId == null) byId = scan();
        return byId.getOrDefault(id, List.of()).stream().sorted().toList();
    }

    private Map<String, List<Path>> scan() {
        Map<String, List<Path>> found = new HashMap<>();
        try {
            Files.walkFileTree(folder, Set.of(FileVisitOption.FOLLOW_LINKS), depth, new SimpleFileVisitor<>() {
                private int entryCount;

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                    if (++entryCount > MAX_ENTRIES) throw new IOException("it has over " + MAX_ENTRIES + " files");
                    String id = attributes.isRegularFile() ? ElfFile.idOf(file) : null;
                    if (id != null)
                        found.computeIfAbsent(id, _ -> new ArrayList<>()).add(file);
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFileFailed(Path file, IOException unreadableOrALoop) {
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (IOException e) {
            warnings.accept(Warning.about(
                    Warning.Kind.UNNAMED,
                    folder,
                    "only a part of it is searched for symbols, since " + e.getMessage() + "."));
        }
        return found;
    }
}
