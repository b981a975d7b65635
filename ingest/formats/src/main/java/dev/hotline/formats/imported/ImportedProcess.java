package dev.hotline.formats.imported;

import static dev.hotline.formats.imported.MadeUpAddresses.NOWHERE;

import dev.hotline.model.Limits;
import dev.hotline.model.Usage;
import dev.hotline.producer.CodeChanges;
import dev.hotline.producer.Event;
import dev.hotline.producer.Sample;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.TableBuilder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One process's part of a profile. Named frames get made-up addresses, and each mapping a range of its own above those. */
public final class ImportedProcess {

    private static final int RANGE_BITS = 44;
    static final int HEAP_BYTES_PER_FRAME = 400;
    private static final int HEAP_BYTES_PER_ENTRY = 80;
    private static final long MAX_VALUE = (1L << Limits.MAX_WEIGHT_BITS) - 1;
    private static final int MAX_VALUE_BITS = 56;
    private static final Map<String, String> OUR_NAMES =
            Map.of("threadname", Usage.THREAD_NAME, "traceid", Labels.TRACE_ID, "spanid", Labels.SPAN_ID);

    /**
     * Equal samples, with the weight of them all. The innermost frame comes first.
     *
     * @param spanNanos how long before their time they may have been taken
     * @param thread 0 if it is unknown
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Entry(
            Event event,
            long unixNanos,
            long spanNanos,
            long count,
            long weight,
            long[] addresses,
            int thread,
            Map<String, String> labels) {
        public Sample toSample() {
            Sample sample = Sample.of(event, unixNanos, weight, addresses)
                    .counted(count)
                    .spanning(spanNanos)
                    .onThread(thread);
            return labels.isEmpty() ? sample : sample.labelled(labels);
        }
    }

    public final @Nullable String service;
    public final @Nullable String version;
    public final Map<String, String> labels;

    private final ImportedProfile profile;
    private final MadeUpAddresses<ImportedFrame.Named> namedAddresses = new MadeUpAddresses<>();
    private final List<Code> code = new ArrayList<>();
    /** For each entry of {@link #code}. */
    private final List<Position> positions = new ArrayList<>();

    private final Map<ImportedFrame.Mapping, Long> mappingAddresses = new LinkedHashMap<>();
    private final Map<Map<String, String>, Map<String, String>> labelSets = new HashMap<>();
    private final List<Entry> entries = new ArrayList<>();

    ImportedProcess(
            ImportedProfile profile, @Nullable String service, @Nullable String version, Map<String, String> labels) {
        this.profile = profile;
        this.service = service == null || service.isEmpty() ? null : Labels.clip(service);
        this.version = version == null ? null : Labels.clip(version);
        this.labels = clipped(labels);
    }

    private Map<String, String> clipped(Map<String, String> given) {
        Map<String, String> all = new LinkedHashMap<>();
        given.forEach((name, value) -> all.put(Labels.clip(name), Labels.clip(value)));
        all.forEach((name, value) -> profile.countCode(64L + name.length() + value.length()));
        // The two maps of a set of labels, and its place among the others.
        profile.countHeap(HEAP_BYTES_PER_FRAME);
        return all;
    }

    /** Other profilers spell these three as {@code thread.name}, {@code traceID} and so on. Their spelling stays too. */
    private static Map<String, String> withOurNames(Map<String, String> labels) {
        for (String name : List.copyOf(labels.keySet())) {
            String ours = OUR_NAMES.get(name.toLowerCase(Locale.ROOT).replaceAll("[ ._-]", ""));
            if (ours != null && labels.size() < Limits.MAX_LABELS) labels.putIfAbsent(ours, labels.get(name));
        }
        return labels;
    }

    public long addressOf(ImportedFrame frame) {
        return switch (frame) {
            case ImportedFrame.Named named ->
                Objects.requireNonNullElseGet(namedAddresses.of(named), () -> load(named));
            case ImportedFrame.InModule(ImportedFrame.Mapping mapping, long address) ->
                Long.compareUnsigned(address - mapping.start(), sizeOf(mapping)) < 0
                        ? mappingAddresses.computeIfAbsent(mapping, this::map) + address - mapping.start()
                        : NOWHERE;
            case ImportedFrame.Nowhere _ -> NOWHERE;
        };
    }

