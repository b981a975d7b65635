package dev.hotline.binaries.symbols;

import dev.hotline.model.Warning;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The paths at which a build's files may lie, nearest first. Nothing here says that a file is the right one. */
final class Places {
    private static final List<String> PERF_NAMES = List.of("elf", "debug", "vdso");

    private final SymbolSettings settings;
    private final List<Path> folders = new ArrayList<>();
    private final List<FolderIndex> indexes = new ArrayList<>();

    /** A capture's folder may be a home or a whole source tree, so only its top is searched. */
    Places(SymbolSettings settings, @Nullable Path captureFolder, Consumer<Warning> warnings) {
        this.settings = settings;
        if (captureFolder != null) {
            folders.add(captureFolder);
            indexes.add(new FolderIndex(captureFolder, 1, warnings));
        }
        for (Path folder : settings.folders()) {
            folders.add(folder);
            indexes.add(new FolderIndex(folder, FolderIndex.ANY_DEPTH, warnings));
        }
    }

    /** Copies under the same name, or under the same path as in a copy of the recorded host's root. */
    Stream<Path> copiesOf(Path recorded) {
        Path name = recorded.getFileName();
        if (name == null) return Stream.empty();
        return folders.stream()
                .flatMap(folder -> Stream.of(folder.resolve(name), under(folder, recorded)))
                .distinct();
    }

    private static Path under(Path root, Path path) {
        Path absolute = path.toAbsolutePath().normalize();
        return root.resolve(absolute.getRoot().relativize(absolute));
    }

    /** Where distributions, perf and {@code perf archive} file a build id. */
    Stream<Path> filedUnder(String id) {
        return idPaths(id)
                .flatMap(path -> Stream.concat(
                        Stream.of(path.resolveSibling(path.getFileName() + ".debug"), path),
                        PERF_NAMES.stream().map(path::resolve)));
    }

    Stream<Path> idPaths(String id) {
        if (id.length() < 4) return Stream.empty();
        return Stream.concat(folders.stream(), Stream.of(settings.systemFolder(), settings.perfCache()))
                .map(root -> root.resolve(".build-id", id.substring(0, 2), id.substring(2)));
    }

    Stream<Path> scannedFor(String id) {
        return indexes.stream().flatMap(index -> index.withId(id).stream());
    }

    /** Where the binary that a debug file was split from usually is: by the same name less its ending, there or above. */
    static Stream<Path> splitFrom(Path debug) {
        String name = String.valueOf(debug.getFileName()).replaceFirst("(?<=.)\\.(debug|dbg|sym)$", "");
        return Stream.of(debug.resolveSibling(name), debug.resolveSibling("..").resolve(name));
    }

    /** Where gdb would look for a file that this one names. */
    Stream<Path> linkedFrom(Path file, String link) {
        try {
            Path named = Path.of(link);
            Path folder = file.toRealPath().getParent();
            if (folder == null) return copiesOf(named);
            return Stream.concat(
                    Stream.of(folder, folder.resolve(".debug"), under(settings.systemFolder(), folder))
                            .map(root -> root.resolve(named)),
                    copiesOf(named));
        } catch (IOException | InvalidPathException leadsNowhere) {
            return Stream.empty();
        }
    }
}
