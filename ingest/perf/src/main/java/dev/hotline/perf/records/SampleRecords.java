package dev.hotline.perf.records;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;

/** Reads sample records, and turns their call chains into the addresses that a resolver looks up. */
final class SampleRecords {
    /** The user frames come in a later record, and a cookie stands in their place. */
    private static final long DEFERRED_MARKER = -640;

    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** A record has at most 64 KiB. */
    private final long[] addresses = new long[(1 << 16) / Long.BYTES];

    private int depth;
    private long cookie;

    static int pid(ByteBuffer record, PerfEvent event) {
        return event.pidAt == PerfEvent.ABSENT ? ProcessChange.NO_PID : record.getInt(event.pidAt);
    }

    static int threadId(ByteBuffer record, PerfEvent event) {
        return event.pidAt == PerfEvent.ABSENT ? 0 : record.getInt(event.pidAt + Integer.BYTES);
    }

    /** Returns the entries of the call chain. It throws, as reading would, if they pass the record's end. */
    static int chainLength(ByteBuffer record, PerfEvent event) {
        Objects.checkIndex(event.variablePartAt, record.limit() + 1);
        int chainAt = chainAt(record, event);
        if (!event.has(PerfEvent.CALLCHAIN)) return 0;
        return (int) Objects.checkIndex(record.getLong(chainAt), (record.limit() - chainAt) / Long.BYTES);
    }

    private static int chainAt(ByteBuffer record, PerfEvent event) {
        return event.variablePartAt + Weights.countersBytes(record, event);
    }

    /** Of the last record that was read. */
    long[] stack() {
        return Arrays.copyOf(addresses, depth);
    }

    /** What the last record's user frames will come under, or {@link UserChain#NO_COOKIE} if it has them itself. */
    long cookie() {
        return cookie;
    }

    void addPagesTo(SampledPages pages) {
        pages.add(addresses, depth);
    }

    /** Returns whether outer frames are missing. */
    boolean read(ByteBuffer record, PerfEvent event) {
        CpuMode sampleMode = CpuMode.ofRecord(record);
        depth = 0;
        cookie = UserChain.NO_COOKIE;
        if (event.ipAt != PerfEvent.ABSENT) addresses[depth++] = sampleMode.place(record.getLong(event.ipAt));
        int length = chainLength(record, event);
        int firstAt = length == 0 ? 0 : chainAt(record, event) + Long.BYTES;
        CpuMode mode = sampleMode;
        // The first address of each context is where it was stopped. Only the rest are return addresses.
        boolean exact = true;
        int frameCount = 0;
        int userFrameCount = 0;
        for (int i = 0; i < length; i++) {
            long entry = record.getLong(firstAt + i * Long.BYTES);
            CpuMode marker = CpuMode.ofMarker(entry);
            if (entry == DEFERRED_MARKER) {
                if (i + 1 < length) cookie = record.getLong(firstAt + (i + 1) * Long.BYTES);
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
            int callerCount = readUserCallers(
                    record.array(), record.arrayOffset() + firstAt + (i + 1) * Long.BYTES, length - i - 1);
            i += callerCount;
            frameCount += callerCount;
            userFrameCount += callerCount;
        }
        // Nearly all code has a caller. The walk finds none when the frame pointer's register holds something else.
        return frameCount >= event.maxStack || userFrameCount == 1;
    }

    /** Nearly all entries are these, which need none of the checks above. Returns how many there were. */
    private int readUserCallers(byte[] bytes, int firstAt, int maxCount) {
        int count = 0;
        for (long entry;
                count < maxCount && (entry = (long) LONG.get(bytes, firstAt + count * Long.BYTES)) > 0;
                count++) addresses[depth + count] = entry - 1;
        depth += count;
        return count;
    }
}
