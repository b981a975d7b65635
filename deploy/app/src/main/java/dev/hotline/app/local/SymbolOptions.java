package dev.hotline.app.local;

import dev.hotline.app.output.Console;
import dev.hotline.binaries.symbols.SymbolFiles;
import dev.hotline.binaries.symbols.SymbolFinder;
import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.binaries.symbols.TableCache;
import dev.hotline.protocol.table.NativeTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a command finds native symbols. */
public final class SymbolOptions {
    @Option(
            names = "--symbols",
            paramLabel = "DIR",
            description = "A folder to search for binaries and debug files, at any depth. May be repeated.")
    List<Path> folders = new ArrayList<>();

    @Option(
            names = "--cache",
            paramLabel = "DIR",
            description = "Where converted symbols are kept.%nDefault: ~/.cache/hotline.")
    @Nullable
    Path cache;

    private @Nullable SymbolSettings settings;

    /** The same for the whole run, since they remember which servers are silent. */
    public SymbolSettings settings(Console console) throws IOException {
        if (settings != null) return settings;
        for (Path folder : folders) {
            if (!Files.exists(folder)) throw new NoSuchFileException(folder.toString());
        }
        settings = SymbolSettings.of(folders, cache, console.environment());
        return settings;
    }

    /** The files of a binary or a debug file that the user has named, perhaps along with others of its build. */
    public SymbolFiles find(Path file, List<Path> otherFiles, Console console) throws IOException {
        return new SymbolFinder(settings(console), null, console::warn, console::showActivity).find(file, otherFiles);
    }

    public NativeTable tableOf(SymbolFiles files, Console console) throws IOException {
        NativeTable table =
                new TableCache(settings(console).cache(), console::warn, console::showActivity).tableOf(files);
        console.clearActivity();
        return table;
    }
}
