package dev.hotline.perf.records;

import dev.hotline.model.HostClock;
import dev.hotline.model.Limits;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes a perf.data in the pipe form, which can be read however early it ends. Its samples have their unwound chains, and
 * no stack bytes. Any thread may call. A failure to write is thrown by the next {@link #endRound}.
 */
public final class RecordingWriter implements AutoCloseable {
    private static final Set<Integer> PROCESS_RECORDS =
            Set.of(RecordType.MMAP2, RecordType.COMM, RecordType.FORK, RecordType.EXIT);
    private static final int MISC_KERNEL = 1;
    private static final int MISC_USER = 2;
    /** The header, the id, the address, the pid and the thread, the time, the period, and the chain's length. */
    private static final int CHAIN_AT = 7 * Long.BYTES;

    private final OutputStream out;
    private final ByteBuffer sample = ByteBuffer.allocate(CHAIN_AT + Long.BYTES * (Limits.MAX_STACK_DEPTH + 3))
            .order(ByteOrder.LITTLE_ENDIAN);
    /** An event's id is its index plus one. */
    private final List<String> eventNames = new ArrayList<>();

    private @Nullable IOException failure;

    public RecordingWriter(OutputStream out, String host, HostClock clock) {
        this.out = new BufferedOutputStream(out, 1 << 16);
        write(ByteBuffer.allocate(16)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(FileHeader.MAGIC)
                .putLong(16)
                .array());
        int hostBytes =
                new RecordBuilder(0, 0).ints(0).text(host).build().length - RecordType.HEADER_BYTES - Integer.BYTES;
        write(new RecordBuilder(RecordType.FEATURE, 0)
                .longs(Features.HOST_NAME)
                .ints(hostBytes)
                .text(host)
                .build());
        long nowNanos = clock.nowNanos();
        write(new RecordBuilder(RecordType.FEATURE, 0)
                .longs(Features.CLOCK_DATA)
                .ints(1, PerfEvent.CLOCK_MONOTONIC)
                .longs(clock.unixNanosOf(nowNanos), nowNanos)
                .build());
    }

    /** Before any other record. The switches' own samples are not kept, but the waits that are worked out from them are. */
    public synchronized void declare(EventAttribute event) {
        List<EventAttribute> recorded = event.name().equals(ContextSwitch.SAMPLED_EVENT)
                ? List.of(
                        EventAttribute.ofWaits(ContextSwitch.OFF_CPU), EventAttribute.ofWaits(ContextSwitch.PREEMPTED))
                : List.of(event.asRecorded());
        for (EventAttribute each : recorded) {
            eventNames.add(each.name());
            each.declaration(eventNames.size()).forEach(this::write);
        }
    }

    /** Keeps the record at the start of the array, if it is about a process. */
    public void keepIfAboutProcess(byte[] record) {
        ByteBuffer view = ByteBuffer.wrap(record).order(ByteOrder.LITTLE_ENDIAN);
        if (!PROCESS_RECORDS.contains(RecordType.of(view))) return;
        // Here every record ends in its event's id, for which 0 means the first.
        int sizeBytes = RecordType.sizeBytes(view, 0);
        write(ByteBuffer.allocate(sizeBytes + Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(record, 0, sizeBytes)
                .putChar(6, (char) (sizeBytes + Long.BYTES))
                .array());
    }

    public synchronized void add(StackSample added) {
        sample.clear().position(RecordType.HEADER_BYTES);
        sample.putLong(eventNames.indexOf(added.event().name()) + 1L).putLong(added.address(0));
        sample.putInt(added.pid())
                .putInt(added.threadId())
                .putLong(added.timeNanos())
                .putLong(added.weight());
        sample.position(CHAIN_AT);
        for (int frame = 0; frame < added.depth(); frame++) {
            long address = added.address(frame);
            boolean startsContext = frame == 0 || (address >= 0 && added.address(frame - 1) < 0);
            if (startsContext) sample.putLong(address < 0 ? CpuMode.KERNEL_MARKER : CpuMode.USER_MARKER);
            // Its reader steps all but the first of each context back by a byte.
            sample.putLong(startsContext ? address : address + 1);
        }
        if (added.isCut()) sample.putLong(SampleRecords.CUT_MARK);
        sample.putLong(CHAIN_AT - Long.BYTES, (sample.position() - CHAIN_AT) / Long.BYTES);
        sample.putInt(0, RecordType.SAMPLE).putChar(4, (char) (added.address(0) < 0 ? MISC_KERNEL : MISC_USER));
        write(sample.putChar(6, (char) sample.position()).array(), sample.position());
    }

    public void addLoss(long recordCount) {
        write(new RecordBuilder(RecordType.LOST, 0)
                .longs(0, recordCount, 0, 0, 0)
                .build());
    }

    /** Says that every later sample is newer than all that came before the last round, so that perf need not sort it all at once. */
    public synchronized void endRound() throws IOException {
        write(new RecordBuilder(RecordType.FINISHED_ROUND, 0).build());
        if (failure != null) throw failure;
        out.flush();
    }

    private void write(byte[] record) {
        write(record, record.length);
    }

    private synchronized void write(byte[] record, int sizeBytes) {
        try {
            if (failure == null) out.write(record, 0, sizeBytes);
        } catch (IOException e) {
            failure = e;
        }
    }

    @Override
    public synchronized void close() throws IOException {
        out.close();
    }
}
