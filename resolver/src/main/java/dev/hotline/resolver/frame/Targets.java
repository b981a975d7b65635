package dev.hotline.resolver.frame;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.FileMapping;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.code.MappingEntries;
import dev.hotline.protocol.space.AddressSpace;
import dev.hotline.protocol.table.TableName;
import dev.hotline.protocol.wire.Checkpoint;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.EpochEntry;
import dev.hotline.resolver.settings.Accounts;
import dev.hotline.store.code.StoredTable;
import dev.hotline.store.code.TableStore;
import dev.hotline.store.symbols.Symbols;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The targets that a service's open epochs use, each kept once. */
public final class Targets {
    private static final int MAX_RETIRED_IDS = 100_000;

    private final TableStore store;
    private final Symbols symbols;
    private final Accounts.Account account;
    /** The newest of each hash. One that is replaced, as by a fresh copy of its table, serves its older epochs on. */
    private final Long2ObjectHashMap<Target.Compiled> compiled = new Long2ObjectHashMap<>();

    private final Map<MappedTable.Key, Target.Mapped> mapped = new HashMap<>();

    /** Null where an id is not in use. */
    private final List<@Nullable Target> byId = new ArrayList<>();

    private final FrameCache frames = new FrameCache();
    /** The cache may still hold frames under these, so they are free only once it is cleared. */
    private final IntArrayList retiredIds = new IntArrayList();

    private final IntArrayList freeIds = new IntArrayList();

    private long symbolsVersion;

    public Targets(TableStore store, Symbols symbols, Accounts.Account account) {
        this.account = account;
        this.store = store;
        this.symbols = symbols;
        while (byId.size() <= AddressSpace.CHANGING) byId.add(null);
    }

    public Target acquire(CodeEvent.Load load) throws BadRecordException {
        TableName name = TableName.of(load.getTable());
        Target.Compiled code = known(name, load);
        return use(code != null ? code : add(name, load, store.acquireYoung(name, load.getTable())));
    }

    /** Null if its table is no longer in the store. */
    public @Nullable Target acquire(Checkpoint.Target saved) {
        EpochEntry entry = saved.getEntry();
        if (entry.hasMapping()) return acquire(entry.getMapping(), entry.getSizeBytes());
        TableName name = new TableName(saved.getTableNameHigh(), saved.getTableNameLow());
        Target.Compiled code = known(name, entry.getLoad());
        if (code != null) return use(code);
        StoredTable table = store.find(name);
        return table == null ? null : use(add(name, entry.getLoad(), table));
    }

    private Target.@Nullable Compiled known(TableName name, CodeEvent.Load load) {
        Target.Compiled code = compiled.get(Target.Compiled.hashOf(name, load));
        return code != null && code.isOf(name, load) && !store.isDraining(code.era) ? code : null;
    }

    private Target.Compiled add(TableName name, CodeEvent.Load load, StoredTable table) {
        Target.Compiled code = withNewId(id -> new Target.Compiled(id, name, load, table));
        compiled.put(code.hash(), code);
        return code;
    }

    /** Adds a user, who calls {@link #release} in the end. */
    public Target use(Target target) {
        target.userCount++;
        return target;
    }

    /** Moves the tables that are still in use from the heap to shared memory. */
    public void settleTables() {
        for (Target target : byId) {
            if (target instanceof Target.Compiled code) code.settleIn(store);
        }
    }

    public void saveTo(Checkpoint.Service.Builder saved) {
        for (Target target : byId) {
            if (target != null) saved.addTargets(target.toCheckpoint().setId(target.id));
        }
    }

    public Target acquire(CodeEvent.Mapping mapping, long sizeBytes) {
        MappedModule module = MappingEntries.moduleOf(mapping);
        MappedTable.Key key = new MappedTable.Key(
                module, module.fileOffsets() ? new FileMapping(mapping.getModuleOffset(), sizeBytes) : null);
        Target.Mapped target =
                mapped.computeIfAbsent(key, _ -> withNewId(id -> new Target.Mapped(id, new MappedTable(key, symbols))));
        TableFrames held = target.table.frames();
        // Overlapping epochs would otherwise hold its segment for as long as the binary runs anywhere.
        if (held != null && store.isDraining(held.stored.era())) releaseTableOf(target);
        return use(target);
    }

    /** Lets go of the tables that have been bettered, and of the frames that were resolved without them. */
    public void noticeNewSymbols() {
        if (symbolsVersion == symbols.version()) return;
        symbolsVersion = symbols.version();
        for (Target.Mapped target : mapped.values()) {
            if (target.table.isOutdated()) releaseTableOf(target);
        }
    }

    private void releaseTableOf(Target.Mapped target) {
        target.table.release();
        clearCache();
    }

    private <T extends Target> T withNewId(IntFunction<T> make) {
        T target = make.apply(freeIds.isEmpty() ? byId.size() : freeIds.popInt());
        account.addTargets(1, target.sizeBytes());
        if (target.id == byId.size()) byId.add(target);
        else byId.set(target.id, target);
        return target;
    }

    public Target get(int id) {
        return requireNonNull(byId.get(id));
    }

    public void release(int id) {
        Target target = get(id);
        if (--target.userCount > 0) return;
        byId.set(id, null);
        account.addTargets(-1, target.sizeBytes());
        retiredIds.addInt(target.id);
        if (retiredIds.size() > MAX_RETIRED_IDS) clearCache();
        if (target instanceof Target.Compiled code) {
            compiled.remove(code.hash(), code);
            code.frames.stored.release();
        } else if (target instanceof Target.Mapped mapping) {
            mapped.remove(mapping.table.key());
            mapping.table.release();
        }
    }

    public FrameCache frames() {
        return frames;
    }

    /** Drops the cached frames, which are wrong once the service's sites are numbered anew. */
    public void forgetFrames() {
        for (Target target : byId) {
            if (target instanceof Target.Compiled code) code.frames.forget();
        }
        for (Target.Mapped mapping : mapped.values()) {
            TableFrames held = mapping.table.frames();
            if (held != null) held.forget();
        }
        clearCache();
    }

    private void clearCache() {
        frames.clear();
        freeIds.addAll(retiredIds);
        retiredIds.clear();
    }
}
