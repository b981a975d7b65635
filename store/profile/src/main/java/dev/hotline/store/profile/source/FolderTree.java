package dev.hotline.store.profile.source;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;

/** A root's files as they are on disk. */
final class FolderTree extends Tree {
    /** {@code root} is a real path. */
    FolderTree(Path root, SourceLimits limits) throws IOException {
        super(root, limits);
        Files.walkFileTree(root, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) throws Refusal {
                if (isInGitFolder(folder)) return FileVisitResult.SKIP_SUBTREE;
                addFolder(root.relativize(folder).toString());
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws Refusal {
                // Links are listed and not followed, so that no other file of the name stands in for theirs.
                String path = root.relativize(file).toString();
                if (attributes.isSymbolicLink() && Files.isDirectory(file)) addFolder(path);
                else addFile(path);
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path unreadable, IOException cause) throws IOException {
                if (unreadable.equals(root)) throw cause;
                addFolder(root.relativize(unreadable).toString());
                return FileVisitResult.CONTINUE;
            }
        });
    }

    @Override
    byte[] read(String file, int maxBytes) throws IOException {
        try (InputStream in = Files.newInputStream(confined(file), NOFOLLOW_LINKS)) {
            return readAtMost(in, file, maxBytes);
        }
    }

    @Override
    String describe(String file) {
        return root() + "/" + file;
    }

    @Override
    String stamp(String file) throws IOException {
        Path real = confined(file);
        return Files.size(real) + " " + Files.getLastModifiedTime(real);
    }

    private Path confined(String file) throws IOException {
        Path real = root().resolve(file).toRealPath();
        if (!real.startsWith(root()) || isInGitFolder(real) || !Files.isRegularFile(real)) {
            throw new Refusal(
                    "%s leads out of its source root, into .git, or to no regular file. Put the file itself there.",
                    describe(file));
        }
        return real;
    }
}
