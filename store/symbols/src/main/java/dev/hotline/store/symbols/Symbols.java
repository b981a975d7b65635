package dev.hotline.store.symbols;

import dev.hotline.model.Warning;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.table.TableName;
import dev.hotline.protocol.wire.NativeTableInfo;
import dev.hotline.protocol.wire.SymbolsEntry;
import dev.hotline.store.code.StoreFullException;
import dev.hotline.store.code.StoredTable;
import dev.hotline.store.code.TableStore;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives each build id its best table, from the store if the host has it, and never waits. For one thread. */
public final class Symbols {
    public sealed interface Lookup {}

    /** The caller releases the table. */
    public record Found(NativeTableInfo info, StoredTable stored) implements Lookup {}

    public enum NotFound implements Lookup {
        NO_SYMBOLS,
        /** Ask again soon. */
        FETCHING
    }

    private final TableStore store;
    private final TableSource source;
    private final Consumer<Warning> warnings;
    private final Map<SymbolsEntry, Future<MemorySegment>> fetches = new HashMap<>();
    private final Set<SymbolsEntry> awaited = new HashSet<>();
    private final Set<SymbolsEntry> unusable = new HashSet<>();

    public Symbols(TableStore store, TableSource source, Consumer<Warning> warnings) {
        this.store = store;
        this.source = source;
        this.warnings = warnings;
    }

    /** Changes whenever a build id may have got a better table. */
    public long version() {
        return source.version();
    }

    /** The table that {@link #acquire} would go for. */
    public @Nullable NativeTableInfo best(String buildId) {
        List<SymbolsEntry> entries = usableEntries(buildId);
        return entries.isEmpty() ? null : entries.getFirst().getTable();
    }

    private List<SymbolsEntry> usableEntries(String buildId) {
        return source.entriesOf(buildId).stream()
                .filter(entry -> !unusable.contains(entry))
                .toList();
    }

    public Lookup acquire(String buildId) {
        for (SymbolsEntry entry : usableEntries(buildId)) {
            Lookup lookup = acquire(entry);
            if (lookup != NotFound.NO_SYMBOLS) return lookup;
        }
        return NotFound.NO_SYMBOLS;
    }

    private Lookup acquire(SymbolsEntry entry) {
        TableName name = NativeTable.nameOf(entry.getTable());
        StoredTable stored = store.find(name);
        if (stored != null) return new Found(entry.getTable(), stored);
        Future<MemorySegment> fetch = fetches.computeIfAbsent(entry, source::fetch);
        if (!fetch.isDone()) {
            awaited.add(entry);
            return NotFound.FETCHING;
        }
        fetches.remove(entry);
        if (fetch.state() == Future.State.FAILED) return giveUp(entry, fetch.exceptionNow());
        try {
            return new Found(entry.getTable(), store.add(name, fetch.resultNow()));
        } catch (StoreFullException e) {
            // Frames with no symbols are still counted right, and one large binary must not stop every service.
            return giveUp(entry, e);
        }
    }

    private Lookup giveUp(SymbolsEntry entry, Throwable cause) {
        unusable.add(entry);
        warnings.accept(Warning.of(
                Warning.Kind.UNNAMED,
                "the symbols of " + entry.getTable().getFileName() + ", build id "
                        + entry.getTable().getBuildId() + ", are not used: " + cause.getMessage()));
        return NotFound.NO_SYMBOLS;
    }

    /** Call every few seconds: it frees the tables that were fetched for partitions which have gone since. */
    public void dropAbandonedFetches() {
        fetches.entrySet().removeIf(fetch -> fetch.getValue().isDone() && !awaited.contains(fetch.getKey()));
        awaited.clear();
    }
}
