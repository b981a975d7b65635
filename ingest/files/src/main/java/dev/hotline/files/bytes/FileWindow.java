package dev.hotline.files.bytes;

import dev.hotline.files.CaptureException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Reads a file of any size through one buffer, as far as the file reached when it was opened. */
public final class FileWindow implements AutoCloseable {
    /** What one read from the file takes, unless more is asked for. */
    public static final int READ_BYTES = 1 << 20;

    private final Path path;
    private final FileChannel file;
    private final long sizeBytes;
    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private long bufferOffset;

    public FileWindow(Path path) throws IOException {
        this.path = path;
        file = FileChannel.open(path);
        sizeBytes = file.size();
    }

    public long sizeBytes() {
        return sizeBytes;
    }

    /** These bytes, little-endian and valid until the next call, or as many of them as the file has. */
    public ByteBuffer read(long fileOffset, int wantedBytes) throws IOException {
        if (fileOffset < 0 || fileOffset >= sizeBytes) return ByteBuffer.allocate(0);
        int length = (int) Math.min(wantedBytes, sizeBytes - fileOffset);
        if (fileOffset < bufferOffset || fileOffset + length > bufferOffset + buffer.limit()) fill(fileOffset, length);
        return buffer.slice((int) (fileOffset - bufferOffset), length).order(ByteOrder.LITTLE_ENDIAN);
    }

    private void fill(long fileOffset, int minBytes) throws IOException {
        int length = (int) Math.min(Math.max(minBytes, READ_BYTES), sizeBytes - fileOffset);
        if (buffer.capacity() < length) buffer = ByteBuffer.allocate(length);
        buffer.clear().limit(length);
        bufferOffset = fileOffset;
        while (buffer.hasRemaining()) {
            if (file.read(buffer, fileOffset + buffer.position()) < 0) {
                throw new CaptureException(path, fileOffset, "the file shrank while it was read");
            }
        }
    }

    /** The index of the first NUL from {@code start} on, or else the buffer's limit. */
    public static int endOfText(ByteBuffer bytes, int start) {
        int end = start;
        while (end < bytes.limit() && bytes.get(end) != 0) end++;
        return end;
    }

    /** The NUL-terminated UTF-8 at {@code start}. */
    public static String textAt(ByteBuffer bytes, int start) {
        byte[] utf8 = new byte[endOfText(bytes, start) - start];
        bytes.get(start, utf8);
        return RawText.of(utf8);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
