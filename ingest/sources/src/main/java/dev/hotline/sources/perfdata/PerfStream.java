package dev.hotline.sources.perfdata;

import static java.util.Objects.requireNonNull;

import dev.hotline.producer.Event;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;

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
    }

    private static final int HEADER_BYTES = 16;
    /** "ack\n", where a record has its type. A zero follows. */
    private static final int ANSWER = 0x0A6B6361;

    private final DataInputStream in;
    private final OutputStream copy;
    private final ByteBuffer record = ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN);
    private final PerfEvents events = new PerfEvents();
    private final Features features = new Features(events);
    private final SampleRecords samples = new SampleRecords();
    private Map<PerfEvent, Event> names = Map.of();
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
            return false;
        }
    }

    /** An event may be declared after another's first sample. */
    private Event nameOf(PerfEvent event) {
        if (!names.containsKey(event)) names = events.named();
        return requireNonNull(names.get(event));
    }

    private void read(ByteBuffer whole, Listener listener) {
        try {
            switch (RecordType.of(whole)) {
                case RecordType.SAMPLE -> {
                    PerfEvent event = events.ofSample(whole);
                    if (event != null)
                        listener.sample(samples.read(whole, event, nameOf(event), whole.getLong(event.timeAt)));
                }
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
