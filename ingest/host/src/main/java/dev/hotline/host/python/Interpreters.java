package dev.hotline.host.python;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.elf.SymbolTable;
import dev.hotline.binaries.symbols.Placement;
import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;
import dev.hotline.host.linux.Proc;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.runtimes.cpython.Layout;
import dev.hotline.runtimes.cpython.PythonStack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Finds CPython among a process's mappings. Even a stripped build exports all that this needs. */
public final class Interpreters {
    private static final int MAX_REMEMBERED = 256;

    /**
     * One process's interpreter.
     *
     * @param layout null if its version or its build is not known
     */
    public record Found(@Nullable Layout layout, String version, long runtimeAddress, PythonStack.Interpreter code) {}

    private record Build(ElfFile file, @Nullable Layout layout, String version, long runtimeAddress) {}

    private final Map<Map<String, Object>, Optional<Build>> buildsByFile = new HashMap<>();

    static boolean mayHoldOne(ProcessChange.Mapping mapping) {
        String path = mapping.module().path();
        return path != null && path.indexOf("python", path.lastIndexOf('/')) >= 0 && !path.contains(".cpython-");
    }

    /** Null if it has none, or has gone. */
    public @Nullable Found in(Proc process) {
        if (!process.read("maps").contains("python")) return null;
        for (ProcessChange change : process.mappings()) {
            if (!(change instanceof ProcessChange.Mapping mapping) || !mayHoldOne(mapping)) continue;
            Build build = buildOf(mapping, process);
            OptionalLong start = build == null
                    ? OptionalLong.empty()
                    : Placement.addressOf(build.file, mapping.moduleOffset(), mapping.sizeBytes());
            if (build == null || start.isEmpty()) continue;
            long shift = mapping.address() - start.getAsLong();
            long endAddress = build.file.segments().stream()
                    .mapToLong(segment -> shift + segment.address() + segment.memoryBytes())
                    .max()
                    .orElseThrow();
            return new Found(
                    build.layout,
                    build.version,
                    shift + build.runtimeAddress,
                    new PythonStack.Interpreter(
                            mapping.address(), endAddress, build.layout != null && build.layout.mayHaveJit()));
        }
        return null;
    }

    /** An upgrade may have replaced the file. Root still reaches the old one, and its user can if it is the program's own. */
    private @Nullable Build buildOf(ProcessChange.Mapping mapping, Proc process) {
        try {
            Path byName = process.resolve(
                    Proc.withoutDeleted(String.valueOf(mapping.module().path())));
            for (Path file : List.of(process.mappedFile(mapping), byName, process.file("exe"))) {
                if (!Files.isReadable(file)) continue;
                Map<String, Object> identity = Files.readAttributes(file, "unix:dev,ino,size,lastModifiedTime");
                boolean isSurelyIt = file.equals(process.mappedFile(mapping));
                if (!isSurelyIt && !Long.valueOf(mapping.inode()).equals(identity.get("ino"))) continue;
                if (buildsByFile.size() == MAX_REMEMBERED) buildsByFile.clear();
                if (!buildsByFile.containsKey(identity)) buildsByFile.put(identity, read(ElfFile.open(file)));
                return buildsByFile.getOrDefault(identity, Optional.empty()).orElse(null);
            }
        } catch (IOException | InvalidPathException | DamagedException | IndexOutOfBoundsException _) {
            // The process has gone, or the file is no whole binary.
        }
        return null;
    }

    private static Optional<Build> read(ElfFile file) {
        SymbolTable exports = SymbolTable.exported(file);
        OptionalLong runtime = exports.addressOf("_PyRuntime");
        OptionalLong stated = exports.addressOf("Py_Version");
        if (runtime.isEmpty() || stated.isEmpty()) {
            return exports.addressOf("PyEval_EvalCode").isEmpty()
                    ? Optional.empty()
                    : Optional.of(new Build(file, null, "3.10 or earlier", 0));
        }
        long version = new Cursor(file.loaded(stated.getAsLong(), Long.BYTES), 0).u64();
        return Optional.of(new Build(
                file,
                Layout.of(version, file.loaded(runtime.getAsLong(), Layout.OFFSETS_BYTES)),
                (version >>> 24) + "." + (version >>> 16 & 0xFF) + "." + (version >>> 8 & 0xFF),
                runtime.getAsLong()));
    }
}
