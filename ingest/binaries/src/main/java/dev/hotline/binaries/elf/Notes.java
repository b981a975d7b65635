package dev.hotline.binaries.elf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A file's build id, from its notes: (u32 ownerBytes, u32 valueBytes, u32 type, owner, value), each padded to 4. */
final class Notes {
    private static final int GNU_BUILD_ID = 3;
    private static final int GO_BUILD_ID = 4;
    private static final int MAX_BUILD_ID_BYTES = 64;
    private static final long MAX_NOTES_BYTES = 1 << 20;
    /** Bazel gives every Go program this id, and the linker makes the GNU one from it. */
    private static final String REDACTED = HexFormat.of().formatHex("redacted".getBytes(UTF_8));

    @Nullable
    String buildId;

    boolean isShared;

    Notes(ElfFile file) {
        for (Section section : file.sections()) {
            if (section.type() == Section.NOTES) read(file, section.fileOffset(), section.sizeBytes());
        }
        if (!file.sections().isEmpty()) return;
        for (Segment segment : file.segments()) {
            if (segment.type() == Segment.NOTES) read(file, segment.fileOffset(), segment.fileBytes());
        }
    }

    private void read(ElfFile file, long fileOffset, long sizeBytes) {
        try {
            read(file.bytes(fileOffset, Math.min(sizeBytes, MAX_NOTES_BYTES)));
        } catch (DamagedException _) {
            // The file is then named by its content, and matches no recorded id.
        }
    }

    private void read(byte[] notes) {
        for (Cursor in = new Cursor(notes, 0); notes.length - in.at() >= 3 * Integer.BYTES; ) {
            long ownerBytes = in.u32();
            long valueBytes = in.u32();
            int type = in.i32();
            long valueAt = in.at() + padded(ownerBytes);
            if (valueAt + valueBytes > notes.length) return;
            String owner = new String(notes, in.at(), (int) ownerBytes, UTF_8).trim();
            if (valueBytes > 0 && valueBytes <= MAX_BUILD_ID_BYTES) {
                String value = in.seek(valueAt).hex(valueBytes);
                if (type == GNU_BUILD_ID && owner.equals("GNU")) buildId = value;
                isShared |= type == GO_BUILD_ID && owner.equals("Go") && value.equals(REDACTED);
            }
            in.seek(Math.min(valueAt + padded(valueBytes), notes.length));
        }
    }

    private static long padded(long sizeBytes) {
        return (sizeBytes + 3) & ~3;
    }
}
