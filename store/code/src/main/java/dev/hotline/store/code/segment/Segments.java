package dev.hotline.store.code.segment;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The segment files of a folder, and those of them that this process has mapped. For any thread. */
public final class Segments implements AutoCloseable {
    /** The bytes in the folder's files: all of them, and those in segments of one generation and of earlier ones. */
    public record Usage(long totalBytes, long currentBytes, long olderBytes) {}

    private static final int FILL_BYTES = 1 << 16;

    private final Path folder;
    private final long budgetBytes;
    private final Map<SegmentId, Segment> mapped = new HashMap<>();

    public Segments(Path folder, long budgetBytes) {
        this.folder = folder;
        this.budgetBytes = budgetBytes;
    }

    /** Maps a segment, or finds it mapped. Returns null if the file is gone. Pair with {@link #release}. */
    public synchronized @Nullable Segment acquire(SegmentId id) throws IOException {
        Segment segment = mapped.get(id);
        if (segment == null) {
            try {
                segment = map(id, FileChannel.open(folder.resolve(id.fileName())), FileChannel.MapMode.READ_ONLY);
            } catch (NoSuchFileException gone) {
                return null;
            }
        }
        retain(segment);
        return segment;
    }

    public synchronized void retain(Segment segment) {
        segment.addUser();
    }

    public synchronized void release(Segment segment) {
        if (segment.removeUser() && mapped.remove(segment.id()) != null) segment.unmap();
    }

    /** Makes a segment for this process to write. Returns null if the budget has no room. Pair with {@link #release}. */
    public synchronized @Nullable Segment create(long generation, long sizeBytes) throws IOException {
        SegmentId id = new SegmentId(generation, ThreadLocalRandom.current().nextLong());
        Path path = folder.resolve(id.fileName());
        FileChannel file = FileChannel.open(
                path, StandardOpenOption.CREATE_NEW, StandardOpenOption.READ, StandardOpenOption.WRITE);
        Segment segment = null;
        try {
            // The size is claimed before the budget is checked, so two writers cannot both take its last bytes.
            file.write(ByteBuffer.allocate(1), sizeBytes - 1);
            if (usage(generation).totalBytes > budgetBytes) return null;
            allocate(file, sizeBytes);
            segment = map(id, file, FileChannel.MapMode.READ_WRITE);
            retain(segment);
            return segment;
        } finally {
            if (segment == null) {
                file.close();
                Files.deleteIfExists(path);
            }
        }
    }

    /** A full file system fails a write with an error, but a store into a mapped hole with SIGBUS. */
    private static void allocate(FileChannel file, long sizeBytes) throws IOException {
        ByteBuffer zeros = ByteBuffer.allocate(FILL_BYTES);
        for (long at = 0; at < sizeBytes; ) {
            at += file.write(zeros.clear().limit((int) Math.min(FILL_BYTES, sizeBytes - at)), at);
        }
    }

    private Segment map(SegmentId id, FileChannel file, FileChannel.MapMode mode) throws IOException {
        try {
            // Without the lock the file may be unlinked early, which costs space and leaves the mapping whole.
            tryLock(file, true);
            Segment segment = new Segment(id, file, mode);
            mapped.put(id, segment);
            return segment;
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    /** Unlinks the segments of earlier generations that no process has mapped. */
    public synchronized void reclaimBefore(long generation) throws IOException {
        for (Path path : files()) {
            SegmentId id = SegmentId.ofFile(path);
            if (id == null || id.generation() >= generation || mapped.containsKey(id)) continue;
            try (FileChannel file = FileChannel.open(path, StandardOpenOption.WRITE)) {
                if (tryLock(file, false)) Files.delete(path);
            } catch (NoSuchFileException _) {
                // Another process reclaimed it.
            }
        }
    }

    private static boolean tryLock(FileChannel file, boolean shared) throws IOException {
        try {
            return file.tryLock(0, Long.MAX_VALUE, shared) != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        }
    }

    public Usage usage(long generation) throws IOException {
        long totalBytes = 0;
        long currentBytes = 0;
        long olderBytes = 0;
        for (Path path : files()) {
            long sizeBytes = path.toFile().length(); // 0 if it has just gone.
            SegmentId id = SegmentId.ofFile(path);
            totalBytes += sizeBytes;
            if (id != null && id.generation() == generation) currentBytes += sizeBytes;
            if (id != null && id.generation() < generation) olderBytes += sizeBytes;
        }
        return new Usage(totalBytes, currentBytes, olderBytes);
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }

    @Override
    public synchronized void close() {
        mapped.values().forEach(Segment::unmap);
        mapped.clear();
    }
}
