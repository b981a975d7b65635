package dev.hotline.store.code.catalog;

import dev.hotline.protocol.table.TableName;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import net.openhft.chronicle.map.ChronicleMap;
import net.openhft.chronicle.map.ChronicleMapBuilder;
import org.jspecify.annotations.Nullable;

/**
 * One generation of the persisted map from a table's name to its place.
 *
 * <p>Chronicle Map never frees a dead process's lock, and its recovery is not safe on a shared file. So an entry is
 * never overwritten or removed, locks are tried for a second, and a catalog that fails in any way is left for the next
 * generation.
 */
public final class Catalog implements AutoCloseable {
    /** Where a table is, among the segments of the catalog's generation. */
    public record Place(long segmentNumber, int offset, int sizeBytes) {}

    /** The catalog is locked for good, full or damaged. */
    public static final class UnusableException extends Exception {
        private static final long serialVersionUID = 1;

        UnusableException(Throwable cause) {
            super(cause);
        }
    }

    static final int FILE_BYTES_PER_ENTRY = 48;

    private static final int KEY_BYTES = 16;
    private static final int VALUE_BYTES = 16;

    static {
        System.setProperty("net.openhft.chronicle.map.lockTimeoutSeconds", "1");
    }

    private final ChronicleMap<byte[], byte[]> map;
    private final long generation;
    private final Object fileKey;

    Catalog(Path file, long generation, long entries) throws IOException {
        this.generation = generation;
        fileKey = fileKey(file);
        map = open(file, entries);
    }

    static Object fileKey(Path file) throws IOException {
        return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
    }

    static ChronicleMap<byte[], byte[]> open(Path file, long entries) throws IOException {
        return ChronicleMapBuilder.of(byte[].class, byte[].class)
                .constantKeySizeBySample(new byte[KEY_BYTES])
                .constantValueSizeBySample(new byte[VALUE_BYTES])
                .entries(entries)
                .skipCloseOnExitHook(true)
                .createPersistedTo(file.toFile());
    }

    public long generation() {
        return generation;
    }

    boolean isFile(Path file) throws IOException {
        return fileKey.equals(fileKey(file));
    }

    /** Taking the map's lock is the acquire that pairs with the release in {@link #publish}. */
    public @Nullable Place find(TableName name) throws UnusableException {
        try {
            byte[] value = map.get(key(name));
            if (value == null) return null;
            ByteBuffer place = ByteBuffer.wrap(value);
            return new Place(place.getLong(), place.getInt(), place.getInt());
        } catch (RuntimeException e) {
            throw new UnusableException(e);
        }
    }

    /**
     * For a table whose last byte is in place: dropping the map's lock is the release that pairs with the acquire in
     * {@link #find}. If another process was first, its copy stays the published one.
     */
    public void publish(TableName name, Place place) throws UnusableException {
        byte[] value = ByteBuffer.allocate(VALUE_BYTES)
                .putLong(place.segmentNumber)
                .putInt(place.offset)
                .putInt(place.sizeBytes)
                .array();
        try {
            map.putIfAbsent(key(name), value);
        } catch (RuntimeException e) {
            throw new UnusableException(e);
        }
    }

    static byte[] key(TableName name) {
        return ByteBuffer.allocate(KEY_BYTES)
                .putLong(name.high())
                .putLong(name.low())
                .array();
    }

    @Override
    public void close() {
        map.close();
    }
}
