package dev.hotline.perf.track;

import dev.hotline.perf.records.ProcessChange;
import dev.hotline.producer.CodeChanges;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.runtimes.CodeEntry;
import dev.hotline.runtimes.jitdump.JitChange;
import dev.hotline.runtimes.names.VmStubs;
import dev.hotline.runtimes.perfmap.PerfMapReader;
import dev.hotline.runtimes.state.StateReader;
import dev.hotline.runtimes.state.StateWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The generated code and the mappings that a process has now, kept so that each new epoch can start with them. */
public final class LiveCode {
    static final long NO_BARRIER = 0;

    /** A program that makes code without end starts again with none. */
    private static final int MAX_MADE_UP = 50_000;

    private record Loaded(long timeNanos, long address, long sizeBytes, Code code) {}

    /** The part of a mapping that no later one has covered. */
    private record Mapped(ProcessChange.Mapping whole, long address, long lastAddress) {
        boolean isAnonymous() {
            return whole.module().path() == null;
        }
    }

    // No range crosses from one half of the address space into the other, so signed order serves.
    private final NavigableMap<Long, Loaded> loaded = new TreeMap<>();
    private final NavigableMap<Long, Mapped> mapped = new TreeMap<>();
    private UnaryOperator<ProcessChange.Mapping> placer = mapping -> mapping;
    private final Long2ObjectHashMap<CodeEntry> madeUp = new Long2ObjectHashMap<>();
    private boolean hasUntimedCode;
    private boolean hadUnsampledCode;
    private boolean hadAnonymousCode;
    private boolean hadSharedCode;
    private long returnBarrierAddress = NO_BARRIER;

    private @Nullable CodeChanges listener;

    /** Kernel code that has no mapping, such as BPF programs, keeps its address as its offset. */
    static LiveCode ofKernel() {
        LiveCode kernel = new LiveCode();
        kernel.map(new ProcessChange.Mapping(
                0,
                ProcessChange.NO_PID,
                Long.MIN_VALUE,
                Long.MIN_VALUE,
                new MappedModule("[kernel]", null, Kind.KERNEL),
                Long.MIN_VALUE,
                0));
        return kernel;
    }

    /** The listener hears of every change from now on. */
    public void reportTo(CodeChanges changes) {
        listener = changes;
    }

    /** A mapping is placed only when it is reported, so a process that is never sampled has no file opened. */
    void placeWith(UnaryOperator<ProcessChange.Mapping> placement) {
        placer = placement;
    }

    public LiveCode copy() {
        LiveCode copy = new LiveCode();
        copy.loaded.putAll(loaded);
        copy.mapped.putAll(mapped);
        copy.hasUntimedCode = hasUntimedCode;
        copy.hadUnsampledCode = hadUnsampledCode;
        copy.hadAnonymousCode = hadAnonymousCode;
        copy.hadSharedCode = hadSharedCode;
        return copy;
    }

    /** Loads a perf map's line, which has no time of its own. */
    public void loadUntimed(long sinceNanos, PerfMapReader.Range range) {
        hasUntimedCode = true;
        load(sinceNanos, range.address(), range.sizeBytes(), range.code());
    }

    /** Loads a perf map's line after a jitdump has broken off. The dump's own entry stays, since it may have lines. */
    public void loadUnlessKnown(long sinceNanos, PerfMapReader.Range range) {
        Loaded known = loaded.get(range.address());
        if (range.isReused() || known == null || known.sizeBytes != range.sizeBytes())
            load(sinceNanos, range.address(), range.sizeBytes(), range.code());
    }

    /**
     * Forked processes may write to one dump. A change in it applies to this process if this process made it, or if
     * it lies in memory that they share.
     *
     * @param ownPid the pid that the process knows itself by, which differs in a container
     */
    public boolean isChangedBy(JitChange change, boolean openedDump, int ownPid) {
        return (change.writerPid() == JitChange.OPENER ? openedDump : change.writerPid() == ownPid)
                || isSharedAt(change.address());
    }

    /** Whether the address is in a JIT's memory that a fork leaves shared. */
    public boolean isSharedAt(long address) {
        Mapped mapping = mappingAt(address);
        return mapping != null && mapping.whole.isShared() && mapping.isAnonymous();
    }

    /** Whether another process may have put code into this one. */
    public boolean sharesCode() {
        return hadSharedCode;
    }

    public void apply(JitChange change) {
        switch (change) {
            case JitChange.Load load -> load(load.time(), load.address(), load.sizeBytes(), load.code());
            case JitChange.Unsampled load -> {
                hadUnsampledCode = true;
                int countBefore = loaded.size();
                forget(load.address(), load.address() + load.sizeBytes() - 1);
                if (listener != null && loaded.size() < countBefore)
                    listener.unload(load.time(), load.address(), load.sizeBytes());
            }
            case JitChange.Unload unload -> {
                forget(unload.address(), unload.address() + unload.sizeBytes() - 1);
                if (listener != null) listener.unload(unload.time(), unload.address(), unload.sizeBytes());
            }
            case JitChange.Move move -> move(move.time(), move.fromAddress(), move.toAddress(), move.sizeBytes());
        }
    }

    /** Loads those of a sample's entries that are new. A forked child loads its own as it needs them. */
    void loadMadeUp(long timeNanos, List<CodeEntry> entries) {
        if (madeUp.size() > MAX_MADE_UP) {
            madeUp.clear();
            if (listener != null) listener.unload(timeNanos, CodeEntry.FIRST_ADDRESS, CodeEntry.FIRST_ADDRESS);
        }
        for (int i = 0; i < entries.size(); i++) {
            CodeEntry entry = entries.get(i);
            if (madeUp.put(entry.address, entry) == null && listener != null)
                listener.load(timeNanos, entry.address, entry.sizeBytes, entry.code());
        }
    }

