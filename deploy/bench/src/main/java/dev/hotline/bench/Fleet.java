package dev.hotline.bench;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.google.protobuf.ByteString;
import dev.hotline.model.Limits;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.NativeTableInfo;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A fleet's traffic, kept on disk with each record compressed as Kafka's client does it. Of its opening, fewer processes can be read than there are. */
record Fleet(int serviceCount, int processesPerService) {
    static final List<String> PROGRAMS = List.of("typescript", "javac", "acorn", "cpython");
    private static final int PROCESSES_PER_SERVICE = 125;
    static final int PARTITIONS = 8;

    interface Reader {
        void read(int service, Topic topic, byte[] record) throws IOException, BadRecordException, InterruptedException;
    }

    private static final int CODE = 'c';
    private static final int SAMPLES = 's';
    private static final Path FOLDER = Machine.WORKLOADS.resolve("fleet");

    Fleet(int serviceCount) {
        this(serviceCount, PROCESSES_PER_SERVICE);
    }

    int processCount() {
        return serviceCount * processesPerService;
    }

    long samplesOf(Phase phase) {
        return phase.samplesOf(processCount());
    }

    /** Each partition gets every program. */
    static int partitionOf(int service) {
        return service / PROGRAMS.size() % PARTITIONS;
    }

    private static Path fileOf(int service, Object part) {
        return FOLDER.resolve(service + "-" + part);
    }

    /** Makes the services that are not on disk yet. */
    void make() throws IOException {
        Files.createDirectories(FOLDER);
        for (String name : PROGRAMS) {
            int[] missing = IntStream.range(0, serviceCount)
                    .filter(service -> PROGRAMS.get(service % PROGRAMS.size()).equals(name))
                    .filter(service -> !Files.exists(fileOf(service, "symbols")))
                    .toArray();
            if (missing.length == 0) continue;
            Program program = new Program(Snapshot.of(Machine.WORKLOADS.resolve(name)));
            System.err.printf(
                    Locale.ROOT,
                    "Simulating %d services of %s, from %,d stacks and %,d code entries ...%n",
                    missing.length,
                    name,
                    program.stacks.size(),
                    program.entries.size() + program.fixed.size());
            IntStream.of(missing).parallel().forEach(service -> make(new Build(program, service), service));
        }
    }

    private static void make(Build build, int service) {
        Map<Phase, DataOutputStream> files = new EnumMap<>(Phase.class);
        try (ZstdCompressCtx zstd = new ZstdCompressCtx()) {
            for (Phase phase : Phase.values())
                files.put(
                        phase,
                        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(fileOf(service, phase)))));
            SimulatedService.run(build, service, PROCESSES_PER_SERVICE, (phase, topic, record) -> {
                DataOutputStream file = requireNonNull(files.get(phase));
                byte[] packed = zstd.compress(record);
                file.write(topic == Topic.CODE ? CODE : SAMPLES);
                file.writeInt(record.length);
                file.writeInt(packed.length);
                file.write(packed);
            });
            for (DataOutputStream file : files.values()) file.close();
            try (OutputStream out = Files.newOutputStream(fileOf(service, "symbols"))) {
                for (NativeTable table : build.symbols) {
                    table.info().writeDelimitedTo(out);
                    table.wireTable().writeTo(out);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<NativeTable> symbols() throws IOException {
        Map<String, NativeTable> byBuildId = new HashMap<>();
        for (int service = 0; service < serviceCount; service++) {
            try (InputStream in = Files.newInputStream(fileOf(service, "symbols"))) {
                for (NativeTableInfo info; (info = NativeTableInfo.parseDelimitedFrom(in)) != null; )
                    byBuildId.putIfAbsent(
                            info.getBuildId(),
                            new NativeTable(info, ByteString.copyFrom(in.readNBytes(info.getSizeBytes()))));
            }
        }
        return List.copyOf(byBuildId.values());
    }

    /** The services take turns, each with a batch and the code before it, so that no cache stays warm for one. */
    void read(Phase phase, Reader reader) throws IOException, BadRecordException, InterruptedException {
        Map<Integer, DataInputStream> files = new TreeMap<>();
        try (ZstdDecompressCtx zstd = new ZstdDecompressCtx()) {
            for (int service = 0; service < serviceCount; service++)
                files.put(
                        service,
                        new DataInputStream(
                                new BufferedInputStream(Files.newInputStream(fileOf(service, phase)), 1 << 16)));
            byte[] packed = new byte[2 * Limits.MAX_RECORD_BYTES];
            boolean hasMore = true;
            for (int turn = 0; hasMore && (phase != Phase.OPENING || turn < processesPerService); turn++) {
                hasMore = false;
                for (Map.Entry<Integer, DataInputStream> file : files.entrySet()) {
                    DataInputStream in = file.getValue();
                    for (int topic = -1; topic != SAMPLES && (topic = in.read()) >= 0; hasMore = true) {
                        byte[] record = new byte[in.readInt()];
                        int packedBytes = in.readInt();
                        in.readFully(packed, 0, packedBytes);
                        zstd.decompressByteArray(record, 0, record.length, packed, 0, packedBytes);
                        reader.read(file.getKey(), topic == CODE ? Topic.CODE : Topic.SAMPLES, record);
                    }
                }
            }
        } finally {
            for (DataInputStream file : files.values()) file.close();
        }
    }
}
