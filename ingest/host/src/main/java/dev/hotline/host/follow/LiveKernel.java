package dev.hotline.host.follow;

import dev.hotline.binaries.kernel.ThisBoot;
import dev.hotline.binaries.symbols.SymbolFinder;
import dev.hotline.binaries.symbols.TableCache;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.track.KernelSymbols;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The running kernel and its modules, each with the listing that {@link KernelSymbols} chooses for it. */
final class LiveKernel {
    private record Part(long lastAddress, Binary binary) {}

    private final SymbolFinder finder;
    private final TableCache cache;
    private final Consumer<Warning> warnings;
    private final NavigableMap<Long, Part> partsByAddress = new TreeMap<>();
    private KernelSymbols.@Nullable Boot boot;

    LiveKernel(SymbolFinder finder, TableCache cache, Consumer<Warning> warnings) {
        this.finder = finder;
        this.cache = cache;
        this.warnings = warnings;
    }

    List<ProcessChange.Mapping> place(List<ProcessChange.Mapping> mappings) {
        for (ProcessChange.Mapping mapping : mappings) {
            if (mapping.isKernelItself())
                boot = new KernelSymbols.Boot(mapping, !isTextAt(mapping.address()), /* isRunning= */ true);
        }
        if (boot == null) return mappings;
        // It is not kept, since a listing takes tens of megabytes, and lacks the modules that are loaded later.
        KernelSymbols symbols = new KernelSymbols(boot, finder, cache, warnings);
        try {
            List<ProcessChange.Mapping> placed = new ArrayList<>();
            for (ProcessChange.Mapping mapping : mappings) placed.add(place(mapping, symbols.listedSourceOf(mapping)));
            return placed;
        } catch (IOException e) {
            warnings.accept(Warning.of(Warning.Kind.UNNAMED, String.valueOf(e.getMessage())));
            return mappings;
        }
    }

    private ProcessChange.Mapping place(ProcessChange.Mapping mapping, KernelSymbols.@Nullable Listed source) {
        if (source == null) return mapping;
        Binary binary = new Binary(source.table().info().getBuildId(), null, source.table());
        partsByAddress.put(mapping.address(), new Part(mapping.lastAddress(), binary));
        return mapping.of(new MappedModule(mapping.module().path(), binary.buildId(), Kind.KERNEL), source.offset());
    }

    /** perf starts the kernel's mapping at {@code _text} if the kernel lists it, and otherwise at {@code _stext}. */
    private static boolean isTextAt(long address) {
        String start = Long.toHexString(address);
        try (Stream<String> lines = Files.lines(ThisBoot.KALLSYMS, StandardCharsets.ISO_8859_1)) {
            return lines.filter(line -> line.endsWith(" _text")).limit(1).anyMatch(line -> line.startsWith(start));
        } catch (IOException | UncheckedIOException unreadable) {
            return false;
        }
    }

    @Nullable
    Binary at(long address) {
        Map.Entry<Long, Part> part = partsByAddress.floorEntry(address);
        return part == null || part.getValue().lastAddress < address ? null : part.getValue().binary;
    }
}
