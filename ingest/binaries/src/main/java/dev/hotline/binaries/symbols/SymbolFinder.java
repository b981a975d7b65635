package dev.hotline.binaries.symbols;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hotline.binaries.dwarf.Dwarf;
import dev.hotline.binaries.elf.DebugLinks;
import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.elf.SymbolTable;
import dev.hotline.files.CaptureException;
import dev.hotline.model.Warning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the files of a build, and never one of another build. For use by one thread. */
public final class SymbolFinder {
    private final Places places;
    private final Debuginfod servers;
    private final Consumer<Warning> warnings;

    /** {@code activity} hears of each download as it starts. */
    public SymbolFinder(
            SymbolSettings settings,
            @Nullable Path captureFolder,
            Consumer<Warning> warnings,
            Consumer<String> activity) {
        this.warnings = warnings;
        places = new Places(settings, captureFolder, warnings);
        servers = new Debuginfod(settings, warnings, activity);
    }

    /** Finds the symbols of a file that the user has named. */
    public SymbolFiles find(Path path) throws IOException {
        return find(path, List.of());
    }

    /** The same, where the rest of its build may be among other files that the user has named. */
    public SymbolFiles find(Path path, List<Path> others) throws IOException {
        ElfFile file = ElfFile.open(path);
        if (!file.isLinked()) {
            throw new CaptureException(
                    path,
                    "it is an object file, a kernel module or a core dump. Give the linked executable or library.");
        }
        String id = file.buildId();
        if (id == null) return withDebugFiles(file);
        List<ElfFile> named = Stream.concat(
                        Stream.of(file), open(others.stream(), false).filter(other -> id.equals(other.buildId())))
                .toList();
        return withDebugFiles(file.hasCode() ? file : binaryOf(file, id, named), named);
    }

    /** The binary adds the names of its PLT stubs to what a debug file says. Without one it is the debug file itself. */
    private ElfFile binaryOf(ElfFile debug, String id, List<ElfFile> named) {
        Stream<Supplier<Stream<ElfFile>>> sources =
                Stream.of(named::stream, () -> open(Stream.concat(Places.splitFrom(debug.path()), byId(id)), false));
        return sources.flatMap(Supplier::get)
                .filter(file -> id.equals(file.buildId())
                        && file.hasCode()
                        && file.damage().isEmpty())
                .findFirst()
                .orElse(debug);
    }

    /** Null if nothing of that build is at hand. */
    public @Nullable SymbolFiles find(RecordedModule module) {
        Path recorded = module.file();
        List<ElfFile> named = recorded == null
                ? List.of()
                : open(Stream.concat(Stream.of(recorded), places.copiesOf(recorded)), true)
                        .toList();
        String id = module.buildId();
        ElfFile binary = id == null ? null : withBuildId(module, id, named);
        if (binary == null && recorded != null) binary = withoutBuildId(module, recorded, named);
        for (ElfFile file : named) {
            if (id == null || module.hasBuildId(file.statedBuildId()) || id.equals(file.otelFileId())) continue;
            warnings.accept(Warning.about(
                    Warning.Kind.UNNAMED,
                    file.path(),
                    "its build id is " + requireNonNullElse(file.statedBuildId(), "missing")
                            + " and the recording's is " + id + ", so it is not used. "
                            + (binary == null
                                    ? "Give the file that ran with --symbols DIR."
                                    : binary.path() + " is.")));
        }
        return binary == null ? null : withDebugFiles(binary);
    }

    private @Nullable ElfFile withBuildId(RecordedModule module, String id, List<ElfFile> named) {
        Stream<Supplier<Stream<ElfFile>>> sources = Stream.of(
                named::stream,
                () -> open(byId(id), false),
                () -> module.path().equals("[vdso]") ? ElfFile.ownVdso().stream() : Stream.empty(),
                () -> fetch(id, Debuginfod.BINARY),
                () -> fetch(id, Debuginfod.DEBUG_FILE));
        return best(
                sources.flatMap(Supplier::get)
                        .filter(file -> module.hasBuildId(file.buildId()) || id.equals(file.otelFileId())),
                file -> !file.hasCode() ? 0 : file.damage().isEmpty() ? 2 : 1,
                2);
    }

    /** perf notes no id for a file that it saw only as a caller, and many Go programs have none of their own. */
    private @Nullable ElfFile withoutBuildId(RecordedModule module, Path recorded, List<ElfFile> named) {
        ElfFile changed = null;
        for (ElfFile file : named) {
            if (!file.hasCode() || (module.buildId() != null && !module.hasBuildId(file.statedBuildId()))) continue;
            if (module.isUnchanged(file.path())) return file;
            if (file.path().equals(recorded) && module.mappedAt() != null) {
                changed = file;
            } else {
                warnings.accept(Warning.about(
                        Warning.Kind.UNNAMED,
                        file.path(),
                        "it is taken for " + recorded + " by its name alone, since the recording has"
                                + " no build id that tells. If it is another build, its lines are wrong."));
                return file;
            }
        }
        if (changed != null) {
            warnings.accept(Warning.about(
                    Warning.Kind.UNNAMED,
                    recorded,
                    "it is not used, since it may not be the file that ran, and the recording has no"
                            + " build id that tells. If it is that file, give a copy with --symbols DIR."));
        }
        return null;
    }

