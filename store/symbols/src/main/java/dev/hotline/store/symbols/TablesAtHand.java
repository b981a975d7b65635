package dev.hotline.store.symbols;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.wire.SymbolsEntry;
import dev.hotline.store.code.table.TableEncoder;
import java.lang.foreign.MemorySegment;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** Tables that this process has made itself. */
public final class TablesAtHand implements TableSource {
    private final Map<String, NativeTable> byBuildId = new HashMap<>();

    public TablesAtHand(Collection<NativeTable> tables) {
        for (NativeTable table : tables) byBuildId.merge(table.info().getBuildId(), table, NativeTable::better);
    }

    @Override
    public List<SymbolsEntry> entriesOf(String buildId) {
        NativeTable table = byBuildId.get(buildId);
        return table == null
                ? List.of()
                : List.of(SymbolsEntry.newBuilder().setTable(table.info()).build());
    }

    @Override
    public long version() {
        return 0;
    }

    @Override
    public Future<MemorySegment> fetch(SymbolsEntry entry) {
        NativeTable table = requireNonNull(byBuildId.get(entry.getTable().getBuildId()));
        try {
            return CompletableFuture.completedFuture(
                    TableEncoder.encode(NativeTable.nameOf(table.info()), table.wireTable()));
        } catch (BadRecordException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
