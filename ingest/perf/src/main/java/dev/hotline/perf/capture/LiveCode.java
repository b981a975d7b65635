package dev.hotline.perf.capture;

import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.producer.CodeChanges;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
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
import org.jspecify.annotations.Nullable;

/** The code and the mappings that a process has now, kept so that an epoch can open with them. */
public final class LiveCode {
    private record Loaded(long timeNanos, long address, long sizeBytes, Code code) {}

    private record Mapped(
            long timeNanos,
            long address,
            long lastAddress,
            MappedModule module,
            long moduleOffset,
            long inode,
            boolean isShared) {
        Mapped from(long start) {
            return new Mapped(timeNanos, start, lastAddress, module, moduleOffset + start - address, inode, isShared);
        }

        Mapped through(long last) {
            return new Mapped(timeNanos, address, last, module, moduleOffset, inode, isShared);
        }

        ProcessChange.Mapping toMapping() {
            return new ProcessChange.Mapping(
                    timeNanos,
                    ProcessChange.NO_PID,
                    address,
                    lastAddress - address + 1,
                    module,
                    moduleOffset,
                    inode,
                    isShared);
        }
    }

    // No range crosses from one half of the address space into the other, so signed order serves.
    private final NavigableMap<Long, Loaded> loaded = new TreeMap<>();
    private final NavigableMap<Long, Mapped> mapped = new TreeMap<>();
    private UnaryOperator<ProcessChange.Mapping> placer = mapping -> mapping;
    private boolean hasUntimedCode;
    private boolean hadUnsampledCode;
    private boolean hadAnonymousCode;
    private boolean hadSharedCode;
    /** 0 unless it is a JVM that has virtual threads. */
    private long returnBarrierAddress;

    private @Nullable CodeChanges listener;

    /** Kernel code that has no mapping, such as BPF programs, keeps its address as its offset. */
    public static LiveCode ofKernel() {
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

    /** It is asked only as a mapping is reported, so a process that is never sampled has no file opened. */
    public void placeWith(UnaryOperator<ProcessChange.Mapping> placement) {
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

    /** A perf map's line, which has no time of its own. */
    public void loadUntimed(long sinceNanos, PerfMapReader.Range range) {
        hasUntimedCode = true;
        load(sinceNanos, range.address(), range.sizeBytes(), range.code());
    }

    /** A perf map's line, after a jitdump has broken off. The dump's own entry stays, since it may have lines. */
    public void loadUnlessKnown(long sinceNanos, PerfMapReader.Range range) {
        Loaded known = loaded.get(range.address());
        if (range.isReused() || known == null || known.sizeBytes != range.sizeBytes())
            load(sinceNanos, range.address(), range.sizeBytes(), range.code());
    }

    /**
     * Whether a change from a dump that forked processes share is to this one's code: if it made the change, or
     * whoever made it, if the memory is shared too.
     *
     * @param ownPid as the process knows itself
     */
    public boolean isChangedBy(JitChange change, boolean openedDump, int ownPid) {
        return (change.writerPid() == JitChange.OPENER ? openedDump : change.writerPid() == ownPid)
                || isSharedAt(change.address());
    }

    /** Whether the address is in a JIT's memory that a fork leaves shared. */
    public boolean isSharedAt(long address) {
        Mapped mapping = mappingAt(address);
        return mapping != null && mapping.isShared && mapping.module.path() == null;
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

    /** For a perf map that was written anew. */
    public void unloadAll(long timeNanos) {
        loaded.clear();
        if (listener != null) listener.unload(timeNanos, 0, Long.MAX_VALUE);
    }

    /** Marks the sample as cut if it skips a virtual thread's outer frames, and goes on with its carrier's. */
    public void check(StackSample sample) {
        if (returnBarrierAddress == 0) return;
        for (int frame = 0; frame < sample.depth(); frame++) {
            // A return address has been stepped back by a byte.
            if (sample.address(frame) + 1 == returnBarrierAddress) sample.markCut();
        }
    }

    /** Null outside every mapping. */
    public ProcessChange.@Nullable Mapping mappingOf(long address) {
        Mapped mapping = mappingAt(address);
        return mapping == null ? null : mapping.toMapping();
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
                && around.module.path() == null
                && around.isShared == mapping.isShared()
                && around.lastAddress >= last) return;
        splitAt(first);
        if (last + 1 > last) splitAt(last + 1);
        NavigableMap<Long, Mapped> covered = mapped.subMap(first, true, last, true);
        // No record tells of an unmapping, but a file in the place of a JIT's memory shows that its code is gone.
        for (Mapped old : covered.values()) {
            if (anonymous || old.module.path() != null || hasUntimedCode) continue;
            forget(old.address, old.lastAddress);
            if (listener != null) listener.unload(mapping.timeNanos(), old.address, old.lastAddress - old.address + 1);
        }
        covered.clear();
        Mapped added = new Mapped(
                mapping.timeNanos(),
                first,
                last,
                mapping.module(),
                mapping.moduleOffset(),
                mapping.inode(),
                mapping.isShared());
        mapped.put(first, added);
        if (listener != null) report(added, listener);
    }

    private void splitAt(long address) {
        Mapped whole = mappingAt(address);
        if (whole == null || whole.address == address) return;
        mapped.put(whole.address, whole.through(address - 1));
        mapped.put(address, whole.from(address));
    }

    private @Nullable Mapped mappingAt(long address) {
        Map.Entry<Long, Mapped> floor = mapped.floorEntry(address);
        return floor == null || floor.getValue().lastAddress < address ? null : floor.getValue();
    }

    /** Whether the address is in generated code of a process for which no file names any. */
    public boolean lacksNamesFor(long address) {
        if (!hadAnonymousCode || hadUnsampledCode || !loaded.isEmpty()) return false;
        Mapped mapping = mappingAt(address);
        return mapping != null && mapping.module.path() == null;
    }

    /** Only the loaded code, since a later reader has the mappings from the process. */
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
    }

    private void report(Mapped mapped, CodeChanges changes) {
        ProcessChange.Mapping placed = placer.apply(mapped.toMapping());
        changes.map(placed.timeNanos(), placed.address(), placed.sizeBytes(), placed.module(), placed.moduleOffset());
    }
}
