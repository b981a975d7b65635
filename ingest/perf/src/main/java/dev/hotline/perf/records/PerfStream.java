package dev.hotline.perf.records;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.TimeUnit;

/**
 * The pipe form as a running perf writes it, with its answers to commands between the records. Each answer shows that
 * perf has been round its buffers, so nothing here has to guess what may still come.
 */
public final class PerfStream {
    /** In the order of the stream, which is not that of time. */
    public interface Listener {
        void change(ProcessChange change);

        void sample(StackSample sample);

        void lost(long recordCount);

        /** If not, samples are only copied, and the work of decoding them is saved. */
        default boolean wantsSamples() {
            return true;
        }
    }

    private static final int HEADER_BYTES = 16;
    /** "ack\n", where a record has its type. A zero follows. */
    private static final int ANSWER = 0x0A6B6361;
    /** A thread that sleeps in the kernel has no user frames until it wakes, and all other samples wait behind its own. */
    private static final long CHAIN_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final DataInputStream in;
    private final OutputStream copy;
    private final ByteBuffer record = ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN);
    private final PerfRecord view = new PerfRecord();
    private final PerfEvents events = new PerfEvents();
    private final Features features = new Features(events);
    private final SampleDecoder decoder = new SampleDecoder(events);
    private boolean isStarted;

    /** {@code copy} gets a perf.data. */
    public PerfStream(InputStream in, OutputStream copy) {
        this.in = new DataInputStream(in);
        this.copy = copy;
    }

    /** Returns false at the stream's end. */
    public boolean readToAnswer(Listener listener) throws IOException {
        try {
            if (!isStarted) {
                in.readFully(record.array(), 0, HEADER_BYTES);
                copy.write(record.array(), 0, HEADER_BYTES);
                isStarted = true;
            }
            while (true) {
                in.readFully(record.clear().array(), 0, Integer.BYTES);
                if (RecordType.of(record) == ANSWER) return in.readByte() == 0;
                in.readFully(record.array(), Integer.BYTES, Integer.BYTES);
                int sizeBytes = RecordType.sizeBytes(record, 0);
                if (sizeBytes < RecordType.HEADER_BYTES)
                    throw new IOException("perf wrote a record of " + sizeBytes + " bytes");
                in.readFully(record.array(), RecordType.HEADER_BYTES, sizeBytes - RecordType.HEADER_BYTES);
                copy.write(record.array(), 0, sizeBytes);
                read(record.limit(sizeBytes), listener);
            }
        } catch (EOFException e) {
            finish(listener);
            return false;
        }
    }

    /**
     * Returns the time through which the listener has every sample, once the stream has been read through {@code
     * readNanos}. That is earlier while a sample waits for its deferred user frames.
     */
    public long settle(long readNanos, Listener listener) {
        decoder.forgetChainsBefore(readNanos);
        decoder.abandonTakenBefore(readNanos - CHAIN_PATIENCE_NANOS, listener::sample);
        return Math.min(readNanos, decoder.earliestWaitingNanos() - 1);
    }

    /** Gives the samples that still wait for their deferred user frames, marked as cut. */
    public void finish(Listener listener) {
        decoder.abandonTakenBefore(Long.MAX_VALUE, listener::sample);
    }

    private void readSample(PerfRecord whole, Listener listener) {
        if (!listener.wantsSamples()) return;
        PerfEvent event = events.ofSample(whole);
        long unreadableCount = decoder.unreadableWeightCount();
        if (event != null)
            decoder.readSample(whole, event, whole.longAt(event.timeAt), sample -> listener.sample(sample.copy()));
        if (event == null || decoder.unreadableWeightCount() > unreadableCount) listener.lost(1);
    }

    private void read(ByteBuffer whole, Listener listener) {
        try {
            switch (RecordType.of(whole)) {
                case RecordType.SAMPLE -> readSample(view.moveTo(whole.array(), whole.arrayOffset()), listener);
                case RecordType.USER_CHAIN ->
                    decoder.add(UserChain.read(whole, events.timeOf(whole, 0)), listener::sample);
                case RecordType.MMAP, RecordType.MMAP2, RecordType.COMM, RecordType.FORK, RecordType.EXIT -> {
                    ProcessChange change = ProcessRecords.read(whole, events.timeOf(whole, 0));
                    if (change != null) listener.change(change);
                }
                case RecordType.LOST -> listener.lost(whole.getLong(16));
                default -> features.readRecord(whole);
            }
        } catch (IndexOutOfBoundsException damaged) {
            listener.lost(1);
        }
    }
}
