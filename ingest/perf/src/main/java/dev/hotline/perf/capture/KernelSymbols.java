package dev.hotline.perf.capture;

import dev.hotline.binaries.kernel.Kallsyms;
import dev.hotline.binaries.kernel.ThisBoot;
import dev.hotline.binaries.symbols.RecordedModule;
import dev.hotline.binaries.symbols.SymbolFiles;
import dev.hotline.binaries.symbols.SymbolFinder;
import dev.hotline.binaries.symbols.TableCache;
import dev.hotline.files.CaptureException;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.PerfData;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.protocol.table.NativeTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the symbols of the kernel that a recording was made on, and of its modules. */
final class KernelSymbols {
    /** {@code offset} is where in the table the mapping starts. */
    record Placed(NativeTable table, long offset) {}

    private final PerfData recording;
    private final SymbolFinder finder;
    private final TableCache cache;
    private final Consumer<Warning> warnings;
    private final ProcessChange.@Nullable Mapping core;
    private boolean searched;
    private boolean hasWarned;
    /** Of the boot that was recorded. */
    private @Nullable Kallsyms kallsyms;

    KernelSymbols(PerfData recording, SymbolFinder finder, TableCache cache, Consumer<Warning> warnings) {
        this.recording = recording;
        this.finder = finder;
        this.cache = cache;
        this.warnings = warnings;
        core = recording.changes().stream()
                .flatMap(change -> change instanceof ProcessChange.Mapping mapping && mapping.isKernelItself()
                        ? Stream.of(mapping)
                        : Stream.empty())
                .findFirst()
                .orElse(null);
    }

    @Nullable
    Placed tableOf(ProcessChange.Mapping mapping) throws IOException {
        if (mapping.isKernelItself()) return coreTable(mapping);

        Kallsyms listing = ofRecordedBoot();
        NativeTable table = listing == null
                ? null
                : listing.moduleTable(String.valueOf(mapping.module().path()), mapping.address(), mapping.sizeBytes());
        return table == null ? null : new Placed(table, 0);
    }

    private @Nullable Placed coreTable(ProcessChange.Mapping mapping) throws IOException {
        String recordedId = mapping.module().buildId();
        // A table under the kernel's build id counts from _text, and nothing says how far past that _stext lies.
        String buildId = recording.kernelStartsAtStext() ? null : recordedId;
        SymbolFiles vmlinux = buildId == null ? null : finder.find(new RecordedModule("[kernel]", buildId, 0, null));
        if (vmlinux != null) {
            NativeTable table = cache.tableOf(vmlinux);
            if (table.info().getQuality() > 0) return new Placed(table, 0);
        }
        List<String> facts = factsOfListings(mapping, buildId);
        NativeTable cached = cache.find(facts);
        if (cached != null) return new Placed(cached, 0);
        Kallsyms listing = ofRecordedBoot();
        if (listing != null) {
            Placed placed = new Placed(listing.coreTable(buildId), mapping.address() - listing.textAddress());
            if (placed.offset == 0 && !hasWarned) cache.keep(facts, placed.table);
            return placed;
        }
        // One build's own code moves as a whole from boot to boot.
        for (Path file : recordedId == null ? List.<Path>of() : finder.kallsymsFiles(recordedId)) {
            listing = read(file, _ -> {});
            if (listing != null)
                return new Placed(
                        listing.coreTable(buildId), recording.kernelStartsAtStext() ? listing.stextOffset() : 0);
        }
        return null;
    }

    /** All that the choice of a listing depends on, and its table. Reading one takes a third of a second. */
    private List<String> factsOfListings(ProcessChange.Mapping mapping, @Nullable String buildId) throws IOException {
        List<String> facts = new ArrayList<>(List.of(mapping.address() + " " + mapping.sizeBytes() + " " + buildId));
        for (Path file : listings(mapping)) {
            facts.add(
                    file.equals(ThisBoot.KALLSYMS)
                            ? ThisBoot.id()
                            : file.toAbsolutePath() + " "
                                    + Files.readAttributes(file, "size,lastModifiedTime,fileKey"));
        }
        return facts;
    }

    private List<Path> listings(ProcessChange.Mapping kernel) {
        List<Path> files = new ArrayList<>(finder.kallsymsFiles());
        if (ThisBoot.recorded(recording.host(), recording.monotonicZero())) files.add(ThisBoot.KALLSYMS);
        String buildId = kernel.module().buildId();
        if (buildId != null) files.addAll(finder.kallsymsFiles(buildId));
        return files;
    }

    private void warn(Warning warning) {
        hasWarned = true;
        warnings.accept(warning);
    }

    private @Nullable Kallsyms ofRecordedBoot() {
        if (searched || core == null) return kallsyms;
        searched = true;
        List<Path> given = finder.kallsymsFiles();
        for (Path file : listings(core)) {
            Kallsyms listing = read(file, this::warn);
            if (listing == null) continue;
            if (listing.spans(core.address(), core.sizeBytes())) {
                kallsyms = listing;
                break;
            }
            if (!given.contains(file)) continue;
            warn(Warning.about(
                    Warning.Kind.UNNAMED,
                    file,
                    ("it is of another boot or kernel, so it is not used: its text is at %s, and the recording's at %x-%x."
                                    + " Copy /proc/kallsyms beside the recording before the recorded host restarts.")
                            .formatted(listing.describeText(), core.address(), core.lastAddress() + 1)));
        }
        return kallsyms;
    }

    private static @Nullable Kallsyms read(Path file, Consumer<Warning> warnings) {
        try {
            return new Kallsyms(file, warnings);
        } catch (IOException e) {
            warnings.accept(CaptureException.warningOf(file, e));
            return null;
        }
    }
}
