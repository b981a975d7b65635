package dev.hotline.perf.records;

import java.nio.ByteBuffer;

/** The types of perf.data record that are read or written. Each starts with (u32 type, u16 misc, u16 sizeBytes). */
final class RecordType {
    static final int HEADER_BYTES = 8;

    static final int MMAP = 1;
    static final int LOST = 2;
    static final int COMM = 3;
    static final int EXIT = 4;
    static final int FORK = 7;
    static final int SAMPLE = 9;
    static final int MMAP2 = 10;
    static final int LOST_SAMPLES = 13;
    static final int SWITCH = 14;
    static final int SWITCH_OF_PROCESSOR = 15;
    static final int USER_CHAIN = 22;
    static final int ATTRIBUTE = 64;
    static final int TRACING_DATA = 66;
    static final int BUILD_ID = 67;
    static final int FINISHED_ROUND = 68;
    static final int AUXTRACE = 71;
    static final int EVENT_UPDATE = 78;
    static final int TIME_CONV = 79;
    static final int FEATURE = 80;
    static final int COMPRESSED = 81;
    static final int COMPRESSED_WITH_LENGTH = 83;

    private RecordType() {}

    static int of(ByteBuffer record) {
        return record.getInt(0);
    }

    static int misc(ByteBuffer record) {
        return Short.toUnsignedInt(record.getShort(4));
    }

    static int sizeBytes(ByteBuffer bytes, int recordStart) {
        return Short.toUnsignedInt(bytes.getShort(recordStart + 6));
    }
}
