package dev.hotline.perf.track;

import dev.hotline.binaries.kernel.Kallsyms;
import dev.hotline.binaries.kernel.ThisBoot;
import dev.hotline.binaries.symbols.Quality;
import dev.hotline.binaries.symbols.RecordedModule;
import dev.hotline.binaries.symbols.SymbolFiles;
import dev.hotline.binaries.symbols.SymbolFinder;
import dev.hotline.binaries.symbols.TableCache;
import dev.hotline.files.CaptureException;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.protocol.table.NativeTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the symbols of a kernel and its modules, by one rule for a recording and for the running kernel. A {@code
 * vmlinux} with the kernel's build id comes first, since it may have lines. Next is a kallsyms listing of that very
 * boot. Last is a listing from another boot of the same build, which names no module.
 */
public final class KernelSymbols {
    /**
     * One run of a kernel.
     *
     * @param core the mapping of the kernel itself
     * @param startsAtStext whether that mapping starts at {@code _stext}, which may lie after {@code _text}
     * @param isRunning whether it is the kernel that this host runs now, so that {@code /proc/kallsyms} is its listing
     */
    public record Boot(ProcessChange.Mapping core, boolean startsAtStext, boolean isRunning) {}

    /** Where a mapping's symbols come from. */
    public sealed interface Source {
        /** Where in the table the mapping starts. */
        long offset();
    }

    /** Converting it can take minutes, so the caller decides on which thread that is done. */
    public record Vmlinux(SymbolFiles files) implements Source {
        @Override
        public long offset() {
            return 0;
        }
    }

    /** A table made from a kallsyms listing. */
    public record Listed(NativeTable table, long offset) implements Source {}

    private final Boot boot;
    private final ProcessChange.Mapping core;
    private final SymbolFinder finder;
    private final TableCache cache;
    private final Consumer<Warning> warnings;
    private boolean searched;
    private boolean hasWarned;
    private @Nullable Kallsyms kallsyms;

    public KernelSymbols(Boot boot, SymbolFinder finder, TableCache cache, Consumer<Warning> warnings) {
        this.boot = boot;
        this.finder = finder;
        this.cache = cache;
        this.warnings = warnings;
        core = boot.core;
    }

    /** A {@code vmlinux} if there is one, and else a listing. Returns null if the mapping has no symbols. */
    public @Nullable Source sourceOf(ProcessChange.Mapping mapping) throws IOException {
        String buildId = mapping.isKernelItself() ? tableIdOf(mapping) : null;
        SymbolFiles vmlinux = buildId == null ? null : finder.find(new RecordedModule("[kernel]", buildId, 0, null));
        return vmlinux != null && vmlinux.qualityAtBest() > Quality.EXPORTED_SYMBOLS
                ? new Vmlinux(vmlinux)
                : listedSourceOf(mapping);
    }

    /** From a listing alone, for a reader that cannot wait the minutes that converting a {@code vmlinux} may take. */
    public @Nullable Listed listedSourceOf(ProcessChange.Mapping mapping) throws IOException {
        if (mapping.isKernelItself()) return listedCore(mapping);
        Kallsyms listing = listingOfBoot();
        NativeTable table = listing == null
                ? null
                : listing.moduleTable(String.valueOf(mapping.module().path()), mapping.address(), mapping.sizeBytes());
        return table == null ? null : new Listed(table, 0);
    }

    /** A table under the kernel's build id counts from {@code _text}, and nothing says how far past that {@code _stext} lies. */
    private @Nullable String tableIdOf(ProcessChange.Mapping mapping) {
        return boot.startsAtStext ? null : mapping.module().buildId();
    }

    private @Nullable Listed listedCore(ProcessChange.Mapping mapping) throws IOException {
        String recordedId = mapping.module().buildId();
        String buildId = tableIdOf(mapping);
        List<String> facts = factsOfListings(mapping, buildId);
        NativeTable cached = cache.find(facts);
        if (cached != null) return new Listed(cached, 0);
        Kallsyms listing = listingOfBoot();
        if (listing != null) {
            Listed listed = new Listed(listing.coreTable(buildId), mapping.address() - listing.textAddress());
            if (listed.offset == 0 && !hasWarned) cache.keep(facts, listed.table);
            return listed;
        }
        // The kernel's own code moves as a whole from boot to boot, so any listing of the same build will do.
        for (Path file : recordedId == null ? List.<Path>of() : finder.kallsymsFiles(recordedId)) {
            listing = read(file, _ -> {});
            if (listing != null)
                return new Listed(listing.coreTable(buildId), boot.startsAtStext ? listing.stextOffset() : 0);
        }
        return null;
    }

    /** The cache's key: all that decides which listing is chosen. Reading a listing takes a third of a second. */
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
        if (boot.isRunning) files.add(ThisBoot.KALLSYMS);
        String buildId = kernel.module().buildId();
        if (buildId != null) files.addAll(finder.kallsymsFiles(buildId));
        return files;
    }

    private void warn(Warning warning) {
        hasWarned = true;
        warnings.accept(warning);
    }

    private @Nullable Kallsyms listingOfBoot() {
        if (searched) return kallsyms;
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
