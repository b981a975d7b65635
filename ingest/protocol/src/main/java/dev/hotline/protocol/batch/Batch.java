package dev.hotline.protocol.batch;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.ExtensionRegistryLite;
import com.google.protobuf.WireFormat;
import dev.hotline.model.EventType;
import dev.hotline.model.Limits;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.column.Column;
import dev.hotline.protocol.event.Measure;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.SampleBatch;
import dev.hotline.protocol.wire.SampleFlag;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The batch that was decoded last. Its arrays are reused and may be longer than their counts.
 *
 * <p>Nodes are in pre-order and count from 1: node {@link #ROOT} stands above the outermost frames. Once {@link #decode}
 * returns, every index is in range.
 */
public final class Batch {
    public static final int ROOT = 0;

    private static final long MAX_SPAN_NANOS = TimeUnit.HOURS.toNanos(24);

    private final Column addresses = new Column(true);
    private final Column nodeClimbs = new Column(false);
    private final Column nodeAddresses = new Column(false);
    private final Column times = new Column(true);
    private final Column sampleNodes = new Column(false);
    private final Column threads = new Column(false);
    private final Column weights = new Column(true);
    private final Column labelSets = new Column(false);
    private final Column flags = new Column(false);
    private final Column counts = new Column(true);
    private final List<Column> columns = List.of(
            addresses, nodeClimbs, nodeAddresses, times, sampleNodes, threads, weights, labelSets, flags, counts);
    private final int[] path = new int[Limits.MAX_STACK_DEPTH + 1];
    private BatchHeader header = BatchHeader.getDefaultInstance();
    private int[] nodeParents = {};
    private long firstNanos;
    private long lastNanos;
    private long frameCount;
    private long wallMinusMonotonicNanos;

    /** Reads the header alone, which is cheap. */
    public static BatchHeader headerOf(byte[] record) throws BadRecordException {
        return readFields(record, field -> null);
    }

    public void decode(byte[] record) throws BadRecordException {
        for (Column column : columns) column.size = 0;
        nodeClimbs.reserveFirst();
        nodeAddresses.reserveFirst();
        header = readFields(record, this::column);
        checkColumnLengths();
        sumAddresses();
        linkNodes();
        readSamples();
    }

    private @Nullable Column column(int field) {
        return switch (field) {
            case SampleBatch.ADDRESS_DELTAS_FIELD_NUMBER -> addresses;
            case SampleBatch.NODE_CLIMBS_FIELD_NUMBER -> nodeClimbs;
            case SampleBatch.NODE_ADDRESSES_FIELD_NUMBER -> nodeAddresses;
            case SampleBatch.SAMPLE_TIME_DELTAS_NANOS_FIELD_NUMBER -> times;
            case SampleBatch.SAMPLE_NODES_FIELD_NUMBER -> sampleNodes;
            case SampleBatch.SAMPLE_THREADS_FIELD_NUMBER -> threads;
            case SampleBatch.SAMPLE_WEIGHTS_FIELD_NUMBER -> weights;
            case SampleBatch.SAMPLE_LABEL_SETS_FIELD_NUMBER -> labelSets;
            case SampleBatch.SAMPLE_FLAGS_FIELD_NUMBER -> flags;
            case SampleBatch.SAMPLE_COUNTS_FIELD_NUMBER -> counts;
            default -> null;
        };
    }

    private interface ColumnByField {
        @Nullable
        Column get(int field);
    }

    private static BatchHeader readFields(byte[] record, ColumnByField columns) throws BadRecordException {
        BadRecordException.checkSize(record);
        BatchHeader.Builder header = BatchHeader.newBuilder();
        long format = 0;
        CodedInputStream in = CodedInputStream.newInstance(record);
        try {
            for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
                int field = WireFormat.getTagFieldNumber(tag);
                boolean delimited = WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED;
                boolean varint = WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_VARINT;
                Column column = columns.get(field);
                if (field == SampleBatch.FORMAT_FIELD_NUMBER && varint) {
                    format = in.readUInt64();
                    BadRecordException.checkFormat(format);
                } else if (field == SampleBatch.HEADER_FIELD_NUMBER && delimited) {
                    in.readMessage(header, ExtensionRegistryLite.getEmptyRegistry());
                } else if (column == null || !column.read(tag, in, record)) {
                    in.skipField(tag);
                }
            }
        } catch (IOException e) {
            throw new BadRecordException("it is not a batch of samples, at byte " + in.getTotalBytesRead(), e);
        }
        BadRecordException.checkFormat(format);
        return checked(header.build());
    }

    private static BatchHeader checked(BatchHeader header) throws BadRecordException {
        Labels.check(header.getEpoch());
        if (header.getEvent().isEmpty()) throw new BadRecordException("the event has no name");
        BadRecordException.checkLength("the event", header.getEvent(), Limits.MAX_LABEL_CHARS);
        BadRecordException.checkLength("the unit", header.getUnit(), Limits.MAX_LABEL_CHARS);
        if (header.getMeasureValue() == Measure.CPU_TIME.wireNumber()
                && !header.getUnit().equals(Measure.NANOSECONDS))
            throw new BadRecordException("it measures CPU time, and its unit is not nanoseconds");
        if (header.getLabelSetsCount() > Limits.MAX_BATCH_SAMPLES) {
            throw new BadRecordException("it has over " + Limits.MAX_BATCH_SAMPLES + " label sets");
        }
        for (BatchHeader.LabelSet labels : header.getLabelSetsList()) Labels.check(labels.getLabelsList());
        if (header.getCodeSequence() < 1
                || header.getCodeOffset() < 0
                || (header.getShedSamples() | header.getShedWeight() | header.getSpanNanos()) < 0) {
            throw new BadRecordException("its code sequence is 0, or a number in its header is 2^63 or more");
        }
        return header;
    }

    private void checkColumnLengths() throws BadRecordException {
        if (sampleCount() > Limits.MAX_BATCH_SAMPLES) {
            throw new BadRecordException(
                    "it has " + sampleCount() + " samples; the limit is " + Limits.MAX_BATCH_SAMPLES);
        }
        if (nodeClimbs.size != nodeAddresses.size) throw new BadRecordException("its node columns differ in length");
        boolean even = times.size == sampleCount();
        for (Column optional : List.of(threads, weights, labelSets, flags, counts)) {
            even &= optional.size == 0 || optional.size == sampleCount();
        }
        if (!even) throw new BadRecordException("its sample columns differ in length");
    }

    private void sumAddresses() throws BadRecordException {
        long[] values = addresses.longs;
        for (int i = 1; i < addresses.size; i++) {
            values[i] += values[i - 1];
            if (Long.compareUnsigned(values[i], values[i - 1]) <= 0) {
                throw new BadRecordException("address " + i + " is not above the one before it");
            }
        }
    }

    /** Leaves each node's depth in place of its climb. */
    private void linkNodes() throws BadRecordException {
        int[] climbs = nodeClimbs.ints;
        int[] frames = nodeAddresses.ints;
        if (nodeParents.length < climbs.length) nodeParents = new int[climbs.length];
        int depth = 0;
        for (int node = 1; node < nodeClimbs.size; node++) {
            int climb = climbs[node];
            depth += 1 - climb;
            if (climb < 0 || depth < 1 || depth > Limits.MAX_STACK_DEPTH) {
                throw new BadRecordException(
                        "node " + (node - 1) + " has depth " + depth + "; expected 1 to " + Limits.MAX_STACK_DEPTH);
            }
            if (Integer.compareUnsigned(frames[node], addresses.size) >= 0) {
                throw outOfRange("node " + (node - 1), "address", frames[node], addresses.size);
            }
            nodeParents[node] = path[depth - 1];
            path[depth] = node;
            climbs[node] = depth;
        }
    }

    private void readSamples() throws BadRecordException {
        long timeNanos = 0;
        firstNanos = Long.MAX_VALUE;
        lastNanos = Long.MIN_VALUE;
        frameCount = 0;
        for (int sample = 0; sample < sampleCount(); sample++) {
            timeNanos += CodedInputStream.decodeZigZag64(times.longs[sample]);
            times.longs[sample] = timeNanos;
            firstNanos = Math.min(firstNanos, timeNanos);
            lastNanos = Math.max(lastNanos, timeNanos);
            int node = sampleNodes.ints[sample];
            if (Integer.compareUnsigned(node, nodeCount()) >= 0) {
                throw outOfRange("sample " + sample, "node", node, nodeCount());
            }
            sampleNodes.ints[sample] = node + 1;
            frameCount += nodeClimbs.ints[node + 1];
            if (weight(sample) >>> Limits.MAX_WEIGHT_BITS != 0) {
                throw new BadRecordException("sample " + sample + " weighs 2^" + Limits.MAX_WEIGHT_BITS + " or more");
            }
            if (Integer.compareUnsigned(labelSet(sample), header.getLabelSetsCount()) > 0) {
                throw outOfRange("sample " + sample, "label set", labelSet(sample), header.getLabelSetsCount());
            }
        }
        for (int sample = 0; sample < counts.size; sample++) {
            if (count(sample) == 0 || count(sample) >>> Limits.MAX_WEIGHT_BITS != 0) {
                throw new BadRecordException(
                        "sample " + sample + " has a count of 0, or of 2^" + Limits.MAX_WEIGHT_BITS + " or more");
            }
        }
        if (sampleCount() > 0) checkTimes();
    }

    private void checkTimes() throws BadRecordException {
        if (Long.compareUnsigned(lastNanos - firstNanos, MAX_SPAN_NANOS) > 0) {
            throw new BadRecordException("its samples span more than 24 hours");
        }
        wallMinusMonotonicNanos =
                header.getEpoch().getWallNanos() - header.getEpoch().getMonotonicNanos();
        if (wallNanos(firstNanos) < 0 || wallNanos(lastNanos) < 0) {
            throw new BadRecordException("its epoch's clocks date its samples before 1970");
        }
    }

    private static BadRecordException outOfRange(String place, String what, int index, int count) {
        return new BadRecordException(
                place + " names " + what + " " + Integer.toUnsignedString(index) + ", and the batch has " + count);
    }

    public BatchHeader header() {
        return header;
    }

    public EventType event() {
        return EventType.stated(
                header.getEvent(),
                header.getUnit(),
                Measure.ofWireNumber(header.getMeasureValue()),
                header.getUncounted(),
                header.getSecondary());
    }

    public int addressCount() {
        return addresses.size;
    }

    /** Ascending, as unsigned numbers. */
    public long[] addresses() {
        return addresses.longs;
    }

    /** Without the root, so this is also the last node. */
    public int nodeCount() {
        return nodeAddresses.size - 1;
    }

    public int[] nodeParents() {
        return nodeParents;
    }

    /** Each node's index into {@link #addresses}. */
    public int[] nodeAddresses() {
        return nodeAddresses.ints;
    }

    public int sampleCount() {
        return sampleNodes.size;
    }

    /** The sum of the samples' depths. */
    public long frameCount() {
        return frameCount;
    }

    public int node(int sample) {
        return sampleNodes.ints[sample];
    }

    public int depth(int sample) {
        return nodeClimbs.ints[node(sample)];
    }

    public long timeNanos(int sample) {
        return times.longs[sample];
    }

    public long firstNanos() {
        return firstNanos;
    }

    public long lastNanos() {
        return lastNanos;
    }

    public long wallNanos(long timeNanos) {
        return timeNanos + wallMinusMonotonicNanos;
    }

    /** False where every sample weighs the header's period. */
    public boolean hasWeights() {
        return weights.size > 0;
    }

    public long weight(int sample) {
        return weights.size == 0 ? header.getPeriod() : weights.longs[sample];
    }

    /** False where each entry is one sample. */
    public boolean hasCounts() {
        return counts.size > 0;
    }

    /** How many samples the entry stands for. */
    public long count(int sample) {
        return counts.size == 0 ? 1 : counts.longs[sample];
    }

    /** 0 if it is unknown. */
    public int thread(int sample) {
        return threads.size == 0 ? 0 : threads.ints[sample];
    }

    /** Counts from 1 into the header's label sets; 0 is none. */
    public int labelSet(int sample) {
        return labelSets.size == 0 ? 0 : labelSets.ints[sample];
    }

    public boolean isCut(int sample) {
        return flags.size != 0 && (flags.ints[sample] & SampleFlag.SAMPLE_FLAG_CUT_VALUE) != 0;
    }

    public boolean isUnconfirmed(int sample) {
        return flags.size != 0 && (flags.ints[sample] & SampleFlag.SAMPLE_FLAG_UNCONFIRMED_VALUE) != 0;
    }
}
