package dev.hotline.host.follow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.symbols.ContentId;
import dev.hotline.binaries.symbols.Placement;
import dev.hotline.binaries.symbols.RecordedModule;
import dev.hotline.binaries.symbols.SymbolFiles;
import dev.hotline.binaries.symbols.SymbolFinder;
import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.binaries.symbols.TableCache;
import dev.hotline.binaries.unwind.UnwindTable;
import dev.hotline.binaries.unwind.UnwindTables;
import dev.hotline.host.linux.Proc;
import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.ProcessRecords;
import dev.hotline.perf.records.StackSample;
import dev.hotline.perf.track.Binaries;
import dev.hotline.perf.track.Program;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.topics.Cluster;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Opens the files that live processes have mapped, places each mapping, and has the sampled ones' symbols sent. */
public final class LiveSymbols implements Binaries, AutoCloseable {
    private static final int MAX_RECENT = 256;

    private final @Nullable SymbolQueue queue;
    /** This one asks no server, since every sample would wait for the answer. */
    private final @Nullable SymbolFinder localFinder;

    private final @Nullable LiveKernel kernel;
    private final HostClock clock;
    private final UnwindTables unwindTables = new UnwindTables();
    /** The references are weak, so that a file stays mapped here only while a followed process has it. */
    private final SequencedMap<String, WeakReference<Binary>> recent = new LinkedHashMap<>(16, 0.75f, true);

    private volatile OptionalLong deadlineNanos = OptionalLong.empty();

    private record FileKey(MappedModule module, long inode) {}

    /** Keeps each file open for as long as the program is followed, since its path may go before its samples do. */
    private final class Opened implements OfProgram {
        private final Program program;
        private final Map<FileKey, Optional<Binary>> binaries = new HashMap<>();

        Opened(Program program) {
            this.program = program;
        }

        @Override
        public ProcessChange.Mapping place(ProcessChange.Mapping mapping) {
            Binary binary = binaryOf(mapping);
            return binary == null ? mapping : placeIn(binary, mapping);
        }

        @Override
        public @Nullable UnwindTable unwindTableOf(ProcessChange.Mapping mapping) {
            Binary binary = binaryOf(mapping);
            return binary == null ? null : unwindTables.of(binary.buildId(), requireNonNull(binary.file()));
        }

        /** Every frame is asked about, so that all the binaries are converted without waiting for each other's turn. */
        @Override
        public boolean haveSymbolsFor(StackSample sample) {
            boolean all = true;
            for (int frame = 0; frame < sample.depth(); frame++) all &= isSettled(binaryAt(sample.address(frame)));
            return all;
        }

        private @Nullable Binary binaryAt(long address) {
            ProcessChange.Mapping mapping = program.code().mappingOf(address);
            if (mapping != null) return binaryOf(mapping);
            return kernel == null ? null : kernel.at(address);
        }

        private @Nullable Binary binaryOf(ProcessChange.Mapping mapping) {
            return binaries.computeIfAbsent(new FileKey(mapping.module(), mapping.inode()), _ -> {
                        try {
                            return Optional.ofNullable(open(mapping, LiveFiles.procOf(program)));
                        } catch (InvalidPathException notInThisLocale) {
                            return Optional.empty();
                        }
                    })
                    .orElse(null);
        }
    }

    /** It places mappings and finds unwind tables, and sends nothing. */
    public LiveSymbols(HostClock clock) {
        this.clock = clock;
        queue = null;
        localFinder = null;
        kernel = null;
    }

    public LiveSymbols(Cluster cluster, SymbolSettings settings, HostClock clock, Consumer<Warning> warnings) {
        this.clock = clock;
        queue = new SymbolQueue(cluster, settings, warnings);
        localFinder = new SymbolFinder(settings.withoutServers(), null, warnings, _ -> {});
        kernel = new LiveKernel(localFinder, new TableCache(settings.cache(), warnings, _ -> {}), warnings);
    }

    @Override
    public List<ProcessChange.Mapping> placeKernel(List<ProcessChange.Mapping> mappings) {
        return kernel == null ? mappings : kernel.place(mappings);
    }

