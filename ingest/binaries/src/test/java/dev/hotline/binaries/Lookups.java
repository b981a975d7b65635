package dev.hotline.binaries;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.fail;

import dev.hotline.binaries.symbols.Quality;
import dev.hotline.binaries.symbols.SymbolFinder;
import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.binaries.symbols.TableCache;
import dev.hotline.model.Warning;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.store.symbols.AddressLookup;
import dev.hotline.testkit.Chains;
import dev.hotline.testkit.Processes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Consumer;

/** What this module says of a binary, from finding its debug file to the table that a resolver reads. */
final class Lookups {
    private Lookups() {}

    static Chains of(Path binary, List<Long> addresses, Path... symbolFolders) throws IOException, BadRecordException {
        return of(usualSettings(symbolFolders), binary, addresses);
    }

    static Chains of(SymbolSettings settings, Path binary, List<Long> addresses)
            throws IOException, BadRecordException {
        StringJoiner warnings = new StringJoiner("\n");
        AddressLookup lookup =
                new AddressLookup(tableOf(settings, binary, warning -> warnings.add(warning.toString())));
        Map<Long, List<Chains.Frame>> chains = new HashMap<>();
        for (long address : addresses) {
            List<Position> chain = lookup.chainAt(address);
            chains.put(
                    address,
                    (chain.isEmpty() ? List.of(Position.UNKNOWN) : chain)
                            .stream().map(Lookups::frameOf).toList());
        }
        return new Chains(chains, warnings.toString());
    }

    /** How much the binary's table knows, in words. */
    static String qualityOf(SymbolSettings settings, Path binary) throws IOException {
        return Quality.describe(tableOf(settings, binary, _ -> {}).info().getQuality());
    }

    static SymbolSettings usualSettings(Path... symbolFolders) {
        return SymbolSettings.of(List.of(symbolFolders), null, Map.of("HOME", Processes.USER_HOME.toString()));
    }

    private static NativeTable tableOf(SymbolSettings settings, Path binary, Consumer<Warning> warnings)
            throws IOException {
        return new TableCache(settings.cache(), warnings, _ -> {})
                .tableOf(new SymbolFinder(settings, null, warnings, _ -> {}).find(binary));
    }

    private static Chains.Frame frameOf(Position at) {
        // AssertJ is too slow for a million frames.
        if (requireNonNullElse(at.line(), 1) == 0 || requireNonNullElse(at.column(), 1) == 0)
            fail("an unknown line or column is given as 0: " + at);
        return new Chains.Frame(
                requireNonNullElse(at.function().name(), ""),
                requireNonNullElse(at.file(), ""),
                requireNonNullElse(at.line(), 0),
                requireNonNullElse(at.column(), 0));
    }
}
