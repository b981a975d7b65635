package dev.hotline.bench.soak;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The shared store from outside, as a careless process of the same user sees it. */
record StoreFiles(Path folder) {
    static final long BUDGET_BYTES = 128 << 20;

    private static final int DAMAGE_STRIDE_BYTES = 4096;

    /** With {@link File}, for which a file that has just gone is no error. */
    private List<File> files(String regex) {
        return Stream.of(requireNonNullElse(folder.toFile().listFiles(), new File[0]))
                .flatMap(layout -> Stream.of(requireNonNullElse(layout.listFiles(), new File[0])))
                .filter(file -> file.getName().matches(regex))
                .toList();
    }

    Path catalog() throws IOException {
        return files("catalog-\\d+").stream()
                .findAny()
                .orElseThrow(() -> new IOException("there is no catalog"))
                .toPath();
    }

    long sizeBytes() {
        return files(".*").stream().mapToLong(File::length).sum();
    }

    void wipe() throws IOException {
        for (File file : files(".*")) Files.deleteIfExists(file.toPath());
    }

    /** Overwrites a byte in each page of every table file, those in use included, and of the catalog and the checkpoints. */
    void damage(SplittableRandom random) throws IOException {
        for (File file : files("segment.*|catalog-\\d+|note-.*")) {
            try (FileChannel channel = FileChannel.open(file.toPath(), StandardOpenOption.WRITE)) {
                for (long at = 0; at + DAMAGE_STRIDE_BYTES <= channel.size(); at += DAMAGE_STRIDE_BYTES)
                    channel.write(
                            ByteBuffer.wrap(new byte[] {(byte) random.nextInt()}),
                            at + random.nextInt(DAMAGE_STRIDE_BYTES));
            } catch (NoSuchFileException _) {
                // It was reclaimed meanwhile.
            }
        }
    }

    /** Leaves no room in the budget, and no table to find, until the file that it returns is deleted. */
    Path fill() throws IOException {
        Path ballast;
        try (Stream<Path> layouts = Files.list(folder)) {
            ballast = layouts.findAny().orElseThrow().resolve("ballast");
        }
        wipe();
        try (RandomAccessFile file = new RandomAccessFile(ballast.toFile(), "rw")) {
            file.setLength(BUDGET_BYTES);
        }
        return ballast;
    }
}