    @Override
    public OfProgram of(Program program) {
        return new Opened(program);
    }

    /** Null if the file that was mapped cannot be had. */
    private @Nullable Binary open(ProcessChange.Mapping mapping, Proc proc) {
        String path = mapping.module().path();
        if (path == null) return null;
        if (path.equals("[vdso]"))
            return remembered(path, () -> ElfFile.ownVdso().orElse(null));
        if (!path.startsWith("/")) return null;
        Path name = Proc.withoutDeleted(path);
        // A memfd is in no folder, and only root may open a process's mapping.
        Path byName = path.startsWith(ProcessRecords.MEMFD)
                ? proc.openFiles().getOrDefault(name, proc.mappedFile(mapping))
                : proc.resolve(name);
        for (Path file : List.of(byName, proc.mappedFile(mapping))) {
            try {
                Map<String, Object> identity =
                        new TreeMap<>(Files.readAttributes(file, "unix:dev,ino,size,lastModifiedTime"));
                String id = mapping.module().buildId();
                if (id == null && ((Number) requireNonNull(identity.get("ino"))).intValue() != (int) mapping.inode())
                    continue;
                Binary binary = remembered(identity.toString(), () -> read(file));
                if (binary != null
                        && (id == null
                                || requireNonNullElse(
                                                requireNonNull(binary.file()).statedBuildId(), "")
                                        .startsWith(id))) return binary;
            } catch (IOException _) {
                // It has gone, or is not ours to read. The build id may still have published symbols.
            }
        }
        return path.startsWith(ProcessRecords.MEMFD)
                ? copyOf(path, mapping.module().buildId())
                : null;
    }

    /** A memfd goes with its process, but the user may have given the library's file. */
    private @Nullable Binary copyOf(String path, @Nullable String buildId) {
        if (localFinder == null || buildId == null) return null;
        return remembered(buildId, () -> {
            SymbolFiles files = localFinder.find(new RecordedModule(path, buildId, 0, null));
            return files == null ? null : files.binary();
        });
    }

    private static @Nullable ElfFile read(Path file) {
        try {
            return ElfFile.open(file);
        } catch (IOException notElf) {
            return null;
        }
    }

    private @Nullable Binary remembered(String identity, Supplier<@Nullable ElfFile> opener) {
        WeakReference<Binary> reference = recent.get(identity);
        Binary known = reference == null ? null : reference.get();
        if (known != null) return known;
        ElfFile file = opener.get();
        if (file == null) return null;
        Binary binary =
                new Binary(requireNonNullElseGet(file.buildId(), () -> ContentId.of(file.content())), file, null);
        recent.put(identity, new WeakReference<>(binary));
        if (recent.size() > MAX_RECENT) recent.pollFirstEntry();
        return binary;
    }

    private static ProcessChange.Mapping placeIn(Binary binary, ProcessChange.Mapping mapping) {
        OptionalLong address =
                Placement.addressOf(requireNonNull(binary.file()), mapping.moduleOffset(), mapping.sizeBytes());
        MappedModule module =
                new MappedModule(mapping.module().path(), binary.buildId(), Kind.NATIVE, address.isEmpty());
        return mapping.of(module, address.orElse(mapping.moduleOffset()));
    }

    private boolean isSettled(@Nullable Binary binary) {
        return queue == null || binary == null || queue.isSettled(binary) || isOutOfTime();
    }

    private boolean isOutOfTime() {
        OptionalLong deadline = deadlineNanos;
        return deadline.isPresent() && clock.nowNanos() - deadline.getAsLong() >= 0;
    }

    /** From any thread: after that time, no sample waits for its symbols. */
    public void waitAtMost(Duration patience) {
        deadlineNanos = OptionalLong.of(clock.nowNanos() + patience.toNanos());
    }

    /** From any thread, when Kafka no longer has what was sent. */
    public void sendAgain() {
        if (queue != null) queue.sendAgain();
    }

    @Override
    public void close() {
        if (queue != null) queue.close();
    }
}
