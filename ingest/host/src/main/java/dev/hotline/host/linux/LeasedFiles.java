package dev.hotline.host.linux;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.UUID;

/**
 * Where a profiler writes in one process: {@code /tmp/hotline-PID-RANDOM/N/FILE}, with the next N for each file.
 *
 * <p>It may make its files readable to all, so each has a folder that only the process's user can enter. Those are made some way
 * ahead, and it stops at the first that is missing. So it runs only for as long as an agent keeps making them.
 */
public final class LeasedFiles implements AutoCloseable {
    public interface Reader {
        void read(Path file) throws IOException;
    }

    private static final Path TMP = Path.of("/tmp");
    /** For how long the agent may be held up. */
    private static final Duration LEASE = Duration.ofSeconds(40);

    private final Proc proc;
    private final int owner;
    private final String name;
    private final String fileName;
    private final long foldersAhead;
    private final Janitor janitor;
    /** A descriptor, since the path leads nowhere once the process has gone. */
    private final int descriptor;

    private int firstUnread;
    private int folderCount;

    /** The profiler begins a file with that name in each {@code period}. */
    public LeasedFiles(Proc proc, String fileName, Duration period) throws IOException {
        this.fileName = fileName;
        foldersAhead = LEASE.dividedBy(period);
        this.proc = proc;
        owner = proc.owner();
        name = prefixOf(proc) + UUID.randomUUID();
        Path tmp = proc.resolve(TMP);
        janitor = new Janitor(tmp, name, period.multipliedBy(2));
        int opened = -1;
        try {
            // It stays the agent's, so that the process's user cannot put a link where the agent is about to write.
            opened = Libc.open(createPrivate(tmp.resolve(name)), Libc.PATH_ONLY | Libc.NO_FOLLOW);
            descriptor = opened;
            if (!Files.isDirectory(folder())
                    || !Files.getAttribute(folder(), "unix:uid")
                            .equals(Proc.self().owner()))
                throw new IOException(TMP.resolve(name) + " was replaced as it was made.");
            Files.setPosixFilePermissions(folder(), PosixFilePermissions.fromString("rwx--x--x"));
            renew();
        } catch (IOException e) {
            Libc.close(opened);
            janitor.close();
            throw e;
        }
    }

    private static String prefixOf(Proc proc) {
        return "hotline-" + proc.ownPid().orElse(proc.pid()) + "-";
    }

    private static Path createPrivate(Path folder) throws IOException {
        return Files.createDirectory(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }

    /** Whether async-profiler is writing for this agent or for an earlier one, and not for the user. */
    public static boolean areWrittenBy(Proc proc) {
        return writesTo(proc, prefixOf(proc));
    }

    private static boolean writesTo(Proc proc, String prefix) {
        return proc.openFiles().keySet().stream()
                .anyMatch(file -> file.toString().contains("/" + prefix));
    }

    /** Those of an agent that was killed together with its janitor. */
    public static void deleteLeftIn(Proc proc) throws IOException {
        Path tmp = proc.resolve(TMP);
        String pattern = prefixOf(proc) + "([-0-9a-f]{36}|\\d\\.jfr)";
        for (Path left : Proc.list(tmp)) {
            String leftName = String.valueOf(left.getFileName());
            if (leftName.matches(pattern)) new Janitor(tmp, leftName, Duration.ZERO).close();
        }
    }

    public boolean areWritten() {
        return writesTo(proc, name);
    }

    /** The folder of all, as the process sees it. */
    public Path folderInside() {
        return TMP.resolve(name);
    }

    private Path folder() {
        return Path.of("/proc/self/fd/" + descriptor);
    }

    private Path folderOf(int number) {
        return folder().resolve(Integer.toString(number));
    }

    private boolean isBegun(int number) {
        return Files.exists(folderOf(number).resolve(fileName), LinkOption.NOFOLLOW_LINKS);
    }

    /** Whether the profiler has come to the last folder, and so may have stopped. */
    public boolean mayHaveLapsed() {
        return isBegun(folderCount - 1);
    }

    /** Reads and deletes the files that are finished; with {@code isLast}, all of them. */
    public void take(boolean isLast, Reader reader) throws IOException {
        while (isBegun(isLast ? firstUnread : firstUnread + 1)) {
            Path numbered = folderOf(firstUnread++);
            if (!isLast) renew();
            try (HeldFile file = HeldFile.ownedBy(owner, numbered, fileName)) {
                if (file == null) continue;
                file.unlink();
                Files.delete(numbered);
                reader.read(file.path());
            }
        }
    }

    private void renew() throws IOException {
        for (; folderCount <= firstUnread + foldersAhead; folderCount++) {
            Path made = createPrivate(folderOf(folderCount));
            if (owner != Proc.self().owner()) Files.setAttribute(made, "unix:uid", owner);
        }
    }

    @Override
    public void close() {
        Libc.close(descriptor);
        janitor.close();
    }
}
