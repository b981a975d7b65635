package dev.hotline.formats.jfr.chunk;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.files.CaptureException;
import dev.hotline.files.bytes.DamagedException;
import dev.hotline.model.Warning;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** The chunks of a file that may be gzipped or may still grow, one in memory at a time. Offsets count unpacked bytes. */
public final class Chunks {
    /** Writers start a new chunk at 12 to 100 MB. */
    private static final int MAX_CHUNK_BYTES = 1 << 30;

    private static final byte[] GZIP_MAGIC = {0x1f, (byte) 0x8b};
    private static final int BUFFER_BYTES = 64 << 10;

    private final Path path;
    private final byte @Nullable [] content;
    private long readBytes;
    private @Nullable String whyUnread = "";

    public Chunks(Path file) {
        this(file, null);
    }

    /** With {@code content}, the path only names it in messages. */
    public Chunks(Path path, byte @Nullable [] content) {
        this.path = path;
        this.content = content;
    }

    public static boolean startsLike(byte[] content) {
        return content.length >= Integer.BYTES && ByteBuffer.wrap(content).getInt() == Chunk.MAGIC;
    }

    /** Whether it starts with a chunk, once it is unpacked. */
    public static boolean isJfr(Path file) throws IOException {
        if (!Files.isRegularFile(file)) return false;
        try (InputStream raw = Files.newInputStream(file);
                InputStream in = unpacked(raw, 0)) {
            return startsLike(in.readNBytes(Integer.BYTES));
        } catch (ZipException | EOFException _) {
            return false;
        }
    }

    private static InputStream unpacked(InputStream raw, long skippedBytes) throws IOException {
        PushbackInputStream start = new PushbackInputStream(raw, GZIP_MAGIC.length);
        byte[] magic = start.readNBytes(GZIP_MAGIC.length);
        start.unread(magic);
        InputStream in = Arrays.equals(magic, GZIP_MAGIC) ? new GZIPInputStream(start, BUFFER_BYTES) : start;
        in.skipNBytes(skippedBytes);
        return in;
    }

    /**
     * Gives each chunk that is whole and new to the reader. One that either finds damaged is passed over.
     *
     * @throws CaptureException if its gzip stream is damaged, since any chunk may then be wrong
     */
    public void readAvailable(Consumer<Chunk> reader, Consumer<Warning> damage) throws IOException {
        try (InputStream raw = content == null ? Files.newInputStream(path) : new ByteArrayInputStream(content);
                InputStream in = unpacked(raw, readBytes)) {
            for (byte[] bytes = next(in); bytes != null; bytes = next(in)) {
                long start = readBytes;
                readBytes += bytes.length;
                try {
                    reader.accept(new Chunk(bytes));
                } catch (DamagedException e) {
                    damage.accept(Warning.damageAt(
                            path, start, "this chunk cannot be read, and is left out (" + e.getMessage() + ")"));
                }
            }
        } catch (ZipException | EOFException e) {
            throw new CaptureException(
                    path,
                    readBytes,
                    "the file shrank, or its gzip stream is damaged or cut short ("
                            + requireNonNullElse(e.getMessage(), "it ends too soon") + ")");
        }
    }

    /** Null if no whole chunk follows. */
    private byte @Nullable [] next(InputStream in) throws IOException {
        byte[] header = in.readNBytes(Chunk.HEADER_BYTES);
        whyUnread = header.length == 0 && readBytes > 0
                ? null
                : "the chunk here is unfinished, as when a JVM is killed or still runs. Its samples have no stacks, and are left out.";
        if (header.length < Chunk.HEADER_BYTES) return null;
        long sizeBytes = ByteBuffer.wrap(header).getLong(Chunk.SIZE_AT);
        if (!startsLike(header)) {
            whyUnread = "no chunk starts here. The remaining bytes cannot be read, and are left out.";
            return null;
        }
        // A chunk's constants are written at its end, and only then its header. The JDK does both every second.
        if (ByteBuffer.wrap(header).getLong(Chunk.CONSTANTS_AT) == 0 || sizeBytes < Chunk.HEADER_BYTES) return null;
        if (sizeBytes > MAX_CHUNK_BYTES) {
            whyUnread = "the chunk here has " + sizeBytes + " bytes, over the limit of " + (MAX_CHUNK_BYTES >> 20)
                    + " MiB. The remaining bytes cannot be read, and are left out.";
            return null;
        }
        // The array grows with what is there, so a false size costs no memory.
        byte[] bytes = header;
        while (bytes.length < sizeBytes) {
            int filledBytes = bytes.length;
            bytes = Arrays.copyOf(bytes, (int) Math.min(sizeBytes, 4L * Math.max(filledBytes, BUFFER_BYTES)));
            if (in.readNBytes(bytes, filledBytes, bytes.length - filledBytes) < bytes.length - filledBytes) return null;
        }
        return bytes;
    }

    public Path path() {
        return path;
    }

    /** What lies past the last whole chunk, as a warning. Null if the file has a chunk and nothing after it. */
    public @Nullable Warning unreadRest() {
        return whyUnread == null ? null : Warning.damageAt(path, readBytes, whyUnread);
    }
}
