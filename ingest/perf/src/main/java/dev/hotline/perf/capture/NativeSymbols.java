package dev.hotline.perf.capture;

import static java.util.Objects.requireNonNull;

import dev.hotline.binaries.kernel.ThisBoot;
import dev.hotline.binaries.symbols.Placement;
import dev.hotline.binaries.symbols.RecordedModule;
import dev.hotline.binaries.symbols.SymbolFiles;
import dev.hotline.binaries.symbols.SymbolFinder;
import dev.hotline.binaries.symbols.TableCache;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.PerfData;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.ProcessRecords;
import dev.hotline.perf.track.Binaries;
import dev.hotline.perf.track.KernelSymbols;
import dev.hotline.perf.track.Program;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.runtimes.names.JitRuntime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The tables of the files that a recording has samples in, and each mapping's place in its table. */
final class NativeSymbols implements Binaries {
    private static final long HUGE_PAGE_BYTES = 2 << 20;

    record Found(SymbolFiles files, NativeTable table) {}

    private final Map<ProcessChange.Mapping, ProcessChange.Mapping> placed = new HashMap<>();
    private final Map<String, NativeTable> tablesByBuildId = new LinkedHashMap<>();

    private final Set<SymbolFiles> files = new LinkedHashSet<>();

    /** For a capture whose symbols are not read. */
    NativeSymbols() {}

    NativeSymbols(
            PerfData recording,
            @Nullable String vdsoId,
            SymbolFinder finder,
            TableCache cache,
            Consumer<Warning> warnings)
            throws IOException {

        KernelSymbols kernel = bootOf(recording)
                .map(boot -> new KernelSymbols(boot, finder, cache, warnings))
                .orElse(null);
        Map<RecordedModule, List<ProcessChange.Mapping>> byFile = new LinkedHashMap<>();
        for (ProcessChange change : recording.changes()) {
            if (!(change instanceof ProcessChange.Mapping mapping) || !recording.hasFramesIn(mapping)) continue;
            String path = mapping.module().path();
            // Precompiled .NET code is no ELF file. The runtime's jitdump names it.
            if (path == null || (path.endsWith(".dll") && mapping.module().buildId() == null)) continue;
            if (mapping.module().kind() == Kind.KERNEL) {
                KernelSymbols.Source source = kernel == null ? null : kernel.sourceOf(mapping);
                if (source != null) use(mapping, tableOf(source, cache), OptionalLong.of(source.offset()));
                continue;
            }
            byFile.computeIfAbsent(moduleOf(mapping, vdsoId), _ -> new ArrayList<>())
                    .add(mapping);
        }
        for (Map.Entry<RecordedModule, List<ProcessChange.Mapping>> file : byFile.entrySet()) {
            List<ProcessChange.Mapping> mappings = file.getValue();
            RecordedModule module = file.getKey()
                    .firstMappedAt(recording.dateOf(mappings.getFirst().timeNanos()));
            if (module.buildId() != null && module.wasReplacedBefore(recording.lastRecordAt())) {
                warnings.accept(
                        Warning.about(
                                Warning.Kind.UNNAMED,
                                module.path(),
                                "it was replaced during the recording, and perf noted the later file's build id. `perf record --buildid-mmap` avoids that."));
                module = module.withoutBuildId();
                MappedModule unknown = new MappedModule(module.path(), null, Kind.NATIVE, /* fileOffsets= */ true);
                mappings.forEach(mapping -> placed.put(mapping, mapping.of(unknown, mapping.moduleOffset())));
            }
            if (module.buildId() == null && module.path().startsWith(ProcessRecords.MEMFD)) {
                warnings.accept(Warning.about(
                        Warning.Kind.UNNAMED,
                        module.path(),
                        "this library was loaded from memory, so only a build id can tell its file. Record with"
                                + " `perf record --buildid-mmap`, and give the file with --symbols DIR."));
            }
            convert(finder.find(module), cache, warnings)
                    .ifPresent(found -> mappings.forEach(mapping -> place(mapping, found)));
        }
        warnOfHugePages(recording, warnings);
    }

    /** For a mapping of a file, or of the vDSO. */
    static RecordedModule moduleOf(ProcessChange.Mapping mapping, @Nullable String vdsoId) {
        String path = requireNonNull(mapping.module().path());
        String buildId = mapping.module().buildId();
        // A 32-bit process has another vDSO, whose build id is not known.
        if (buildId == null && path.equals("[vdso]") && mapping.address() >>> Integer.SIZE != 0) buildId = vdsoId;
        return new RecordedModule(path, buildId, mapping.inode(), null);
    }

