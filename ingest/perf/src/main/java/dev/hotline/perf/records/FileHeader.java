package dev.hotline.perf.records;

import dev.hotline.files.CaptureException;
import dev.hotline.files.bytes.FileWindow;
import dev.hotline.model.Warning;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Where a recording's records lie. The pipe form has only the first two fields, and the rest arrives as records.
 *
 * <pre>
 *  0          8      16               24           40     56       72         104    A section is (u64 offset, u64 size).
 *  +----------+------+----------------+------------+------+--------+----------+      One for each feature bit that is set
 *  | PERFILE2 | size | attributeBytes | attributes | data | unused | features |      follows the data.
 *  +----------+------+----------------+------------+------+--------+----------+
 * </pre>
 */
record FileHeader(long dataStart, long dataEnd) {
    static final long MAGIC = 0x32454C4946524550L;
    private static final int PIPE_BYTES = 16;
    private static final int FILE_BYTES = 104;
    private static final int SECTION_BYTES = 16;
    private static final int MIN_ATTRIBUTE_BYTES = 64;
    private static final int MAX_SECTION_BYTES = 64 << 20;
    private static final int MAX_EVENTS = 65_536;
    private static final int FEATURE_FOLDER_FORMAT = 24;

    /** Also reads the events and the features of the file form. */
    static FileHeader read(Path path, FileWindow file, PerfEvents events, Features features, Consumer<Warning> warnings)
            throws IOException {
        ByteBuffer header = file.read(0, FILE_BYTES);
        checkMagic(path, header);
        if (header.limit() >= PIPE_BYTES && header.getLong(8) == PIPE_BYTES)
            return new FileHeader(PIPE_BYTES, file.sizeBytes());
        if (header.limit() < FILE_BYTES) {
            throw new CaptureException(path, header.limit(), "the file ends within its header. Record it again.");
        }
        long attributeBytes = header.getLong(16);
        long attributesStart = header.getLong(24);
        long attributesBytes = header.getLong(32);
        long dataStart = header.getLong(40);
        long dataBytes = header.getLong(48);
        BitSet featureBits = BitSet.valueOf(Features.slice(header, 72, 32));
        if (featureBits.get(FEATURE_FOLDER_FORMAT)) {
            throw new CaptureException(path, "this recording is spread over several files. Record without --threads.");
        }
        if (dataStart < FILE_BYTES || dataBytes < 0 || dataStart + dataBytes < 0) {
            throw new CaptureException(path, 40, "the header's data section is damaged. Record it again.");
        }
        readEvents(path, file, attributeBytes, attributesStart, attributesBytes, events);
        if (dataBytes == 0) {
            warnings.accept(Warning.about(
                    Warning.Kind.DAMAGE,
                    path,
                    "perf record was killed or still runs, since the header has no data size."
                            + " Reading to the end of the file."));
            return new FileHeader(dataStart, file.sizeBytes());
        }
        if (dataStart + dataBytes <= file.sizeBytes())
            readFeatures(path, file, dataStart + dataBytes, featureBits, features, warnings);
        return new FileHeader(dataStart, dataStart + dataBytes);
    }

    private static void checkMagic(Path path, ByteBuffer header) throws CaptureException {
        long magic = header.limit() < Long.BYTES ? 0 : header.getLong(0);
        if (magic == MAGIC) return;
        if (magic == Long.reverseBytes(MAGIC)) {
            throw new CaptureException(path, 0, "this recording is big-endian, which Hotline does not read");
        }
        String found = header.limit() == 0
                ? "it is empty"
                : FileWindow.textAt(header, 0).startsWith("DTiJ")
                        ? "it is a jitdump"
                        : "it does not start with \"PERFILE2\"";
        throw new CaptureException(
                path,
                0,
                "this is not a perf.data file: " + found
                        + ". Give the file that `perf record -k mono -g` wrote, or the folder that holds it.");
    }

    /** Each entry is an attribute, then the section that holds its ids. */
    private static void readEvents(
            Path path, FileWindow file, long entryBytes, long start, long sizeBytes, PerfEvents events)
            throws IOException {
        if (entryBytes < MIN_ATTRIBUTE_BYTES + SECTION_BYTES
                || sizeBytes < entryBytes
                || sizeBytes / entryBytes > MAX_EVENTS) {
            throw new CaptureException(path, 16, "the header's list of events is damaged. Record it again.");
        }
        for (long at = start; at + entryBytes <= start + sizeBytes; at += entryBytes) {
            try {
                ByteBuffer entry = section(file, at, entryBytes);
                int attributeBytes = entry.limit() - SECTION_BYTES;
                ByteBuffer ids =
                        section(file, entry.getLong(attributeBytes), entry.getLong(attributeBytes + Long.BYTES));
                events.add(Features.slice(entry, 0, attributeBytes), ids);
            } catch (IndexOutOfBoundsException e) {
                throw new CaptureException(
                        path, at, "an event's description is cut short or damaged. Record it again.");
            }
        }
    }

    private static void readFeatures(
            Path path,
            FileWindow file,
            long tableStart,
            BitSet featureBits,
            Features features,
            Consumer<Warning> warnings)
            throws IOException {
        long at = tableStart;
        try {
            for (int feature = featureBits.nextSetBit(0); feature >= 0; feature = featureBits.nextSetBit(feature + 1)) {
                ByteBuffer place = section(file, at, SECTION_BYTES);
                if (Features.isRead(feature)) features.read(feature, section(file, place.getLong(0), place.getLong(8)));
                else Objects.checkFromIndexSize(place.getLong(0), place.getLong(8), file.sizeBytes());
                at += SECTION_BYTES;
            }
        } catch (IndexOutOfBoundsException e) {
            warnings.accept(Warning.damageAt(
                    path,
                    at,
                    "what follows the samples is cut short or damaged, so build ids and event names may be missing."));
        }
    }

    /** A copy, which outlasts the window's next read. */
    private static ByteBuffer section(FileWindow file, long start, long sizeBytes) throws IOException {
        Objects.checkFromIndexSize(start, sizeBytes, file.sizeBytes());
        ByteBuffer bytes = file.read(start, (int) Objects.checkIndex(sizeBytes, MAX_SECTION_BYTES));
        return ByteBuffer.allocate(bytes.limit()).put(bytes).flip().order(ByteOrder.LITTLE_ENDIAN);
    }
}
