package dev.hotline.bench;

import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import dev.hotline.model.Limits;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.topics.Topic;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/**
 * A phase of some services' records, read from their files. Each record is compressed alone, as Kafka's client does it.
 * The services take turns, each with what one process sends, so that no cache stays warm for one.
 */
final class Traffic implements AutoCloseable {
    interface Reader {
        void read(int service, Topic topic, byte[] record) throws IOException, BadRecordException, InterruptedException;
    }

    private static final int CODE = 'c';
    private static final int SAMPLES = 's';
    private static final int END_OF_TURN = 't';

    private final Map<Integer, DataInputStream> files = new TreeMap<>();
    private final ZstdDecompressCtx zstd = new ZstdDecompressCtx();
    private final byte[] packed = new byte[2 * Limits.MAX_RECORD_BYTES];

    Traffic(Map<Integer, Path> filesByService) throws IOException {
        for (Map.Entry<Integer, Path> file : filesByService.entrySet())
            files.put(
                    file.getKey(),
                    new DataInputStream(new BufferedInputStream(Files.newInputStream(file.getValue()), 1 << 16)));
    }

    static void write(Topic topic, byte[] record, ZstdCompressCtx zstd, DataOutputStream file) throws IOException {
        byte[] packed = zstd.compress(record);
        file.write(topic == Topic.CODE ? CODE : SAMPLES);
        file.writeInt(record.length);
        file.writeInt(packed.length);
        file.write(packed);
    }

    static void endTurn(DataOutputStream file) throws IOException {
        file.write(END_OF_TURN);
    }

    void read(int turnCount, Reader reader) throws IOException, BadRecordException, InterruptedException {
        for (int turn = 0; turn < turnCount; turn++) {
            for (Map.Entry<Integer, DataInputStream> file : files.entrySet()) {
                DataInputStream in = file.getValue();
                for (int topic; (topic = in.readByte()) != END_OF_TURN; ) {
                    byte[] record = new byte[in.readInt()];
                    int packedBytes = in.readInt();
                    in.readFully(packed, 0, packedBytes);
                    zstd.decompressByteArray(record, 0, record.length, packed, 0, packedBytes);
                    reader.read(file.getKey(), topic == CODE ? Topic.CODE : Topic.SAMPLES, record);
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        zstd.close();
        for (DataInputStream file : files.values()) file.close();
    }
}
