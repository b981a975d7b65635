package dev.hotline.perf.capture;

import dev.hotline.binaries.symbols.RecordedModule;
import dev.hotline.binaries.symbols.SymbolFinder;
import dev.hotline.binaries.unwind.UnwindTable;
import dev.hotline.perf.records.PerfData;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.track.Binaries;
import dev.hotline.perf.track.Program;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the unwind tables of the files that a recording's stack copies lead into. */
final class Unwinding implements Binaries, Binaries.OfProgram {
    private final PerfData recording;
    private final @Nullable String vdsoId;
    private final SymbolFinder finder;
    private final Map<RecordedModule, Optional<UnwindTable>> tables = new HashMap<>();

    Unwinding(PerfData recording, @Nullable String vdsoId, SymbolFinder finder) {
        this.recording = recording;
        this.vdsoId = vdsoId;
        this.finder = finder;
    }

    @Override
    public List<ProcessChange.Mapping> placeKernel(List<ProcessChange.Mapping> mappings) {
        return mappings;
    }

    @Override
    public OfProgram of(Program program) {
        return this;
    }

    @Override
    public ProcessChange.Mapping place(ProcessChange.Mapping mapping) {
        return mapping;
    }

    @Override
    public @Nullable UnwindTable unwindTableOf(ProcessChange.Mapping mapping) {
        return tables.computeIfAbsent(NativeSymbols.moduleOf(mapping, vdsoId), module -> find(module, mapping))
                .orElse(null);
    }

    private Optional<UnwindTable> find(RecordedModule undated, ProcessChange.Mapping mapping) {
        try {
            RecordedModule module = undated.firstMappedAt(recording.dateOf(mapping.timeNanos()));
            boolean hasLaterId = module.buildId() != null && module.wasReplacedBefore(recording.lastRecordAt());
            return Optional.ofNullable(finder.find(hasLaterId ? module.withoutBuildId() : module))
                    .map(files -> new UnwindTable(files.binary(), files.debug()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
