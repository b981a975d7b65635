package dev.hotline.files;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.hotline.model.Warning;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A server's folder, for one process and one user. Until it is closed, all files that the process makes are private. */
public final class DataFolder implements AutoCloseable {
    public static final String LOCK_NAME = "hotline.lock";

    private static final Set<PosixFilePermission> OWNERS = PosixFilePermissions.fromString("rwx------");
    /** The mode of a folder that is meant for everyone, such as /tmp. */
    private static final int STICKY = 1 << 9;

    private final Path path;
    private final FileChannel lock;
    private final int umaskBefore;

    private DataFolder(Path path, FileChannel lock) {
        this.path = path;
        this.lock = lock;
        umaskBefore = Umask.set(Umask.OWNER_ONLY);
    }

    /**
     * Changes nothing in a folder that is in use.
     *
     * @param otherLocks files in it that another server would have locked, if it is of a release with no lock of ours
     */
    public static DataFolder claim(Path path, List<String> otherLocks) throws IOException {
        for (String name : otherLocks) {
            if (Files.isRegularFile(path.resolve(name))) lock(path, name).close();
        }
        Files.createDirectories(path, PosixFilePermissions.asFileAttribute(OWNERS));
        return new DataFolder(path, lock(path, LOCK_NAME));
    }

    private static FileChannel lock(Path folder, String name) throws IOException {
        FileChannel file = FileChannel.open(
                folder.resolve(name),
                Set.of(CREATE, WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        boolean isLocked = false;
        try {
            isLocked = file.tryLock() != null;
        } catch (OverlappingFileLockException _) {
            // This process has it.
        } finally {
            if (!isLocked) file.close();
        }
        if (isLocked) return file;
        throw new IOException(
                folder + ": another process uses this folder. Stop it, or name another folder with --data.");
    }

    /** Shuts other users out of what earlier runs made, and out of the folder itself unless it holds other things. */
    public void makePrivate(Predicate<String> isOwnName, Consumer<Warning> warnings) throws IOException {
        List<Path> entries;
        try (Stream<Path> listed = Files.list(path)) {
            entries = listed.filter(entry -> !entry.endsWith(LOCK_NAME)).toList();
        }
        List<Path> own = entries.stream()
                .filter(entry -> isOwnName.test(entry.getFileName().toString()))
                .toList();
        boolean isShared = own.size() < entries.size() || ((int) Files.getAttribute(path, "unix:mode") & STICKY) != 0;
        boolean isClosed = !isShared && tryToClose(path);
        for (Path entry : own) {
            if (!tryToClose(entry) && !isClosed)
                warnings.accept(Warning.about(
                        Warning.Kind.SETUP, entry, "other users can read it, and this user may not change its mode."));
        }
    }

    /** A volume may be root's, or on a file system that has no modes. */
    private static boolean tryToClose(Path path) throws IOException {
        try {
            Set<PosixFilePermission> mode = Files.getPosixFilePermissions(path);
            if (mode.retainAll(OWNERS)) Files.setPosixFilePermissions(path, mode);
            return true;
        } catch (FileSystemException _) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        Umask.set(umaskBefore);
        lock.close();
    }
}
