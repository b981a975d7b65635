package dev.hotline.host.linux;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A file that stays at hand after its name, its process and its container have gone. */
public final class HeldFile implements AutoCloseable {
    /** The first page is never given back, since it holds a jitdump's header and the process has it mapped. */
    private static final int KEPT_BYTES = 4096;

    private static final int STICKY = 01000;
    private static final int GROUP_AND_OTHERS = 077;

    private final int descriptor;
    private final int folderDescriptor;
    private final Path name;

    private HeldFile(int descriptor, int folderDescriptor, Path name) {
        this.descriptor = descriptor;
        this.folderDescriptor = folderDescriptor;
        this.name = name;
    }

    /** Null unless it is a regular file. {@code name} is its path for its process, and {@code folder} leads to that one's folder. */
    public static @Nullable HeldFile open(Path file, Path folder, Path name) {
        // Both paths may die with their process at any moment. In the other order, a file could be held with no folder.
        int folderDescriptor = Libc.open(folder, Libc.PATH_ONLY);
        HeldFile held = new HeldFile(Libc.open(file, Libc.PATH_ONLY), folderDescriptor, name);
        if (Files.isRegularFile(held.path())) return held;
        held.close();
        return null;
    }

    /** Null unless the folder has a regular file of that name and owner. A link is not followed. */
    public static @Nullable HeldFile ownedBy(int owner, Path folder, String name) throws IOException {
        Path file = folder.resolve(name);
        HeldFile held = new HeldFile(
                Libc.open(file, Libc.PATH_ONLY | Libc.NO_FOLLOW), Libc.open(folder, Libc.PATH_ONLY), Path.of(name));
        if (Files.isRegularFile(held.path()) && (owner == Proc.ANY_OWNER || held.owner() == owner)) return held;
        held.close();
        return null;
    }

    /** A new file in the same folder, for this one's owner alone. That user cannot lead the writer to another file. */
    public HeldFile createSibling(String fileName) throws IOException {
        int owner = owner();
        int created = Libc.create(folder().resolve(fileName));
        if (created < 0) throw new IOException(name.resolveSibling(fileName) + " cannot be made");
        HeldFile sibling = new HeldFile(created, Libc.open(folder(), Libc.PATH_ONLY), name.resolveSibling(fileName));
        try {
            if (sibling.owner() != owner) Files.setAttribute(sibling.path(), "unix:uid", owner);
            return sibling;
        } catch (IOException e) {
            sibling.close();
            throw e;
        }
    }

    /** Good until this is closed. */
    public Path path() {
        return Path.of("/proc/self/fd/" + descriptor);
    }

    /** The folder that the file was in. This path too is good only until the file is closed. */
    public Path folder() {
        return Path.of("/proc/self/fd/" + folderDescriptor);
    }

    public Path name() {
        return name;
    }

    public String fileName() {
        return String.valueOf(name.getFileName());
    }

    /** Whether our preload has set its sticky bit, which says that it is written only for Hotline. */
    public boolean isMarked() throws IOException {
        return (mode() & STICKY) != 0;
    }

    public boolean isPrivate() throws IOException {
        return (mode() & GROUP_AND_OTHERS) == 0;
    }

    private int mode() throws IOException {
        return (Integer) Files.getAttribute(path(), "unix:mode");
    }

    public long inode() throws IOException {
        return (Long) Files.getAttribute(path(), "unix:ino");
    }

    public int owner() throws IOException {
        return (Integer) Files.getAttribute(path(), "unix:uid");
    }

    /** Where its data goes on after a hole that {@link #release} has left, or 0. */
    public long endOfHole() {
        int readable = Libc.open(path(), 0);
        long start = Libc.firstDataFrom(readable, KEPT_BYTES);
        Libc.close(readable);
        return start > KEPT_BYTES ? start : 0;
    }

    /** Gives the disk back the space before that offset, and leaves the size. Returns whether it could. */
    public boolean release(long endBytes) {
        int writable = Libc.open(path(), Libc.WRITE_ONLY);
        boolean done = Libc.punchHole(writable, KEPT_BYTES, (endBytes & -KEPT_BYTES) - KEPT_BYTES) == 0;
        Libc.close(writable);
        return done || endBytes < 2 * KEPT_BYTES;
    }

    /** Deletes the file's name, unless another file has taken it. */
    public void unlink() throws IOException {
        Path entry = folder().resolve(fileName());
        if (Files.isRegularFile(entry, LinkOption.NOFOLLOW_LINKS) && Files.isSameFile(entry, path()))
            Files.delete(entry);
    }

    @Override
    public void close() {
        Libc.close(descriptor);
        Libc.close(folderDescriptor);
    }
}
