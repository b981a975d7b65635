package dev.hotline.host.follow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.kernel.Kallsyms;
import dev.hotline.binaries.kernel.ThisBoot;
import dev.hotline.binaries.symbols.ContentId;
import dev.hotline.binaries.symbols.Placement;
import dev.hotline.binaries.symbols.RecordedModule;
import dev.hotline.binaries.symbols.SymbolFiles;
import dev.hotline.binaries.symbols.SymbolFinder;
import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.host.linux.Proc;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.ProcessRecords;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.topics.Cluster;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Opens the files that live processes have mapped, places each mapping, and has the sampled ones' symbols sent. */
public final class LiveSymbols implements AutoCloseable {
    private static final int MAX_RECENT = 256;

    private final @Nullable SymbolQueue queue;
    /** It asks no server, since samples would wait for the answer. */
    private final @Nullable SymbolFinder localFinder;

    private final Consumer<Warning> warnings;
    /** Weakly, so that a file is mapped here only while a process that is followed has it. */
    private final SequencedMap<String, WeakReference<Binary>> recent = new LinkedHashMap<>(16, 0.75f, true);

    private final NavigableMap<Long, KernelPart> kernelParts = new TreeMap<>();
    private volatile OptionalLong deadlineNanos = OptionalLong.empty();

    private record KernelPart(ProcessChange.Mapping placed, Binary binary) {}

    /** With no settings it places mappings, and sends nothing. */
    public LiveSymbols(Cluster cluster, @Nullable SymbolSettings settings, Consumer<Warning> warnings) {
        this.warnings = warnings;
        queue = settings == null ? null : new SymbolQueue(cluster, settings, warnings);
        localFinder = settings == null ? null : new SymbolFinder(settings.withoutServers(), null, warnings, _ -> {});
    }

    /** Null if the file that was mapped cannot be had. */
    @Nullable
    Binary open(ProcessChange.Mapping mapping, Proc proc) {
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

    static ProcessChange.Mapping place(ProcessChange.Mapping mapping, Binary binary) {
        OptionalLong address =
                Placement.addressOf(requireNonNull(binary.file()), mapping.moduleOffset(), mapping.sizeBytes());
        MappedModule module =
                new MappedModule(mapping.module().path(), binary.buildId(), Kind.NATIVE, address.isEmpty());
        return mapping.of(module, address.orElse(mapping.moduleOffset()));
    }

    /** The same mappings, each with the table that this boot's kallsyms gives it. */
    List<ProcessChange.Mapping> placeKernel(List<ProcessChange.Mapping> mappings) {
        if (queue == null || mappings.isEmpty()) return mappings;
        try {
            Kallsyms kallsyms = new Kallsyms(ThisBoot.KALLSYMS, warnings);
            return mappings.stream()
                    .map(mapping -> placeKernel(mapping, kallsyms))
                    .toList();
        } catch (IOException e) {
            warnings.accept(Warning.of(Warning.Kind.UNNAMED, String.valueOf(e.getMessage())));
            return mappings;
        }
    }

    private ProcessChange.Mapping placeKernel(ProcessChange.Mapping mapping, Kallsyms kallsyms) {
        NativeTable table = mapping.isKernelItself()
                ? kallsyms.coreTable(
                        mapping.address() == kallsyms.textAddress() && kallsyms.countsFromText()
                                ? mapping.module().buildId()
                                : null)
                : kallsyms.moduleTable(String.valueOf(mapping.module().path()), mapping.address(), mapping.sizeBytes());
        if (table == null) return mapping;
        String id = table.info().getBuildId();
        ProcessChange.Mapping placed = mapping.of(
                new MappedModule(mapping.module().path(), id, Kind.KERNEL),
                mapping.isKernelItself() ? mapping.address() - kallsyms.textAddress() : 0);
        kernelParts.put(mapping.address(), new KernelPart(placed, new Binary(id, null, table)));
        return placed;
    }

    @Nullable
    Binary kernelAt(long address) {
        Map.Entry<Long, KernelPart> part = kernelParts.floorEntry(address);
        return part == null || part.getValue().placed.lastAddress() < address ? null : part.getValue().binary;
    }

    boolean isSettled(@Nullable Binary binary) {
        return queue == null || binary == null || queue.isSettled(binary) || isOutOfTime();
    }

    private boolean isOutOfTime() {
        OptionalLong deadline = deadlineNanos;
        return deadline.isPresent() && System.nanoTime() - deadline.getAsLong() >= 0;
    }

    /** From any thread: after that time, no sample waits for its symbols. */
    public void waitAtMost(Duration patience) {
        deadlineNanos = OptionalLong.of(System.nanoTime() + patience.toNanos());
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
