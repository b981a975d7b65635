package dev.hotline.perf.capture;

import dev.hotline.perf.track.LiveCode;
import dev.hotline.runtimes.jitdump.JitChange;
import dev.hotline.runtimes.perfmap.PerfMapReader;
import java.util.List;

/** A dump's changes, and how far one process has come in them. */
final class DumpCursor {
    /**
     * What a jitdump or the HotSpot agent's file says.
     *
     * @param changes in order of time, on the recording's clock
     * @param completeThroughNanos later samples may be in code that the dump lacks
     * @param afterBreak a perf map's lines, which hold from {@code breakNanos}, where the dump breaks off
     */
    record Dump(
            List<JitChange> changes, long completeThroughNanos, long breakNanos, List<PerfMapReader.Range> afterBreak) {
        Dump(List<JitChange> changes, long completeThroughNanos) {
            this(changes, completeThroughNanos, Long.MAX_VALUE, List.of());
        }
    }

    static final long AT_END = Long.MAX_VALUE;

    private final Dump dump;
    private final int pid;
    private final boolean isOpener;
    private int next;
    private boolean isPastBreak;
    private boolean usesDump;

    DumpCursor(Dump dump, int pid, boolean isOpener) {
        this.dump = dump;
        this.pid = pid;
        this.isOpener = isOpener;
        usesDump = isOpener;
    }

    /** A child has its parent's code up to here, and may share or append to what follows. */
    DumpCursor forkedAs(int childPid) {
        DumpCursor child = new DumpCursor(dump, childPid, false);
        child.next = next;
        child.isPastBreak = isPastBreak;
        return child;
    }

    /** The time of the next change, or {@link #AT_END}. */
    long nextNanos() {
        if (next < dump.changes.size()) return dump.changes.get(next).time();
        return isPastBreak ? AT_END : dump.breakNanos;
    }

    void applyNext(LiveCode code) {
        if (next < dump.changes.size()) {
            JitChange change = dump.changes.get(next++);
            if (!code.isChangedBy(change, isOpener, pid)) return;
            usesDump = true;
            code.apply(change);
            return;
        }
        isPastBreak = true;
        for (PerfMapReader.Range range : dump.afterBreak) {
            if (isOpener || code.isSharedAt(range.address())) code.loadUnlessKnown(dump.breakNanos, range);
        }
    }

    void skipThrough(long timeNanos) {
        while (next < dump.changes.size() && nextNanos() <= timeNanos) next++;
        if (next == dump.changes.size() && dump.breakNanos <= timeNanos) isPastBreak = true;
    }

    /** A forked process lacks nothing by its parent's dump unless it writes to that dump, or shares the JIT's memory. */
    long completeThroughNanos(LiveCode code) {
        return usesDump || code.sharesCode() ? dump.completeThroughNanos : Long.MAX_VALUE;
    }
}
