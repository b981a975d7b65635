package dev.hotline.perf.capture;

import dev.hotline.binaries.symbols.Placement;
import dev.hotline.binaries.symbols.RecordedModule;
import dev.hotline.binaries.symbols.SymbolFinder;
import dev.hotline.binaries.symbols.TableCache;
import dev.hotline.files.CaptureException;
import dev.hotline.files.RecordedFiles;
import dev.hotline.formats.Naming;
import dev.hotline.formats.ProfileFormats;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ImportedFrame;
import dev.hotline.formats.imported.ImportedProcess;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.model.Warning;
import dev.hotline.producer.CodeChanges;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A pprof, OTLP, folded or {@code .cpuprofile} file of a capture. Its times are Unix times. */
final class ProfileCapture {
    private static final int MAX_FILE_BYTES = 1 << 30;

    private record Placed(String buildId, long elfAddress) {}

    final ImportedProfile profile;
    private final Map<ImportedFrame.Mapping, Placed> placed = new HashMap<>();

    ProfileCapture(ImportedProfile profile) {
        this.profile = profile;
    }

    static ProfileCapture read(Path file, Path folder, JitOptions options, Consumer<Warning> warnings)
            throws IOException {
        Instant written = Files.getLastModifiedTime(file).toInstant();
        SourceMaps maps = options.usesSourceMaps()
                ? new SourceMaps(new RecordedFiles(null, folder, written), warnings)
                : SourceMaps.none();
        try (InputStream in = Files.newInputStream(file)) {
            ImportedProfile profile = ProfileFormats.read(
                    ProfileFormats.unpack(in, MAX_FILE_BYTES, _ -> {}),
                    Capture.nanosOf(written),
                    maps,
                    options.infers(),
                    _ -> {});
            profile.warnings().forEach(warning -> warnings.accept(Warning.about(Warning.Kind.LOSS, file, warning)));
            return new ProfileCapture(profile);
        } catch (BadProfileException e) {
            throw new CaptureException(file, String.valueOf(e.getMessage()));
        }
    }

    /** For the frames that have only an address. With no build id, nothing shows that a file is the one that ran. */
    List<NativeTable> readSymbols(SymbolFinder finder, TableCache cache, Consumer<Warning> warnings) {
        List<NativeTable> tables = new ArrayList<>();
        for (ImportedFrame.Mapping mapping : profile.processes().stream()
                .flatMap(process -> process.mappings().keySet().stream())
                .distinct()
                .toList()) {
            if (mapping.buildId() == null
                    || !mapping.buildId().matches("\\p{XDigit}{8,128}")
                    || mapping.isKernel()
                    || mapping.path().contains("\0")) continue;
            NativeSymbols.convert(
                            finder.find(new RecordedModule(mapping.path(), mapping.buildId(), 0, null)),
                            cache,
                            warnings)
                    .ifPresent(found -> {
                        tables.add(found.table());
                        Placement.addressOf(
                                        found.files().binary(), mapping.fileOffset(), ImportedProcess.sizeOf(mapping))
                                .ifPresent(address -> placed.put(
                                        mapping, new Placed(found.table().info().getBuildId(), address)));
                    });
        }
        return tables;
    }

    /** The filter's times count from {@code originNanos}. */
    void replay(
            HotlineProducer producer,
            Naming naming,
            long shiftNanos,
            SampleFilter filter,
            long originNanos,
            Runnable onSample) {
        for (ImportedProcess process : profile.processes()) {
            String pid = process.labels.getOrDefault("pid", "");
            if (!filter.allowsProcess(
                    pid.matches("\\d{1,9}") ? Integer.parseInt(pid) : -1, process.labels.getOrDefault("command", "")))
                continue;
            try (ProfiledProcess profiled = producer.process(
                    naming.of(process), changes -> replayCode(process, changes), nanos -> nanos + shiftNanos)) {
                for (ImportedProcess.Entry entry : process.entries()) {
                    onSample.run();
                    if (filter.allowsTime(entry.unixNanos() - originNanos)
                            && filter.allowsThread(
                                    -1, entry.thread(), entry.labels().getOrDefault("thread.name", "")))
                        profiled.sample(entry.toSample());
                }
            }
        }
    }

    private void replayCode(ImportedProcess process, CodeChanges changes) {
        process.replayNamedFrames(changes);
        process.mappings().forEach((mapping, address) -> {
            Placed found = mapping.hasElfAddresses() ? null : placed.get(mapping);
            MappedModule module = new MappedModule(
                    mapping.path().isEmpty() ? null : mapping.path(),
                    found == null ? mapping.buildId() : found.buildId,
                    mapping.isKernel() ? Kind.KERNEL : Kind.NATIVE,
                    /* fileOffsets= */ found == null && !mapping.hasElfAddresses());
            changes.map(
                    0,
                    address,
                    ImportedProcess.sizeOf(mapping),
                    module,
                    found == null ? mapping.fileOffset() : found.elfAddress);
        });
    }
}
