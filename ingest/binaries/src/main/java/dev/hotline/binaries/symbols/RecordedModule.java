package dev.hotline.binaries.symbols;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a recording says of a mapped file.
 *
 * @param inode 0 if it is not known
 * @param mappedAt when it was first mapped; null if the recording's date is lost
 */
public record RecordedModule(
        String path,
        @Nullable String buildId,
        long inode,
        @Nullable Instant mappedAt) {
    private static final String DELETED = " (deleted)";
    private static final Duration LAST_RECORD_TO_EXIT = Duration.ofMillis(100);
    private static final Duration LAST_RECORD_TO_PERFS_LINK = Duration.ofSeconds(10);

    /** perf links a file into its cache after the recording, which counts as a change of its status. */
    private record Status(long inode, Instant writtenAt, Instant changedAt, boolean isLinked) {
        static @Nullable Status of(Path file) {
            try {
                return new Status(
                        (Long) Files.getAttribute(file, "unix:ino"),
                        Files.getLastModifiedTime(file).toInstant(),
                        ((FileTime) Files.getAttribute(file, "unix:ctime")).toInstant(),
                        (Integer) Files.getAttribute(file, "unix:nlink") > 1);
            } catch (IOException e) {
                return null;
            }
        }
    }

    /** Null for a name such as {@code [vdso]}. */
    @Nullable
    Path file() {
        if (!path.startsWith("/")) return null;
        return Path.of(path.endsWith(DELETED) ? path.substring(0, path.length() - DELETED.length()) : path);
    }

    /** Older perf pads a short id with zeros, and an MMAP2 record cuts a long one to 20 bytes. */
    boolean hasBuildId(@Nullable String id) {
        if (buildId == null || id == null) return false;
        return padded(id).equals(padded(buildId));
    }

    private static String padded(String id) {
        return (id + "0".repeat(40)).substring(0, 40);
    }

    /** Without a build id, only this shows that a file is the one that ran. */
    boolean isUnchanged(Path file) {
        Status now = Status.of(file);
        return now != null
                && mappedAt != null
                && hasInodeOf(now)
                && !(now.isLinked ? now.writtenAt : now.changedAt).isAfter(mappedAt);
    }

    /** An overlay file system puts a layer's number in the upper bits. */
    private boolean hasInodeOf(Status file) {
        return (int) file.inode == (int) inode;
    }

    /** perf reads the build id from the path as it exits, so it is then the id of a file that never ran. */
    public boolean wasReplacedBefore(Instant lastRecord) {
        Path file = file();
        Status now = file == null || inode == 0 ? null : Status.of(file);
        Instant exit = lastRecord.plus(LAST_RECORD_TO_EXIT);
        if (now == null || mappedAt == null || now.writtenAt.isAfter(exit)) return false;
        if (hasInodeOf(now)) return now.writtenAt.isAfter(mappedAt);
        return now.changedAt.isAfter(mappedAt)
                && now.changedAt.isBefore(now.isLinked ? lastRecord.plus(LAST_RECORD_TO_PERFS_LINK) : exit);
    }

    public RecordedModule withoutBuildId() {
        return new RecordedModule(path, null, inode, mappedAt);
    }

    public RecordedModule firstMappedAt(@Nullable Instant time) {
        return new RecordedModule(path, buildId, inode, time);
    }
}
