package dev.hotline.runtimes.hotspot;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.protocol.code.Code;
import dev.hotline.runtimes.jitdump.JitChange;
import dev.hotline.runtimes.state.StateReader;
import dev.hotline.runtimes.state.StateWriter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * Turns HotSpot's late reports into timed changes. Loads and unloads pass through one queue, in order, so each took place
 * up to {@link #LATENESS_NANOS} before its report. A load is dated back by that much, but not past the report of the last
 * owner's end. For the time in which either may have been there, neither is.
 */
final class CodeCache {
    static final long LATENESS_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A method's size as a whole. Nothing nests in one. */
    private static final long NO_BLOB = 0;

    /** A method, or the part of a blob that no smaller one covers. */
    private record Owner(long address, long endAddress, long blobBytes, String name, Code code, long sinceNanos) {}

    private static final class Pending {
        JitChange change;

        Pending(JitChange change) {
            this.change = change;
        }
    }

    private record Gone(Owner owner, long reportedNanos, Pending unload) {}

    private final NavigableMap<Long, Owner> owners = new TreeMap<>();
    private final Deque<Gone> recentlyGone = new ArrayDeque<>();
    private final List<Pending> pending = new ArrayList<>();
    /** Nothing is dated before this. */
    private long floorNanos;

    /** What lay in the cache before the agent began is not known. */
    CodeCache(long startNanos) {
        floorNanos = startNanos;
    }

    void loadMethod(long reportedNanos, long address, long sizeBytes, String name, Code code) {
        Owner live = owners.get(address);
        if (live != null && live.endAddress == address + sizeBytes && live.name.equals(name)) return;
        // A buffer is freed with no report.
        for (Owner old : ownersOf(address, address + sizeBytes)) end(old, reportedNanos);
        add(new Owner(address, address + sizeBytes, NO_BLOB, name, code, earliest(reportedNanos)), reportedNanos);
    }

    /** Stubs lie inside blobs, and either may be reported first. The smaller has its addresses. */
    void loadBlob(long reportedNanos, long address, long sizeBytes, String name, Code code) {
        long endAddress = address + sizeBytes;
        long sinceNanos = earliest(reportedNanos);
        List<Owner> added = new ArrayList<>();
        long gapStart = address;
        for (Owner old : ownersOf(address, endAddress)) {
            if (old.blobBytes == NO_BLOB) {
                end(old, reportedNanos);
            } else if (old.blobBytes <= sizeBytes) {
                added.add(new Owner(gapStart, old.address, sizeBytes, name, code, 0));
                gapStart = old.endAddress;
            } else {
                owners.remove(old.address);
                sinceNanos = Math.max(sinceNanos, old.sinceNanos);
                added.add(new Owner(old.address, address, old.blobBytes, old.name, old.code, 0));
                added.add(new Owner(endAddress, old.endAddress, old.blobBytes, old.name, old.code, 0));
            }
        }
        added.add(new Owner(gapStart, endAddress, sizeBytes, name, code, 0));
        for (Owner part : added) {
            if (part.address < part.endAddress) add(since(part, sinceNanos), reportedNanos);
        }
    }

    void unload(long reportedNanos, long address) {
        Owner method = owners.get(address);
        if (method != null && method.blobBytes == NO_BLOB) end(method, reportedNanos);
    }

    private long earliest(long reportedNanos) {
        return Math.max(floorNanos, reportedNanos - LATENESS_NANOS);
    }

    private static Owner since(Owner owner, long sinceNanos) {
        return new Owner(owner.address, owner.endAddress, owner.blobBytes, owner.name, owner.code, sinceNanos);
    }

    private List<Owner> ownersOf(long address, long endAddress) {
        return owners.subMap(requireNonNullElse(owners.floorKey(address), address), endAddress).values().stream()
                .filter(owner -> owner.endAddress > address)
                .toList();
    }

    private void end(Owner owner, long reportedNanos) {
        owners.remove(owner.address);
        long endNanos = Math.max(reportedNanos, Math.max(owner.sinceNanos, floorNanos));
        Pending unload = new Pending(new JitChange.Unload(endNanos, owner.address, owner.endAddress - owner.address));
        pending.add(unload);
        recentlyGone.add(new Gone(owner, endNanos, unload));
    }

    private void add(Owner wanted, long reportedNanos) {
        long earliestNanos = earliest(reportedNanos);
        while (!recentlyGone.isEmpty() && recentlyGone.element().reportedNanos < earliestNanos) recentlyGone.remove();
        long sinceNanos = wanted.sinceNanos;
        for (Gone gone : recentlyGone) {
            if (gone.owner.endAddress <= wanted.address || gone.owner.address >= wanted.endAddress) continue;
            sinceNanos = Math.max(sinceNanos, gone.reportedNanos);
            JitChange unload = gone.unload.change;
            gone.unload.change = unload.at(Math.min(unload.time(), Math.max(gone.owner.sinceNanos, earliestNanos)));
        }
        owners.put(wanted.address, since(wanted, sinceNanos));
        pending.add(new Pending(
                new JitChange.Load(sinceNanos, wanted.address, wanted.endAddress - wanted.address, wanted.code)));
    }

    /** In order of time. No later report is dated before that time. */
    List<JitChange> takeThrough(long timeNanos) {
        List<JitChange> due = pending.stream()
                .map(each -> each.change)
                .filter(change -> change.time() <= timeNanos)
                .sorted(Comparator.comparingLong(JitChange::time))
                .toList();
        pending.removeIf(each -> each.change.time() <= timeNanos);
        if (!due.isEmpty()) floorNanos = Math.max(floorNanos, due.getLast().time());
        return due;
    }

    void save(StateWriter out) throws IOException {
        out.numbers(owners.size());
        for (Owner owner : owners.values()) {
            out.numbers(owner.address, owner.endAddress, owner.blobBytes);
            out.text(owner.name);
            out.code(owner.code);
            out.numbers(owner.sinceNanos);
        }
    }

    /** Each saved owner is loaded again. */
    void restore(StateReader in) throws IOException {
        for (int count = in.count(); count > 0; count--) {
            Owner owner = new Owner(in.number(), in.number(), in.number(), in.text(), in.code(), in.number());
            add(owner, owner.sinceNanos);
        }
    }
}
