package dev.hotline.perf.records;

import java.nio.ByteBuffer;

/** Decodes records one by one, as the kernel writes them. For use by one thread at a time. */
public final class PerfStream {
    /** In the order of the stream, which is not that of time. */
    public interface Listener {
        void change(ProcessChange change);

        /** The sample is the listener's own. */
        void sample(StackSample sample);

        void lost(long recordCount);

        default void switched(ContextSwitch change) {}

        /** Hears of new threads as well as new processes, and of a thread that an exec has given its process's id. */
        default void threadStarted(int threadId, int parentThreadId) {}
    }

    private static final int MISC_SWITCHES_OUT = 1 << 13;
    private static final int MISC_IS_PREEMPTED = 1 << 14;

    private final Listener listener;
    private final PerfRecord view = new PerfRecord();
    private final PerfEvents events = new PerfEvents();
    private final Features features = new Features(events);
    private final SampleDecoder decoder = new SampleDecoder(events);

    /** For a stream that declares its own events. */
    public PerfStream(Listener listener) {
        this.listener = listener;
    }

    public PerfStream(EventAttribute event, Listener listener) {
        this(listener);
        event.declaration(1).forEach(this::read);
    }

    /** The record is whole, and at the start of the array, which may then be used again. */
    public void read(byte[] record) {
        try {
            view.moveTo(record, 0);
            if (view.type() == RecordType.SAMPLE) readSample();
            else read(view.asBuffer());
        } catch (IndexOutOfBoundsException damaged) {
            listener.lost(1);
        }
    }

    private void readSample() {
        PerfEvent event = events.ofSample(view);
        long unreadableCount = decoder.unreadableWeightCount();
        if (event != null)
            decoder.readSample(view, event, view.longAt(event.timeAt), sample -> listener.sample(sample.copy()));
        if (event == null || decoder.unreadableWeightCount() > unreadableCount) listener.lost(1);
    }

    private void read(ByteBuffer record) {
        switch (RecordType.of(record)) {
            case RecordType.MMAP, RecordType.MMAP2, RecordType.COMM, RecordType.FORK, RecordType.EXIT ->
                readProcessRecord(record, events.timeOf(record, 0));
            case RecordType.SWITCH, RecordType.SWITCH_OF_PROCESSOR -> readSwitch(record);
            case RecordType.LOST -> {
                listener.lost(record.getLong(16));
                listener.switched(new ContextSwitch(events.timeOf(record, 0), 0, 0, ContextSwitch.Kind.LOST));
            }
            default -> features.readRecord(record);
        }
    }

    private void readProcessRecord(ByteBuffer record, long timeNanos) {
        ProcessChange change = ProcessRecords.read(record, timeNanos);
        if (change != null) listener.change(change);
        if (RecordType.of(record) == RecordType.FORK) listener.threadStarted(record.getInt(16), record.getInt(20));
        if (change instanceof ProcessChange.Exec) listener.threadStarted(change.pid(), change.pid());
        if (change instanceof ProcessChange.Exit)
            listener.switched(new ContextSwitch(timeNanos, change.pid(), record.getInt(16), ContextSwitch.Kind.EXITED));
    }

    /** Hotline's own events end such a record with the pid, the thread and the time. */
    private void readSwitch(ByteBuffer record) {
        int misc = RecordType.misc(record);
        ContextSwitch.Kind kind = (misc & MISC_SWITCHES_OUT) == 0
                ? ContextSwitch.Kind.RESUMED
                : (misc & MISC_IS_PREEMPTED) == 0 ? ContextSwitch.Kind.BLOCKED : ContextSwitch.Kind.PREEMPTED;
        int end = record.limit();
        listener.switched(
                new ContextSwitch(record.getLong(end - 8), record.getInt(end - 16), record.getInt(end - 12), kind));
    }
}
