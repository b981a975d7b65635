package dev.hotline.store.code;

import static java.util.Objects.requireNonNull;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.stream.Stream;

/** Tables hold the names of a fleet's code, and are trusted once their checksum is right. So the store is its user's alone. */
public final class StoreFolder {
    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rwx------");
    private static final long ROOT = 0;

    /** {@code bytes} includes what the store holds already. */
    public record Room(long bytes, boolean isMemory) {}

    private StoreFolder() {}

    /** Makes nothing, and throws if a store could not be opened there. */
    public static Room roomIn(Path store) throws IOException {
        Path existing = store.toAbsolutePath();
        while (!Files.exists(existing)) existing = requireNonNull(existing.getParent());
        if (!Files.isDirectory(existing)) throw new FileAlreadyExistsException(existing.toString());
        if (!Files.isWritable(existing)) throw new AccessDeniedException(existing.toString());
        long usedBytes = 0;
        if (Files.exists(store)) {
            checkOwner(store, /* mayBeRoot= */ true);
            try (Stream<Path> files = Files.walk(store, 2)) {
                usedBytes = files.mapToLong(file -> file.toFile().length()).sum();
            }
        }
        FileStore disk = Files.getFileStore(existing);
        return new Room(disk.getUsableSpace() + usedBytes, disk.type().equals("tmpfs"));
    }

    /** Anyone may make a folder in {@code /dev/shm} first. Root's will do as the parent, as a container's volume is. */
    static void makePrivate(Path folder) throws IOException {
        Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
        checkOwner(requireNonNull(folder.toAbsolutePath().getParent()), /* mayBeRoot= */ true);
        checkOwner(folder, /* mayBeRoot= */ false);
        Files.setPosixFilePermissions(folder, OWNER_ONLY);
    }

    private static void checkOwner(Path path, boolean mayBeRoot) throws IOException {
        long owner = Integer.toUnsignedLong((Integer) Files.getAttribute(path, "unix:uid", LinkOption.NOFOLLOW_LINKS));
        if (owner != new UnixSystem().getUid() && !(mayBeRoot && owner == ROOT))
            throw new IOException("it belongs to another user. Name a folder of your own with --store.");
    }
}
