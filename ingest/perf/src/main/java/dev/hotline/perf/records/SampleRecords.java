package dev.hotline.perf.records;

import dev.hotline.runtimes.CodeEntry;
import java.util.Objects;

/** Reads sample records, and turns their call chains into the addresses that a resolver looks up. */
final class SampleRecords {
    /** Hotline's own recordings end a chain with this if it is cut. perf shows it as one more frame, an unknown one. */
    static final long CUT_MARK = 1;

    /** The user frames come in a later record, and a cookie stands in their place. */
    private static final long DEFERRED_MARKER = -640;

    /** A record has at most 64 KiB. */
    private final long[] addresses = new long[(1 << 16) / Long.BYTES];

    private int depth;
    private long cookie;

    static int pid(PerfRecord record, PerfEvent event) {
        return event.pidAt == PerfEvent.ABSENT ? ProcessChange.NO_PID : (int) record.longAt(event.pidAt);
    }

    static int threadId(PerfRecord record, PerfEvent event) {
        return event.pidAt == PerfEvent.ABSENT ? 0 : (int) (record.longAt(event.pidAt) >>> Integer.SIZE);
    }

    /** Returns the entries of the call chain. It throws, as reading would, if they pass the record's end. */
    static int chainLength(PerfRecord record, PerfEvent event) {
        Objects.checkIndex(event.variablePartAt, record.sizeBytes() + 1);
        int chainAt = chainAt(record, event);
        if (!event.has(PerfEvent.CALLCHAIN)) return 0;
        return (int) Objects.checkIndex(record.longAt(chainAt), (record.sizeBytes() - chainAt) / Long.BYTES);
    }

    static int chainEndAt(PerfRecord record, PerfEvent event) {
        return chainAt(record, event)
                + (event.has(PerfEvent.CALLCHAIN) ? Long.BYTES * (1 + chainLength(record, event)) : 0);
    }

    private static int chainAt(PerfRecord record, PerfEvent event) {
        return event.variablePartAt + Weights.countersBytes(record, event);
    }

    /** The stack of the last record that was read, up to {@link #depth}. The next record overwrites it. */
    long[] addresses() {
        return addresses;
    }

    int depth() {
        return depth;
    }

    /** What the last record's user frames will come under, or {@link UserChain#NO_COOKIE} if it has them itself. */
    long cookie() {
        return cookie;
    }

    /** Returns whether outer frames are missing. */
    boolean read(PerfRecord record, PerfEvent event) {
        CpuMode sampleMode = CpuMode.ofMisc(record.misc());
        depth = 0;
        cookie = UserChain.NO_COOKIE;
        if (event.ipAt != PerfEvent.ABSENT) addresses[depth++] = sampleMode.place(record.longAt(event.ipAt));
        int length = chainLength(record, event);
        int firstAt = length == 0 ? 0 : chainAt(record, event) + Long.BYTES;
        boolean isMarkedCut = length > 1
                && record.longAt(firstAt + (length - 1) * Long.BYTES) == CUT_MARK
                && record.longAt(firstAt + (length - 2) * Long.BYTES) != DEFERRED_MARKER;
        if (isMarkedCut) length--;
        CpuMode mode = sampleMode;
        // The first address of each context is where it was stopped. Only the rest are return addresses.
        boolean exact = true;
        int frameCount = 0;
        int userFrameCount = 0;
        for (int i = 0; i < length; i++) {
            long entry = record.longAt(firstAt + i * Long.BYTES);
            CpuMode marker = CpuMode.ofMarker(entry);
            if (entry == DEFERRED_MARKER) {
                if (i + 1 < length) cookie = record.longAt(firstAt + (i + 1) * Long.BYTES);
                return cookie == UserChain.NO_COOKIE || frameCount >= event.maxStack;
            }
            if (marker != null) {
                mode = marker;
                exact = true;
                continue;
            }
            boolean isOwnAddress = frameCount++ == 0 && depth == 1 && mode == sampleMode;
            boolean endsStack = entry == 0 && i == length - 1;
            if (!isOwnAddress && !endsStack) addresses[depth++] = mode.place(exact ? entry : entry - 1);
            if (mode == CpuMode.USER && !endsStack) userFrameCount++;
            exact = false;
            if (mode != CpuMode.USER) continue;
            // Nearly all entries are user callers, which need none of the checks above.
            int callerCount = record.copyUserCallers(firstAt + (i + 1) * Long.BYTES, length - i - 1, addresses, depth);
            depth += callerCount;
            i += callerCount;
            frameCount += callerCount;
            userFrameCount += callerCount;
        }
        // Nearly all code has a caller. The walk finds none when the frame pointer's register holds something else.
        // A Python module's code needs none.
        return isMarkedCut
                || frameCount >= event.maxStack
                || (userFrameCount == 1 && !CodeEntry.isMadeUp(addresses[depth - 1]));
    }
}