    private long load(ImportedFrame.Named frame) {
        Position outermost = frame.position();
        positions.add(outermost);
        while (outermost.inlinedInto() != null) outermost = outermost.inlinedInto();
        Code added =
                new TableBuilder(outermost.function()).row(0, frame.position()).build(frame.kind(), null);
        profile.countFrame(added);
        code.add(added);
        return namedAddresses.add(frame);
    }

    /** How many inlined calls the profile itself names at the address. */
    int inlinedCountAt(long address) {
        int count = 0;
        for (Position call = positionAt(address).inlinedInto(); call != null; call = call.inlinedInto()) count++;
        return count;
    }

    /** It is unknown unless the profile itself names it. */
    public Position positionAt(long address) {
        int index = namedAddresses.indexOf(address);
        return index < 0 ? Position.UNKNOWN : positions.get(index);
    }

    private long map(ImportedFrame.Mapping mapping) {
        profile.countCode(8L * HEAP_BYTES_PER_FRAME + mapping.path().length());
        return (mappingAddresses.size() + 1L) << RANGE_BITS;
    }

    public static long sizeOf(ImportedFrame.Mapping mapping) {
        long sizeBytes = mapping.limit() - mapping.start();
        return mapping.hasElfAddresses() || sizeBytes >>> RANGE_BITS != 0 ? 1L << RANGE_BITS : sizeBytes;
    }

    /** For a stack that was put together, and may be far larger than what names it in the file. */
    public long[] keep(long[] addresses) {
        profile.countHeap(Long.BYTES * (addresses.length + 2L));
        return addresses;
    }

    /** An entry with neither count nor weight is no sample. */
    public void add(Entry entry) {
        if (entry.count < 0 || entry.weight < 0)
            throw new BadProfileException("a value is negative, as in the difference of two profiles");
        if ((entry.count | entry.weight) >>> MAX_VALUE_BITS != 0)
            throw new BadProfileException("a value comes to " + Math.max(entry.count, entry.weight) + " "
                    + entry.event.unit() + "; the limit is 2^" + MAX_VALUE_BITS);
        if (entry.labels.size() > Limits.MAX_LABELS)
            throw new BadProfileException(
                    "it has " + entry.labels.size() + " labels; the limit is " + Limits.MAX_LABELS);
        long[] addresses = entry.addresses.length == 0 ? new long[] {NOWHERE} : entry.addresses;
        Map<String, String> shared = labelSets.computeIfAbsent(entry.labels, given -> withOurNames(clipped(given)));
        // What a long-running process has summed, such as its waiting, may outweigh one sample.
        long count = entry.count;
        long weight = entry.weight;
        for (long parts = Math.ceilDiv(Math.max(count, weight), MAX_VALUE); parts > 0; parts--) {
            Entry part = new Entry(
                    entry.event,
                    entry.unixNanos,
                    entry.spanNanos,
                    Math.max(1, count / parts),
                    weight / parts,
                    addresses,
                    entry.thread,
                    shared);
            profile.countEntry(part.unixNanos, part.count, addresses.length);
            profile.countHeap(HEAP_BYTES_PER_ENTRY);
            entries.add(part);
            count -= part.count;
            weight -= part.weight;
        }
    }

    void warn(String message) {
        profile.warnings().add(message);
    }

    /** In order of time. */
    public List<Entry> entries() {
        entries.sort(Comparator.comparingLong(Entry::unixNanos));
        return entries;
    }

    /** The mappings, each with the made-up address at which it starts. */
    public Map<ImportedFrame.Mapping, Long> mappings() {
        return mappingAddresses;
    }

    public void replayNamedFrames(CodeChanges changes) {
        for (int at = 0; at < code.size(); at++)
            changes.load(0, MadeUpAddresses.addressAt(at), MadeUpAddresses.ENTRY_BYTES, code.get(at));
    }
}
