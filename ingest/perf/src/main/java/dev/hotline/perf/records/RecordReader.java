package dev.hotline.perf.records;

import static java.util.Objects.requireNonNull;

import dev.hotline.files.bytes.FileWindow;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Walks a recording's records in the order of the file, through any compression, as far as they can be read. */
final class RecordReader implements AutoCloseable {

    private static final String CUT_SHORT = "the file is cut short, or ends in something that is not a record";

    private final FileWindow file;
    private final long dataEnd;
    private final PerfRecord current = new PerfRecord();

    /** The piece of the file that is being walked, which starts at {@link #windowOffset}. */
    private byte[] window = {};

    private long windowOffset;
    private long windowEnd;
    private @Nullable CompressedRecords compressed;
    private boolean inCompressedRecord;
    private long recordOffset;
    private long nextOffset;
    private @Nullable String stopCause;

    RecordReader(FileWindow file, FileHeader header) {
        this.file = file;
        dataEnd = header.dataEnd();
        nextOffset = header.dataStart();
    }

    /** The next record, valid until the next call, or null at the end. */
    @Nullable
    PerfRecord next() throws IOException {
        while (stopCause == null) {
            PerfRecord record = inCompressedRecord ? nextInner() : nextOuter();
            if (record != null) return record;
            if (!inCompressedRecord && nextOffset >= dataEnd) {
                if (stopCause == null && compressed != null && compressed.endsInMidRecord()) {
                    stopCause = "the compressed data is cut short";
                }
                break;
            }
        }
        return null;
    }

    private @Nullable PerfRecord nextInner() {
        try {
            PerfRecord record = requireNonNull(compressed).next();
            inCompressedRecord = record != null;
            return record;
        } catch (IOException e) {
            return stop("the compressed data is damaged (" + e.getMessage() + ")");
        }
    }

    private @Nullable PerfRecord nextOuter() throws IOException {
        if (nextOffset >= dataEnd) return null;
        recordOffset = nextOffset;
        if (!reaches(RecordType.HEADER_BYTES)) return stop(CUT_SHORT);
        int sizeBytes = atRecordOffset().sizeBytes();
        if (sizeBytes < RecordType.HEADER_BYTES)
            return stop("a record's size is " + sizeBytes + " bytes; expected 8 or more");
        if (recordOffset + sizeBytes > dataEnd || !reaches(sizeBytes)) return stop(CUT_SHORT);
        PerfRecord record = atRecordOffset();
        nextOffset += record.sizeBytes();
        try {
            switch (record.type()) {
                case RecordType.COMPRESSED -> enter(record.asBuffer().position(RecordType.HEADER_BYTES));
                case RecordType.COMPRESSED_WITH_LENGTH ->
                    enter(record.asBuffer().slice(16, Math.toIntExact(record.longAt(8))));
                // These two have a payload that their size leaves out.
                case RecordType.AUXTRACE -> skipPayload(record.longAt(8));
                case RecordType.TRACING_DATA ->
                    skipPayload((Integer.toUnsignedLong(record.asBuffer().getInt(8)) + 7) & -8);
                default -> {
                    return record;
                }
            }
            return null;
        } catch (IndexOutOfBoundsException | ArithmeticException e) {
            return stop("a record's payload is cut short or damaged");
        }
    }

    /** Whether the file has that many bytes of the record. If so, the window then has them. */
    private boolean reaches(int sizeBytes) throws IOException {
        if (recordOffset + sizeBytes > windowEnd) moveWindow();
        return recordOffset + sizeBytes <= windowEnd;
    }

    private void moveWindow() throws IOException {
        ByteBuffer piece = file.read(recordOffset, FileWindow.READ_BYTES);
        window = piece.array();
        windowOffset = recordOffset - piece.arrayOffset();
        windowEnd = recordOffset + piece.limit();
    }

    private PerfRecord atRecordOffset() {
        return current.moveTo(window, (int) (recordOffset - windowOffset));
    }

    private void enter(ByteBuffer piece) throws IOException {
        if (compressed == null) compressed = new CompressedRecords();
        compressed.add(piece);
        inCompressedRecord = true;
    }

    private void skipPayload(long sizeBytes) {
        nextOffset += Objects.checkIndex(sizeBytes, file.sizeBytes() - nextOffset + 1);
    }

    private @Nullable PerfRecord stop(String cause) {
        stopCause = cause;
        return null;
    }

    /** Of the last record, or of the compressed record that held it. */
    long recordOffset() {
        return recordOffset;
    }

    /** Why the walk ended early, if it did. */
    @Nullable
    String stopCause() {
        return stopCause;
    }

    @Override
    public void close() throws IOException {
        if (compressed != null) compressed.close();
    }
}
