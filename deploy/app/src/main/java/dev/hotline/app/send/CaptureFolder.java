package dev.hotline.app.send;

import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.host.linux.Janitor;
import dev.hotline.host.linux.Proc;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/** The folder that `record` writes to. It has the kernel's addresses and the program's source, so it is for its owner alone. */
final class CaptureFolder implements AutoCloseable {
    private interface Ending {
        void run() throws IOException;
    }

    private static final Set<PosixFilePermission> PRIVATE_FOLDER = PosixFilePermissions.fromString("rwx------");
    private static final Set<PosixFilePermission> GROUPS_FOLDER = PosixFilePermissions.fromString("rwxrwx---");
    private static final Set<PosixFilePermission> PRIVATE_FILE = PosixFilePermissions.fromString("rw-------");

    final Path path;
    private final Ending ending;

    private CaptureFolder(Path path, Ending ending) {
        this.path = path;
        this.ending = ending;
    }

    /** A temporary folder, which is deleted even if Hotline is killed. */
    static CaptureFolder scratch() throws IOException {
        Path parent = Path.of(System.getProperty("java.io.tmpdir"));
        ScratchFolder scratch = ScratchFolder.in(parent);
        try {
            Janitor janitor = new Janitor(parent, String.valueOf(scratch.path().getFileName()), Duration.ZERO);
            return new CaptureFolder(scratch.path(), () -> {
                try (janitor) {
                    scratch.close();
                }
            });
        } catch (IOException noJanitor) {
            return new CaptureFolder(scratch.path(), scratch::close);
        }
    }

    /** Under sudo it goes to the user who asked for it, who could not read it otherwise. */
    static CaptureFolder kept(Path path, Map<String, String> environment) throws IOException {
        if (!Files.isDirectory(path)) {
            Path parent = path.toAbsolutePath().getParent();
            if (parent != null) Files.createDirectories(parent);
            Files.createDirectory(path, PosixFilePermissions.asFileAttribute(PRIVATE_FOLDER));
        }
        if (!Proc.list(path).isEmpty()) throw new IOException(path + ": it is not empty. Give a new folder.");
        Path real = path.toRealPath();
        // A folder that the user has opened to others is for a JVM that runs as one of them.
        Set<PosixFilePermission> given = Files.getPosixFilePermissions(real);
        if (!given.contains(PosixFilePermission.OTHERS_WRITE))
            restrict(real, given.contains(PosixFilePermission.GROUP_WRITE) ? GROUPS_FOLDER : PRIVATE_FOLDER);
        String sudoUser = Proc.self().owner() == 0 ? environment.getOrDefault("SUDO_UID", "") : "";
        return new CaptureFolder(path, () -> {
            makePrivate(real);
            if (sudoUser.matches("\\d{1,9}") && ownerOf(real) == 0) giveTo(Integer.parseInt(sudoUser), real);
        });
    }

    /** Once the command has ended, no other user has any need of it. */
    void shutOutOthers() throws IOException {
        restrict(path.toRealPath());
    }

    /** Each file too, so that it stays private when it is copied or moved. */
    private static void makePrivate(Path file) throws IOException {
        restrict(file);
        if (!isLink(file)) for (Path inner : Proc.list(file)) makePrivate(inner);
    }

    private static void restrict(Path file) throws IOException {
        restrict(file, Files.isDirectory(file) ? PRIVATE_FOLDER : PRIVATE_FILE);
    }

    private static void restrict(Path file, Set<PosixFilePermission> permissions) throws IOException {
        int user = Proc.self().owner();
        if (isLink(file) || (user != 0 && ownerOf(file) != user)) return;
        try {
            Files.setPosixFilePermissions(file, permissions);
        } catch (FileSystemException _) {
            // Its file system has no modes, and its mount decides who may read.
        }
    }

    /** The folder itself comes last, since its new owner could then change what is in it. */
    private static void giveTo(int user, Path file) throws IOException {
        if (isLink(file)) return;
        for (Path inner : Proc.list(file)) giveTo(user, inner);
        Files.setAttribute(file, "unix:uid", user, LinkOption.NOFOLLOW_LINKS);
    }

    /** Of either kind. Hotline makes none, and another user's might lead to any file. */
    private static boolean isLink(Path file) throws IOException {
        return Files.isSymbolicLink(file)
                || (!Files.isDirectory(file) && (Integer) Files.getAttribute(file, "unix:nlink") > 1);
    }

    private static int ownerOf(Path file) throws IOException {
        return (Integer) Files.getAttribute(file, "unix:uid", LinkOption.NOFOLLOW_LINKS);
    }

    @Override
    public void close() throws IOException {
        ending.run();
    }
}