    /** For a perf map that was written anew. */
    public void unloadAll(long timeNanos) {
        loaded.clear();
        if (listener != null) listener.unload(timeNanos, 0, CodeEntry.FIRST_ADDRESS);
    }

    /** Where the stub starts that a virtual thread returns to, or {@link #NO_BARRIER} if this is no JVM with one. */
    long returnBarrierAddress() {
        return returnBarrierAddress;
    }

    /** Returns the mapping as perf reported it, or null if the address is in none. */
    public ProcessChange.@Nullable Mapping mappingOf(long address) {
        Mapped mapping = mappingAt(address);
        return mapping == null ? null : mapping.whole;
    }

    /** Whether only a runtime's file could name the address. */
    public boolean mayBeGenerated(long address) {
        boolean isKernel = address < 0;
        if (isKernel || CodeEntry.isMadeUp(address)) return false;
        Mapped mapping = mappingAt(address);
        return mapping == null || mapping.whole.mayHoldGeneratedCode();
    }

    private void load(long timeNanos, long address, long sizeBytes, Code code) {
        keep(new Loaded(timeNanos, address, sizeBytes, code));
        if (VmStubs.isReturnBarrier(code)) returnBarrierAddress = address;
        if (listener != null) listener.load(timeNanos, address, sizeBytes, code);
    }

    private void move(long timeNanos, long fromAddress, long toAddress, long sizeBytes) {
        Loaded moved = loaded.remove(fromAddress);
        if (moved == null) forget(toAddress, toAddress + sizeBytes - 1);
        else keep(new Loaded(timeNanos, toAddress, sizeBytes, moved.code));
        if (listener != null) listener.move(timeNanos, fromAddress, toAddress, sizeBytes);
    }

    private void keep(Loaded entry) {
        forget(entry.address, entry.address + entry.sizeBytes - 1);
        loaded.put(entry.address, entry);
    }

    private void forget(long firstAddress, long lastAddress) {
        Map.Entry<Long, Loaded> last = loaded.floorEntry(lastAddress);
        while (last != null && last.getKey() + last.getValue().sizeBytes > firstAddress) {
            loaded.remove(last.getKey());
            last = loaded.floorEntry(lastAddress);
        }
    }

    public void map(ProcessChange.Mapping mapping) {
        long first = mapping.address();
        long last = first + mapping.sizeBytes() - 1;
        boolean anonymous = mapping.module().path() == null;
        hadAnonymousCode |= anonymous;
        hadSharedCode |= anonymous && mapping.isShared();
        // A JIT reports its region again each time that it changes the protection.
        Mapped around = mappingAt(first);
        if (anonymous
                && around != null
                && around.isAnonymous()
                && around.whole.isShared() == mapping.isShared()
                && around.lastAddress >= last) return;
        splitAt(first);
        if (last + 1 > last) splitAt(last + 1);
        NavigableMap<Long, Mapped> covered = mapped.subMap(first, true, last, true);
        // No record tells of an unmapping, but a file in the place of a JIT's memory shows that its code is gone.
        for (Mapped old : covered.values()) {
            if (anonymous || !old.isAnonymous() || hasUntimedCode) continue;
            forget(old.address, old.lastAddress);
            if (listener != null) listener.unload(mapping.timeNanos(), old.address, old.lastAddress - old.address + 1);
        }
        covered.clear();
        Mapped added = new Mapped(mapping, first, last);
        mapped.put(first, added);
        if (listener != null) report(added, listener);
    }

    private void splitAt(long address) {
        Mapped part = mappingAt(address);
        if (part == null || part.address == address) return;
        mapped.put(part.address, new Mapped(part.whole, part.address, address - 1));
        mapped.put(address, new Mapped(part.whole, address, part.lastAddress));
    }

    private @Nullable Mapped mappingAt(long address) {
        Map.Entry<Long, Mapped> floor = mapped.floorEntry(address);
        return floor == null || floor.getValue().lastAddress < address ? null : floor.getValue();
    }

    /** Whether the address is in generated code, in a process for which no runtime's file has named any code at all. */
    public boolean lacksNamesFor(long address) {
        if (!hadAnonymousCode || hadUnsampledCode || !loaded.isEmpty()) return false;
        Mapped mapping = mappingAt(address);
        return mapping != null && mapping.isAnonymous();
    }

    /** Saves only the generated code, since a later agent reads the mappings from the process itself. */
    public void save(StateWriter out) throws IOException {
        out.numbers(loaded.size());
        for (Loaded entry : loaded.values()) {
            out.numbers(entry.timeNanos, entry.address, entry.sizeBytes);
            out.code(entry.code);
        }
    }

    /** The loads that make the saved code again. They do not overlap. */
    public static List<JitChange> restore(StateReader in) throws IOException {
        List<JitChange> loads = new ArrayList<>();
        for (int count = in.count(); count > 0; count--)
            loads.add(new JitChange.Load(in.number(), in.number(), in.number(), in.code()));
        return loads;
    }

    public void replay(CodeChanges changes) {
        for (Mapped mapping : mapped.values()) report(mapping, changes);
        for (Loaded entry : loaded.values()) changes.load(entry.timeNanos, entry.address, entry.sizeBytes, entry.code);
        for (CodeEntry entry : madeUp.values()) changes.load(0, entry.address, entry.sizeBytes, entry.code());
    }

    private void report(Mapped part, CodeChanges changes) {
        ProcessChange.Mapping placed = placer.apply(part.whole);
        changes.map(
                placed.timeNanos(),
                part.address,
                part.lastAddress - part.address + 1,
                placed.module(),
                placed.moduleOffset() + part.address - placed.address());
    }
}
