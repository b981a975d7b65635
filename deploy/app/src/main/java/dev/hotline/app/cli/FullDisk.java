package dev.hotline.app.cli;

import java.io.File;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Tells whether a server ended for lack of disk. Its failure seldom says so: it may be a time-out, or a mapped file's fault. */
public final class FullDisk {
    /** A write that failed may have given back what it had taken. */
    private static final long MIN_FREE_BYTES = 16 << 20;

    private FullDisk() {}

    /** Null if the folder's disk has room. */
    public static @Nullable String describe(Path folder) {
        File existing = folder.toAbsolutePath().toFile();
        while (!existing.exists() && existing.getParentFile() != null) existing = existing.getParentFile();
        long freeBytes = existing.getUsableSpace();
        if (freeBytes >= MIN_FREE_BYTES || existing.getTotalSpace() == 0) return null;
        return "the disk of " + folder + " is full, with " + (freeBytes >> 10)
                + " KiB left. Make room there and start it again; it goes on from what it has stored.";
    }
}