    /** Finds the debug files of a binary that is known to be the right one. */
    public SymbolFiles withDebugFiles(ElfFile binary) {
        return withDebugFiles(binary, List.of());
    }

    /** {@code named} are known to be of the same build. */
    private SymbolFiles withDebugFiles(ElfFile binary, List<ElfFile> named) {
        String id = binary.buildId();
        Stream<Supplier<Stream<ElfFile>>> sources = Stream.of(
                () -> Stream.concat(Stream.of(binary), named.stream()),
                () -> id == null ? Stream.empty() : open(byId(id), false).filter(file -> id.equals(file.buildId())),
                () -> linkedFrom(binary),
                () -> id == null ? Stream.empty() : fetch(id, Debuginfod.DEBUG_FILE));
        ElfFile debug = requireNonNull(
                best(sources.flatMap(Supplier::get), file -> Dwarf.isIn(file) ? 2 : SymbolTable.isIn(file) ? 1 : 0, 2));
        return new SymbolFiles(binary, debug, sharedFileOf(debug));
    }

    private Stream<ElfFile> linkedFrom(ElfFile binary) {
        DebugLinks.Separate link = DebugLinks.separate(binary);
        if (link == null) return Stream.empty();
        return open(places.linkedFrom(binary.path(), link.fileName()), true)
                .filter(file -> file.content().mismatch(binary.content()) >= 0)
                .filter(file -> {
                    // dwz and strip change a debug file's checksum, and not its build id.
                    boolean byId = binary.buildId() != null && file.buildId() != null;
                    if (byId ? Objects.equals(binary.buildId(), file.buildId()) : link.isChecksumOf(file)) return true;
                    warnings.accept(Warning.about(
                            Warning.Kind.UNNAMED,
                            file.path(),
                            "its " + (byId ? "build id" : "checksum") + " differs from the one that " + binary.path()
                                    + " names, so it is not used."));
                    return false;
                });
    }

    private @Nullable ElfFile sharedFileOf(ElfFile debug) {
        DebugLinks.Shared link = DebugLinks.shared(debug);
        if (link == null) return null;
        Stream<Supplier<Stream<ElfFile>>> sources = Stream.of(
                () -> open(places.linkedFrom(debug.path(), link.path()), false),
                () -> open(byId(link.id()), false),
                () -> fetch(link.id(), Debuginfod.DEBUG_FILE));
        return best(
                sources.flatMap(Supplier::get).filter(file -> link.id().equals(DebugLinks.sharedId(file))), _ -> 0, 0);
    }

    /** The files by the name {@code kallsyms} that the user or perf has kept. */
    public List<Path> kallsymsFiles() {
        return places.copiesOf(Path.of("/proc/kallsyms"))
                .filter(Files::isRegularFile)
                .toList();
    }

    /** Those that perf has kept for a kernel's build id, from whichever of its boots. */
    public List<Path> kallsymsFiles(String buildId) {
        return places.idPaths(buildId)
                .map(folder -> folder.resolve("kallsyms"))
                .filter(Files::isRegularFile)
                .toList();
    }

    private Stream<Path> byId(String id) {
        return Stream.of(places.filedUnder(id), places.scannedFor(id)).flatMap(paths -> paths);
    }

    private Stream<ElfFile> fetch(String id, String kind) {
        return open(Stream.ofNullable(servers.fetch(id, kind)), false);
    }

    /** The first with the highest score. It asks for no more once one has the top score. */
    private static @Nullable ElfFile best(Stream<ElfFile> files, ToIntFunction<ElfFile> score, int topScore) {
        List<ElfFile> seen = new ArrayList<>();
        return files.filter(file -> seen.add(file) && score.applyAsInt(file) == topScore)
                .findFirst()
                .or(() -> seen.stream().max(Comparator.comparingInt(score)))
                .orElse(null);
    }

    private Stream<ElfFile> open(Stream<Path> paths, boolean warnsOfUnreadable) {
        Set<Path> realPaths = new HashSet<>();
        return paths.filter(Files::isRegularFile).flatMap(path -> {
            try {
                return realPaths.add(path.toRealPath()) ? Stream.of(ElfFile.open(path)) : Stream.empty();
            } catch (IOException e) {
                if (warnsOfUnreadable) warnings.accept(CaptureException.warningOf(path, e));
                return Stream.empty();
            }
        });
    }
}
