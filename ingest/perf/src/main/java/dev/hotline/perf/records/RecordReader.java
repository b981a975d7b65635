package dev.hotline.perf.records;

import static java.util.Objects.requireNonNull;

import dev.hotline.files.bytes.FileWindow;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Walks a recording's records in the order of the file, through any compression, as far as they can be read. */
final class RecordReader implements AutoCloseable {
    private final FileWindow file;
    private final long dataEnd;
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
    ByteBuffer next() throws IOException {
        while (stopCause == null) {
            ByteBuffer record = inCompressedRecord ? nextInner() : nextOuter();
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

    private @Nullable ByteBuffer nextInner() {
        try {
            ByteBuffer record = requireNonNull(compressed).next();
            inCompressedRecord = record != null;
            return record;
        } catch (IOException e) {
            return stop("the compressed data is damaged (" + e.getMessage() + ")");
        }
    }

    private @Nullable ByteBuffer nextOuter() throws IOException {
        if (nextOffset >= dataEnd) return null;
        recordOffset = nextOffset;
        ByteBuffer header = file.read(recordOffset, RecordType.HEADER_BYTES);
        int sizeBytes =
                header.limit() < RecordType.HEADER_BYTES ? RecordType.HEADER_BYTES : RecordType.sizeBytes(header, 0);
        if (sizeBytes < RecordType.HEADER_BYTES)
            return stop("a record's size is " + sizeBytes + " bytes; expected 8 or more");
        if (recordOffset + sizeBytes > Math.min(dataEnd, file.sizeBytes())) {
            return stop("the file is cut short, or ends in something that is not a record");
        }
        ByteBuffer record = file.read(recordOffset, sizeBytes);
        nextOffset += sizeBytes;
        try {
            switch (RecordType.of(record)) {
                case RecordType.COMPRESSED -> enter(record.position(RecordType.HEADER_BYTES));
                case RecordType.COMPRESSED_WITH_LENGTH -> enter(record.slice(16, Math.toIntExact(record.getLong(8))));
                // These two have a payload that their size leaves out.
                case RecordType.AUXTRACE -> skipPayload(record.getLong(8));
                case RecordType.TRACING_DATA -> skipPayload((Integer.toUnsignedLong(record.getInt(8)) + 7) & -8);
                default -> {
                    return record;
                }
            }
            return null;
        } catch (IndexOutOfBoundsException | ArithmeticException e) {
            return stop("a record's payload is cut short or damaged");
        }
    }

    private void enter(ByteBuffer piece) throws IOException {
        if (compressed == null) compressed = new CompressedRecords();
        compressed.add(piece);
        inCompressedRecord = true;
    }

    private void skipPayload(long sizeBytes) {
        nextOffset += Objects.checkIndex(sizeBytes, file.sizeBytes() - nextOffset + 1);
    }

    private @Nullable ByteBuffer stop(String cause) {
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
