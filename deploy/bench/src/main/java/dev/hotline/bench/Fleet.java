package dev.hotline.bench;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.ZstdCompressCtx;
import com.google.protobuf.ByteString;
import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.model.Limits;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.NativeTableInfo;
import java.io.BufferedOutputStream;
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
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A fleet's traffic, kept on disk in a format of records. */
record Fleet(FleetKind kind, int serviceCount, int format) {
    static final int PROCESSES_PER_SERVICE = 125;
    static final int PARTITIONS = 8;

    Fleet(FleetKind kind, int serviceCount) {
        this(kind, serviceCount, Limits.ENTRY_FORMAT);
    }

    int processCount() {
        return serviceCount * PROCESSES_PER_SERVICE;
    }

    long samplesOf(Phase phase) {
        return phase.samplesOf(processCount());
    }

    /** One service of each program, with the same code and samples in format 1. */
    Fleet sample() {
        return new Fleet(kind, kind.programs.size(), Limits.FORMAT);
    }

    /** Each partition gets every program. */
    int partitionOf(int service) {
        return service / kind.programs.size() % PARTITIONS;
    }

    private Path folder() {
        return Machine.WORKLOADS.resolve("fleet").resolve(kind.label() + "-" + Phase.MEASURED.rounds);
    }

    private Path fileOf(int service, Object part) {
        return folder().resolve(service + "-" + part);
    }

    private Path recordsOf(int service, Phase phase) {
        return fileOf(service, phase + "-" + format);
    }

    /** Makes the services that are not on disk yet. Another fleet's traffic is deleted first, since each takes many gigabytes. */
    void make() throws IOException {
        Path fleets = Files.createDirectories(Machine.WORKLOADS.resolve("fleet"));
        if (!Files.exists(folder())) new ScratchFolder(fleets).close();
        Files.createDirectories(folder());
        for (String name : kind.programs) {
            int[] missing = IntStream.range(0, serviceCount)
                    .filter(service ->
                            kind.programs.get(service % kind.programs.size()).equals(name))
                    .filter(service -> !Files.exists(fileOf(service, "symbols")))
                    .toArray();
            if (missing.length == 0) continue;
            Program program = new Program(Snapshot.of(Machine.WORKLOADS.resolve(name)), kind);
            System.err.printf(
                    Locale.ROOT,
                    "Simulating %d services of %s, from %,d stacks and %,d code entries, of which %,d are sampled ...%n",
                    missing.length,
                    name,
                    program.stacks.size(),
                    program.entries.size() + program.fixed.size(),
                    program.sampledEntryCount);
            IntStream.of(missing).parallel().forEach(service -> make(new Build(program, service), service));
        }
    }

    private void make(Build build, int service) {
        try (FileReceiver files = new FileReceiver(phase -> recordsOf(service, phase));
                FileReceiver ofFormat1 = service < sample().serviceCount
                        ? new FileReceiver(phase -> sample().recordsOf(service, phase))
                        : null) {
            SimulatedService.run(build, service, PROCESSES_PER_SERVICE, files, ofFormat1);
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

    private static final class FileReceiver implements SimulatedService.Receiver, AutoCloseable {
        private final Map<Phase, DataOutputStream> files = new EnumMap<>(Phase.class);
        private final ZstdCompressCtx zstd = new ZstdCompressCtx();

        FileReceiver(Function<Phase, Path> paths) throws IOException {
            for (Phase phase : Phase.values())
                files.put(
                        phase,
                        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(paths.apply(phase)))));
        }

        @Override
        public void receive(Phase phase, Topic topic, byte[] record) throws IOException {
            Traffic.write(topic, record, zstd, requireNonNull(files.get(phase)));
        }

        @Override
        public void endTurn(Phase phase) throws IOException {
            Traffic.endTurn(requireNonNull(files.get(phase)));
        }

        @Override
        public void close() throws IOException {
            zstd.close();
            for (DataOutputStream file : files.values()) file.close();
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

    Traffic open(Phase phase, IntPredicate wantsService) throws IOException {
        return new Traffic(IntStream.range(0, serviceCount)
                .filter(wantsService)
                .boxed()
                .collect(Collectors.toMap(service -> service, service -> recordsOf(service, phase))));
    }

    void read(Phase phase, Traffic.Reader reader) throws IOException, BadRecordException, InterruptedException {
        try (Traffic traffic = open(phase, _ -> true)) {
            traffic.read(PROCESSES_PER_SERVICE * Math.max(1, phase.rounds), reader);
        }
    }
}
