package dev.hotline.binaries.symbols;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Files that can be made again, within a budget. Any number of processes may share the folder. */
final class CacheFolder {
    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    interface Check {
        boolean passes(Path file) throws IOException;
    }

    private record Held(Path path, long sizeBytes, FileTime usedAt) {}

    private static final Pattern OWN_FILE =
            Pattern.compile("[0-9a-f]+(\\.signed)?\\.(table|debuginfo|executable|miss)|part\\d+\\.tmp");

    private final Path folder;
    private final long budgetBytes;

    CacheFolder(Path folder, long budgetBytes) {
        this.folder = folder;
        this.budgetBytes = budgetBytes;
    }

    Path path(String name) {
        return folder.resolve(name);
    }

    /** Marks it as used, by the time that the cache of tables does not go by. */
    @Nullable
    Path find(String name) {
        Path file = path(name);
        if (!Files.isRegularFile(file)) return null;
        try {
            Files.getFileAttributeView(file, BasicFileAttributeView.class)
                    .setTimes(null, FileTime.from(Instant.now()), null);
        } catch (IOException _) {
            // A cache that is read-only still serves.
        }
        return file;
    }

    /** A reader sees the whole file or none. */
    Path write(String name, Content content) throws IOException {
        return requireNonNull(writeIf(name, content, _ -> true));
    }

    /** Null if the written file fails the check. No reader has seen it then. */
    @Nullable
    Path writeIf(String name, Content content, Check check) throws IOException {
        // It holds the kernel's symbols, and downloads that may have needed a password. A temporary file is private
        // too.
        Files.createDirectories(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Path part = Files.createTempFile(folder, "part", ".tmp");
        try {
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(part))) {
                content.writeTo(out);
            }
            if (!check.passes(part)) return null;
            makeRoom(part);
            return Files.move(part, path(name), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(part);
        }
    }

    private void makeRoom(Path newest) throws IOException {
        List<Held> held = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(
                folder, file -> OWN_FILE.matcher(file.getFileName().toString()).matches())) {
            for (Path file : files) {
                try {
                    BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                    held.add(new Held(file, attributes.size(), attributes.lastAccessTime()));
                } catch (NoSuchFileException _) {
                    // Another process has made room too.
                }
            }
        }
        held.sort(Comparator.comparing(Held::usedAt).reversed());
        long keptBytes = 0;
        for (Held file : held) {
            keptBytes += file.sizeBytes;
            if (keptBytes > budgetBytes && !file.path.equals(newest)) Files.deleteIfExists(file.path);
        }
    }
}
