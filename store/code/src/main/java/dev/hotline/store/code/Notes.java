package dev.hotline.store.code;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.hotline.model.Limits;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Named files beside the tables. Each is its bytes and then their CRC-32C, and is replaced whole. For any thread. */
final class Notes {
    private static final String PREFIX = "note-";

    private final Path folder;
    private final long budgetBytes;

    Notes(Path folder, long budgetBytes) {
        this.folder = folder;
        this.budgetBytes = budgetBytes;
    }

    /** Tables come first, so it writes nothing into the last tenth of the budget. */
    void write(String name, ByteString note, long usedBytes) throws IOException {
        Path file = folder.resolve(PREFIX + name);
        if (usedBytes - file.toFile().length() + note.size() > budgetBytes / 10 * 9) {
            Files.deleteIfExists(file);
            return;
        }
        Path draft = Files.createTempFile(folder, PREFIX, ".draft");
        try {
            try (OutputStream out = Files.newOutputStream(draft)) {
                note.concat(checksumOf(note)).writeTo(out);
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Null if it is damaged. */
    @Nullable
    ByteString read(String name) throws IOException {
        ByteString file = UnsafeByteOperations.unsafeWrap(Files.readAllBytes(folder.resolve(PREFIX + name)));
        ByteString note = file.substring(0, Math.max(0, file.size() - Integer.BYTES));
        return file.substring(note.size()).equals(checksumOf(note)) ? note : null;
    }

    private static ByteString checksumOf(ByteString note) {
        CRC32C crc = new CRC32C();
        note.asReadOnlyByteBufferList().forEach(crc::update);
        return ByteString.copyFrom(
                ByteBuffer.allocate(Integer.BYTES).putInt((int) crc.getValue()).array());
    }

    void dropOld() throws IOException {
        long oldestMillis = System.currentTimeMillis() - Limits.EPOCH_LIMIT.toMillis();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, PREFIX + "*")) {
            for (Path file : files) {
                // 0 if it has just been replaced.
                long writtenMillis = file.toFile().lastModified();
                if (writtenMillis != 0 && writtenMillis < oldestMillis) Files.deleteIfExists(file);
            }
        }
    }
}
