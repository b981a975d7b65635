package dev.hotline.perf.records;

import dev.hotline.files.bytes.FileWindow;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The facts beside the records, which the file form keeps in sections and the pipe form sends as records. */
final class Features {
    private static final int BUILD_IDS = 2;
    static final int HOST_NAME = 3;
    private static final int EVENT_NAMES = 12;
    static final int CLOCK_DATA = 29;

    private static final int MISC_BUILD_ID_SIZE = 1 << 15;
    private static final int MAX_BUILD_ID_BYTES = 20;
    static final int UPDATE_NAME = 2;

    final Map<String, String> buildIdsByPath = new HashMap<>();

    @Nullable
    String host;

    @Nullable
    Long wallMinusClockNanos;

    private final PerfEvents events;

    Features(PerfEvents events) {
        this.events = events;
    }

    static boolean isRead(int feature) {
        return feature == BUILD_IDS || feature == HOST_NAME || feature == EVENT_NAMES || feature == CLOCK_DATA;
    }

    /** Takes those of the pipe form's records that stand in for the header. */
    void readRecord(ByteBuffer record) {
        switch (RecordType.of(record)) {
            case RecordType.ATTRIBUTE -> {
                int idsAt = RecordType.HEADER_BYTES + record.getInt(12);
                events.add(slice(record, 8, idsAt - 8), slice(record, idsAt, record.limit() - idsAt));
            }
            case RecordType.FEATURE -> read((int) record.getLong(8), slice(record, 16, record.limit() - 16));
            case RecordType.BUILD_ID -> readBuildId(record);
            case RecordType.EVENT_UPDATE -> readEventUpdate(record);
            default -> {}
        }
    }

    void read(int feature, ByteBuffer data) {
        switch (feature) {
            case BUILD_IDS -> {
                for (int at = 0; at < data.limit(); at += RecordType.sizeBytes(data, at)) {
                    readBuildId(slice(data, at, RecordType.sizeBytes(data, at)));
                }
            }
            case HOST_NAME -> host = FileWindow.textAt(data, Integer.BYTES);
            case EVENT_NAMES -> readEventNames(data);
            case CLOCK_DATA -> wallMinusClockNanos = data.getLong(8) - data.getLong(16);
            default -> {}
        }
    }

    static ByteBuffer slice(ByteBuffer bytes, int start, int sizeBytes) {
        return bytes.slice(start, sizeBytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** (header, u32 pid, 20 bytes of id, u8 its size, 3 unused, path) */
    void readBuildId(ByteBuffer record) {
        int sizeBytes = MAX_BUILD_ID_BYTES;
        if ((RecordType.misc(record) & MISC_BUILD_ID_SIZE) != 0) {
            sizeBytes = record.get(32);
        } else {
            // Older perf pads a short id with zeros, and does not say how long it was.
            while (sizeBytes > 0 && record.getInt(12 + sizeBytes - Integer.BYTES) == 0) sizeBytes -= Integer.BYTES;
        }
        buildIdsByPath.put(FileWindow.textAt(record, 36), buildId(record, 12, sizeBytes));
    }

    static String buildId(ByteBuffer record, int start, int sizeBytes) {
        byte[] id = new byte[Math.clamp(sizeBytes, 0, MAX_BUILD_ID_BYTES)];
        record.get(start, id);
        return HexFormat.of().formatHex(id);
    }

    /** (u32 count, u32 attributeBytes), then for each: (attribute, u32 idCount, u32 nameBytes, name, ids) */
    private void readEventNames(ByteBuffer data) {
        int attributeBytes = data.getInt(4);
        int at = 8;
        for (int index = 0; index < Math.min(data.getInt(0), events.all().size()); index++) {
            at += attributeBytes;
            int idCount = data.getInt(at);
            int idsAt = at + 8 + data.getInt(at + 4);
            rename(
                    idCount > 0
                            ? events.withId(data.getLong(idsAt))
                            : events.all().get(index),
                    FileWindow.textAt(data, at + 8));
            at = idsAt + idCount * Long.BYTES;
        }
    }

    /** (header, u64 what, u64 id, value) */
    void readEventUpdate(ByteBuffer record) {
        if (record.getLong(8) == UPDATE_NAME) rename(events.withId(record.getLong(16)), FileWindow.textAt(record, 24));
    }

    private static void rename(@Nullable PerfEvent event, String name) {
        if (event != null && !name.isEmpty()) event.name = name;
    }
}
