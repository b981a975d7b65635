package dev.hotline.formats.send;

import dev.hotline.formats.imported.ImportedFrame;
import dev.hotline.formats.imported.ImportedFrames;
import dev.hotline.formats.imported.MadeUpAddresses;
import dev.hotline.producer.CodeChanges;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.agrona.collections.Long2LongHashMap;

/** The code of one version of a service, as one made-up process. Named frames lie end to end, and each mapping above those. */
final class ServiceEpoch implements AutoCloseable {
    /** Here and in the producer, beside its table and the names that it is found by, which take as much again each. */
    private static final int HEAP_BYTES_PER_ENTRY = 450;

    private static final int HEAP_BYTES_PER_FINGERPRINT = 50;
    private static final int OWN_HEAP_BYTES = 4096;

    /** Processes of one binary differ in where it lies, and agree in all this. */
    private record Range(MappedModule module, long sizeBytes, long moduleOffset) {}

    final ProfiledProcess process;
    final long openedNanos;
    long usedNanos;
    private final MadeUpAddresses<ImportedFrame> addresses = new MadeUpAddresses<>();
    private final Long2LongHashMap addressesByFingerprint = new Long2LongHashMap(MadeUpAddresses.NOWHERE);
    private final List<Code> code = new ArrayList<>();
    private final Map<Range, Long> rangeAddresses = new LinkedHashMap<>();
    private long heapBytes = OWN_HEAP_BYTES;

    ServiceEpoch(HotlineProducer producer, ProcessLabels name, long nowNanos) {
        process = producer.process(name, this::replay, unixNanos -> unixNanos);
        openedNanos = nowNanos;
    }

    /** Of the frame that has that address in its profile. */
    long addressOf(ImportedFrames frames, long ofProfile, Function<ImportedFrame.Mapping, KnownBinary> binaries) {
        long fingerprint = frames.fingerprintAt(ofProfile);
        long address = fingerprint == 0 ? MadeUpAddresses.NOWHERE : addressesByFingerprint.get(fingerprint);
        if (address != MadeUpAddresses.NOWHERE) return address;
        address = addressOf(frames.frameAt(ofProfile), binaries);
        if (fingerprint != 0) {
            addressesByFingerprint.put(fingerprint, address);
            heapBytes += HEAP_BYTES_PER_FINGERPRINT;
        }
        return address;
    }

    private long addressOf(ImportedFrame frame, Function<ImportedFrame.Mapping, KnownBinary> binaries) {
        return switch (frame) {
            case ImportedFrame.Named named -> addressOf(named, named::toCode);
            case ImportedFrame.Compiled compiled -> addressOf(compiled, () -> Code.ofWire(compiled.code()));
            case ImportedFrame.InModule(ImportedFrame.Mapping mapping, long address) ->
                addressOf(rangeOf(mapping, binaries.apply(mapping))) + address - mapping.start();
            case ImportedFrame.Either(ImportedFrame.Named named, ImportedFrame.InModule inModule) ->
                addressOf(binaries.apply(inModule.mapping()).hasLines() ? inModule : named, binaries);
            case ImportedFrame.Nowhere _ -> MadeUpAddresses.NOWHERE;
        };
    }

    private long addressOf(ImportedFrame frame, Supplier<Code> maker) {
        Long known = addresses.of(frame);
        if (known != null) return known;
        Code added = maker.get();
        code.add(added);
        heapBytes += HEAP_BYTES_PER_ENTRY + 2L * added.sizeBytes();
        long address = addresses.add(frame);
        process.load(0, address, MadeUpAddresses.ENTRY_BYTES, added);
        return address;
    }

    private static Range rangeOf(ImportedFrame.Mapping mapping, KnownBinary binary) {
        OptionalLong start = mapping.hasElfAddresses() ? OptionalLong.of(0) : binary.elfAddress();
        MappedModule module = new MappedModule(
                mapping.path().isEmpty() ? null : mapping.path(),
                binary.buildId(),
                mapping.isKernel() ? Kind.KERNEL : Kind.NATIVE,
                /* fileOffsets= */ start.isEmpty());
        return new Range(module, mapping.sizeBytes(), start.orElse(mapping.fileOffset()));
    }

    private long addressOf(Range range) {
        Long known = rangeAddresses.get(range);
        if (known != null) return known;
        long address = (rangeAddresses.size() + 1L) << ImportedFrame.Mapping.RANGE_BITS;
        rangeAddresses.put(range, address);
        heapBytes += 2L * HEAP_BYTES_PER_ENTRY
                + Objects.toString(range.module.path()).length();
        process.map(0, address, range.sizeBytes, range.module, range.moduleOffset);
        return address;
    }

    private void replay(CodeChanges changes) {
        for (int at = 0; at < code.size(); at++)
            changes.load(0, MadeUpAddresses.addressAt(at), MadeUpAddresses.ENTRY_BYTES, code.get(at));
        rangeAddresses.forEach(
                (range, address) -> changes.map(0, address, range.sizeBytes, range.module, range.moduleOffset));
    }

    long heapBytes() {
        return heapBytes;
    }

    @Override
    public void close() {
        process.close();
    }
}
