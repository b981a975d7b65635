package dev.hotline.perf.capture;

import static java.util.Objects.requireNonNull;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.kernel.ThisBoot;
import dev.hotline.binaries.symbols.SymbolFiles;
import dev.hotline.binaries.symbols.SymbolFinder;
import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.binaries.symbols.TableCache;
import dev.hotline.files.CaptureException;
import dev.hotline.files.RecordedFiles;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.HeldSamples;
import dev.hotline.perf.records.PerfData;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.track.Output;
import dev.hotline.perf.track.Tracker;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.runtimes.classes.ClassFiles;
import dev.hotline.runtimes.cpython.CodeFile;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A perf.data file, and beside it the jitdumps and perf maps that its runtimes wrote. */
final class PerfCapture {
    /** The capture keeps a copy of the vDSO, since a recording that perf wrote to a pipe has no build id for it. */
    private static final String VDSO_COPY = "vdso";

    private final Path folder;
    private final Path recordingPath;
    final PerfData recording;
    private final CapturedFiles runtimeFiles;
    private final @Nullable CodeFile python;
    private final Consumer<Warning> warnings;
    private NativeSymbols symbols = new NativeSymbols();
    private final Map<String, RecordedFiles.Local> filesUsed = new HashMap<>();
    private List<String> busiestThreads = List.of();
    private boolean replayed;

    PerfCapture(Path recordingPath, Path folder, ClassFiles classes, JitOptions options, Consumer<Warning> warnings)
            throws IOException {
        this.recordingPath = recordingPath;
        this.folder = folder;
        this.warnings = warnings;
        if (!Files.isRegularFile(recordingPath)) {
            throw new CaptureException(
                    recordingPath, "this is not a regular file. Save the recording as one: it is read twice.");
        }
        recording = new PerfData(recordingPath, warnings);
        runtimeFiles = new CapturedFiles(
                folder,
                recordingPath,
                recording,
                classes,
                options,
                (recorded, file) ->
                        filesUsed.merge(recorded, file, (earlier, later) -> earlier.isChanged() ? earlier : later),
                warnings);
        python = readPythonCode(folder.resolve(CodeFile.NAME));
        if (recording.sampleCount() == 0)
            warnings.accept(Warning.about(Warning.Kind.SETUP, recordingPath, "it has no samples."));
    }

    private @Nullable CodeFile readPythonCode(Path file) throws IOException {
        if (!recording.hasMadeUpFrames()) return null;
        if (Files.exists(file)) return CodeFile.read(file, warnings);
        warnings.accept(Warning.about(
                Warning.Kind.MISSING_FILE,
                file,
                "it is missing, so Python's frames have no names. Copy it from the capture, beside the perf.data."));
        return null;
    }

    /** It says nothing of a file that it cannot find, since reading the symbols does. */
    void unwind(SymbolSettings settings, Consumer<String> activity) throws IOException {

        Unwinding tables = new Unwinding(recording, vdsoId(), new SymbolFinder(settings, folder, _ -> {}, activity));
        Tracker tracker = new Tracker(
                recording::lastSampleNanos, new CapturedCode.InCapture(recording, runtimeFiles), tables, Output.NONE);
        HeldSamples unwound = new HeldSamples();
        RecordedEvents.feed(recording, tracker, sample -> unwound.add(tracker.unwound(sample)));
        recording.replaceSamples(unwound);
    }

    private @Nullable String vdsoId() {
        return isOfThisBoot()
                ? ElfFile.ownVdso().map(ElfFile::buildId).orElse(null)
                : ElfFile.idOf(folder.resolve(VDSO_COPY));
    }

    List<NativeTable> readSymbols(SymbolSettings settings, Consumer<String> activity) throws IOException {
        symbols = new NativeSymbols(
                recording,
                vdsoId(),
                new SymbolFinder(settings, folder, warnings, activity),
                new TableCache(settings.cache(), warnings, activity),
                warnings);
        return symbols.tables();
    }

    void replay(HotlineProducer producer, ProcessLabels labels, Instant end, SampleFilter filter, Runnable onSample)
            throws IOException {
        // One damaged time must not date all the other samples before 1970.
        long wallMinusClockNanos = Math.max(
                Duration.between(Instant.EPOCH, end).toNanos() - recording.lastSampleNanos(),
                -recording.firstSampleNanos());
        Replay replay =
                new Replay(recording, runtimeFiles, symbols, filter, producer, labels, wallMinusClockNanos, onSample);
        UnnamedCode unnamed = replay.run(python);
        busiestThreads = replay.samplesByThread.entrySet().stream()
                .sorted(Map.Entry.<Integer, Long>comparingByValue().reversed())
                .map(thread -> thread.getKey().toString())
                .toList();
        if (!replayed) unnamed.warnings(recordingPath, runtimeFiles).forEach(warnings);
        replayed = true;
    }

    private boolean isOfThisBoot() {
        return ThisBoot.recorded(recording.host(), recording.monotonicZero());
    }

    void makeSelfContained() throws IOException {
        ElfFile vdso = isOfThisBoot() ? ElfFile.ownVdso().orElse(null) : null;
        if (vdso != null) Files.write(folder.resolve(VDSO_COPY), vdso.content().toArray(ValueLayout.JAVA_BYTE));
        if (isOfThisBoot() && symbols.hasKernel()) {
            Files.write(folder.resolve("kallsyms"), Files.readAllBytes(ThisBoot.KALLSYMS));
        }
        for (SymbolFiles files : symbols.files()) files.copyInto(folder);
        for (Map.Entry<String, RecordedFiles.Local> file : filesUsed.entrySet()) {
            Path copy = RecordedFiles.copyIn(folder, Path.of(file.getKey()));
            if (file.getValue().isChanged() || Files.exists(copy)) continue;
            Files.createDirectories(requireNonNull(copy.getParent()));
            Files.copy(file.getValue().path(), copy, StandardCopyOption.COPY_ATTRIBUTES);
        }
    }

    void addChoices(Set<String> processes, Set<String> threads) {
        for (ProcessChange change : recording.changes()) {
            if (!recording.uses(change.pid())) continue;
            if (change instanceof ProcessChange.Exec exec) processes.add(exec.pid() + " " + exec.command());
            if (change instanceof ProcessChange.Rename rename) processes.add(rename.pid() + " " + rename.command());
            if (change instanceof ProcessChange.ThreadName thread) threads.add(thread.name());
        }
        threads.addAll(busiestThreads);
    }

    boolean needsUnwinding() {
        return recording.hasStackCopies();
    }

    boolean uses(int pid) {
        return recording.uses(pid);
    }

    boolean hasJvm() {
        return runtimeFiles.hasJvm();
    }

    /** When the first sample was taken. */
    Instant start() throws IOException {
        return end().minusNanos(Math.max(0, recording.lastSampleNanos() - recording.firstSampleNanos()));
    }

    long sampleCount() {
        return recording.sampleCount();
    }

    @Nullable
    String recordedFolder() {
        return runtimeFiles.recordedFolder();
    }

    @Nullable
    String host() {
        return recording.host();
    }

    Instant end() throws IOException {
        return recording.end();
    }
}
