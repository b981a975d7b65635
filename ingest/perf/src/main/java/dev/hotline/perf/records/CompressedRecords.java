package dev.hotline.perf.records;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** The records inside compressed records. Those are pieces of one zstd frame that never ends, cut anywhere. */
final class CompressedRecords implements AutoCloseable {
    private final Pieces pieces = new Pieces();
    private final PerfRecord current = new PerfRecord();
    private final ZstdInputStreamNoFinalizer zstd;
    private final ByteBuffer plain =
            ByteBuffer.allocate(1 << 18).order(ByteOrder.LITTLE_ENDIAN).limit(0);

    CompressedRecords() throws IOException {
        zstd = new ZstdInputStreamNoFinalizer(pieces).setContinuous(true);
    }

    /** The piece must stay valid until {@link #next} returns null. */
    void add(ByteBuffer piece) {
        pieces.current = piece;
    }

    /** The next record, valid until the next call, or null if it needs another piece. */
    @Nullable
    PerfRecord next() throws IOException {
        while (true) {
            if (plain.remaining() >= RecordType.HEADER_BYTES) {
                int start = plain.position();
                int sizeBytes = RecordType.sizeBytes(plain, start);
                if (sizeBytes < RecordType.HEADER_BYTES)
                    throw new IOException("a record in it has " + sizeBytes + " bytes");
                if (sizeBytes <= plain.remaining()) {
                    plain.position(start + sizeBytes);
                    return current.moveTo(plain.array(), start);
                }
            }
            plain.compact();
            int newBytes = zstd.read(plain.array(), plain.position(), plain.remaining());
            plain.position(plain.position() + Math.max(0, newBytes)).flip();
            if (newBytes <= 0) return null;
        }
    }

    boolean endsInMidRecord() {
        return plain.hasRemaining();
    }

    @Override
    public void close() throws IOException {
        zstd.close();
    }

    private static final class Pieces extends InputStream {
        ByteBuffer current = ByteBuffer.allocate(0);

        @Override
        public int read() {
            return current.hasRemaining() ? Byte.toUnsignedInt(current.get()) : -1;
        }

        @Override
        public int read(byte[] into, int start, int maxBytes) {
            if (!current.hasRemaining()) return -1;
            int count = Math.min(maxBytes, current.remaining());
            current.get(into, start, count);
            return count;
        }
    }
}