    private static Optional<KernelSymbols.Boot> bootOf(PerfData recording) {
        boolean isRunning = ThisBoot.recorded(recording.host(), recording.monotonicZero());
        for (ProcessChange change : recording.changes()) {
            if (change instanceof ProcessChange.Mapping mapping && mapping.isKernelItself())
                return Optional.of(new KernelSymbols.Boot(mapping, recording.kernelStartsAtStext(), isRunning));
        }
        return Optional.empty();
    }

    private static NativeTable tableOf(KernelSymbols.Source source, TableCache cache) throws IOException {
        return switch (source) {
            case KernelSymbols.Vmlinux vmlinux -> cache.tableOf(vmlinux.files());
            case KernelSymbols.Listed listed -> listed.table();
        };
    }

    static Optional<Found> convert(@Nullable SymbolFiles files, TableCache cache, Consumer<Warning> warnings) {
        try {
            return files == null ? Optional.empty() : Optional.of(new Found(files, cache.tableOf(files)));
        } catch (IOException e) {
            warnings.accept(Warning.of(Warning.Kind.UNNAMED, String.valueOf(e.getMessage())));
            return Optional.empty();
        }
    }

    private void place(ProcessChange.Mapping mapping, Found file) {
        files.add(file.files);
        OptionalLong address = Placement.addressOf(file.files.binary(), mapping.moduleOffset(), mapping.sizeBytes());
        // A binary with no code at that place is not the one that ran.
        if (address.isPresent() || !file.files.binary().hasCode()) use(mapping, file.table, address);
    }

    private void use(ProcessChange.Mapping mapping, NativeTable table, OptionalLong moduleOffset) {
        String buildId = table.info().getBuildId();
        tablesByBuildId.merge(buildId, table, NativeTable::better);
        MappedModule module = new MappedModule(
                mapping.module().path(), buildId, mapping.module().kind(), moduleOffset.isEmpty());
        placed.put(mapping, mapping.of(module, moduleOffset.orElse(mapping.moduleOffset())));
    }

    /** A program moves its code to huge pages by copying it into anonymous memory at the same address. */
    private static void warnOfHugePages(PerfData recording, Consumer<Warning> warnings) {
        Map<Integer, List<ProcessChange.Mapping>> largeFilesByPid = new HashMap<>();
        Set<String> moved = new TreeSet<>();
        for (ProcessChange change : recording.changes()) {
            if (change instanceof ProcessChange.Exec) largeFilesByPid.remove(change.pid());
            if (!(change instanceof ProcessChange.Mapping mapping) || mapping.sizeBytes() < HUGE_PAGE_BYTES) continue;
            List<ProcessChange.Mapping> files = largeFilesByPid.computeIfAbsent(mapping.pid(), _ -> new ArrayList<>());
            if (mapping.module().path() != null) files.add(mapping);
            else if (mapping.address() % HUGE_PAGE_BYTES == 0 && recording.hasFramesIn(mapping)) {
                files.stream()
                        .filter(file ->
                                file.address() <= mapping.address() && file.lastAddress() >= mapping.lastAddress())
                        .forEach(file -> moved.add(String.valueOf(file.module().path())));
            }
        }
        for (String path : moved) {
            String command = Optional.ofNullable(JitRuntime.ofFile(path))
                    .map(JitRuntime::hugePagesOff)
                    .orElse(null);
            warnings.accept(Warning.about(
                    Warning.Kind.UNNAMED,
                    path,
                    "its code was moved to huge pages, which show as anonymous memory, so the samples there"
                            + " are unresolved. Record with that turned off"
                            + (command == null ? "." : ", as by " + command + ".")));
        }
    }

    /** One for each build id. */
    List<NativeTable> tables() {
        return List.copyOf(tablesByBuildId.values());
    }

    @Override
    public List<ProcessChange.Mapping> placeKernel(List<ProcessChange.Mapping> mappings) {
        return mappings.stream().map(this::placed).toList();
    }

    @Override
    public OfProgram of(Program program) {
        return this::placed;
    }

    private ProcessChange.Mapping placed(ProcessChange.Mapping recorded) {
        return placed.getOrDefault(recorded, recorded);
    }

    Set<SymbolFiles> files() {
        return files;
    }

    boolean hasKernel() {
        return placed.keySet().stream().anyMatch(mapping -> mapping.module().kind() == Kind.KERNEL);
    }
}
