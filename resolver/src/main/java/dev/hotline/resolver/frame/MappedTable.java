package dev.hotline.resolver.frame;

import dev.hotline.model.FileMapping;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.wire.NativeTableInfo;
import dev.hotline.store.code.table.Table;
import dev.hotline.store.symbols.Symbols;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A mapping's table, which is acquired when a sample first lands in it. */
public final class MappedTable {
    /** The mapping is null unless the module has file offsets, when it is needed to place them. */
    record Key(MappedModule module, @Nullable FileMapping mapping) {}

    private final Key key;
    private final Symbols symbols;
    private boolean settled;
    private @Nullable NativeTableInfo info;
    private @Nullable TableFrames frames;
    private long tableOffsetMinusModuleOffset;

    MappedTable(Key key, Symbols symbols) {
        this.key = key;
        this.symbols = symbols;
    }

    Key key() {
        return key;
    }

    /** Returns false while the table is on its way. */
    public boolean settle() {
        String buildId = key.module.buildId();
        if (settled || buildId == null) return true;
        info = symbols.best(buildId);
        if (info != null && NativeTable.shiftOf(info, key.mapping).isPresent()) {
            Symbols.Lookup lookup = symbols.acquire(buildId);
            if (lookup == Symbols.NotFound.FETCHING) return false;
            if (lookup instanceof Symbols.Found found) use(found);
        }
        settled = true;
        return true;
    }

    private void use(Symbols.Found found) {
        info = found.info();
        OptionalLong shift = NativeTable.shiftOf(found.info(), key.mapping);
        if (shift.isEmpty()) {
            found.stored().release();
            return;
        }
        tableOffsetMinusModuleOffset = shift.getAsLong();
        frames = new TableFrames(found.stored(), key.module.kind(), null, false, key.module.path());
    }

    /** Null if there are no symbols, or no sample has landed here yet. */
    public @Nullable TableFrames frames() {
        return frames;
    }

    /** {@link Table#FUNCTION_ONLY} where the symbols say nothing. */
    public int positionAt(long moduleOffset) {
        return frames == null
                ? Table.FUNCTION_ONLY
                : frames.stored.table().positionAt(moduleOffset + tableOffsetMinusModuleOffset);
    }

    boolean isOutdated() {
        String buildId = key.module.buildId();
        return settled && buildId != null && !Objects.equals(info, symbols.best(buildId));
    }

    /** The next sample here acquires a table anew. */
    void release() {
        if (frames != null) frames.stored.release();
        frames = null;
        settled = false;
    }
}
