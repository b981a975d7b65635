package dev.hotline.sources.jfr;

import dev.hotline.sources.FileWindow;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * Follows a chunk's two chains to their ends, since the JDK's reader would go round a loop in either for ever.
 *
 * <pre>
 * event:      sizeBytes | type | ...                                    Varints, whose ninth byte has eight bits.
 * constants:  sizeBytes | type | time | duration | distanceToNext | ...  The last has the distance 0.
 * </pre>
 */
final class ChunkLinks {
    private static final int MAX_VARINT_BYTES = 9;
    private static final int DISTANCE_FIELD = 4;

    private ChunkLinks() {}

    /** For a file of one chunk. A link that leads out of it is left for the JDK to refuse. */
    static void check(Path chunk, long constantsOffset) throws IOException {
        try (FileWindow file = new FileWindow(chunk)) {
            for (long at = Chunks.HEADER_BYTES; at < file.sizeBytes(); ) {
                long sizeBytes = varint(file.read(at, MAX_VARINT_BYTES));
                if (sizeBytes <= 0 || sizeBytes > file.sizeBytes() - at)
                    throw new IOException("its event at byte " + at + " has a size of " + sizeBytes);
                at += sizeBytes;
            }
            long unvisitedBytes = file.sizeBytes();
            for (long at = constantsOffset, distance = -1; distance != 0; at += distance) {
                ByteBuffer constants = file.read(at, (DISTANCE_FIELD + 1) * MAX_VARINT_BYTES);
                unvisitedBytes -= Math.max(1, varint(constants));
                if (unvisitedBytes < 0) throw new IOException("its constants at byte " + at + " overlap others");
                for (int field = 1; field <= DISTANCE_FIELD; field++) distance = varint(constants);
            }
        }
    }

    private static long varint(ByteBuffer in) {
        long value = 0;
        for (int shift = 0; in.hasRemaining(); shift += 7) {
            byte next = in.get();
            if (shift == 7 * (MAX_VARINT_BYTES - 1)) return value | (long) next << shift;
            value |= (long) (next & 0x7F) << shift;
            if (next >= 0) break;
        }
        return value;
    }
}
