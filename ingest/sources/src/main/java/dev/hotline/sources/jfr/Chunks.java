package dev.hotline.sources.jfr;

import static java.nio.file.StandardOpenOption.WRITE;

import dev.hotline.sources.CaptureException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import jdk.jfr.consumer.RecordingFile;

/**
 * Hands a JFR file to the JDK's reader a chunk at a time, since that reader refuses a whole file for one unfinished chunk.
 *
 * <pre>
 *  0       4         8            16                24 ... 64      65 ... 68     Big-endian.
 *  +-------+---------+------------+-----------------+-----+-------+-----+
 *  | magic | version | chunkBytes | constantsOffset | ... | state | ... |
 *  +-------+---------+------------+-----------------+-----+-------+-----+
 * </pre>
 */
final class Chunks {
    static final int MAGIC = 0x464c5200;

    static final int HEADER_BYTES = 68;
    private static final int STATE_AT = 64;

    interface Reader {
        void read(RecordingFile chunk) throws IOException;
    }

    private final Path path;
    private long readBytes;
    private long unreadBytes;

    Chunks(Path path) {
        this.path = path;
    }

    /** Returns false if no whole chunk is left. One that is damaged is a {@link CaptureException}, and is then passed. */
    boolean next(Reader reader) throws IOException {
        try (FileChannel file = FileChannel.open(path)) {
            unreadBytes = file.size() - readBytes;
            ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
            if (file.read(header, readBytes) < HEADER_BYTES || header.getInt(0) != MAGIC) return false;
            long chunkBytes = header.getLong(8);
            // A chunk's names and stacks are written at its end, and only then its header.
            if (header.getLong(16) == 0 || chunkBytes < HEADER_BYTES || chunkBytes > unreadBytes) return false;
            long start = readBytes;
            readBytes += chunkBytes;
            unreadBytes -= chunkBytes;
            Path copy = Files.createTempFile("hotline-", ".jfr");
            try {
                copy(file.position(start), chunkBytes, copy);
                read(copy, start, header.getLong(16), reader);
            } finally {
                Files.delete(copy);
            }
            return true;
        }
    }

    private static void copy(FileChannel from, long chunkBytes, Path copy) throws IOException {
        try (FileChannel to = FileChannel.open(copy, WRITE)) {
            to.transferFrom(from, 0, chunkBytes);
            // The JDK flushes its open chunk every second, so a killed JVM's is good as far as its header says.
            to.write(ByteBuffer.allocate(1), STATE_AT);
        }
    }

    private void read(Path copy, long start, long constantsOffset, Reader reader) throws CaptureException {
        try {
            ChunkLinks.check(copy, constantsOffset);
            try (RecordingFile chunk = new RecordingFile(copy)) {
                reader.read(chunk);
            }
        } catch (IOException | RuntimeException | InternalError | OutOfMemoryError | StackOverflowError e) {
            // The JDK's reader trusts its input, and fails in any of these ways.
            throw new CaptureException(path, start, "this chunk cannot be read, and is left out (" + e + ")");
        }
    }

    long readBytes() {
        return readBytes;
    }

    /** As of the last call. */
    long unreadBytes() {
        return unreadBytes;
    }
}
