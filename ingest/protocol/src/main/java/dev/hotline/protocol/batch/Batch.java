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
import dev.hotline.protocol.wire.Label;
import dev.hotline.protocol.wire.SampleBatch;
import dev.hotline.protocol.wire.SampleFlag;
import dev.hotline.protocol.wire.SampledProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The batch that was decoded last. Its arrays are reused and may be longer than their counts.
 *
 * <p>Nodes are in pre-order and count from 1: node {@link #ROOT} stands above the outermost frames. Once {@link #decode}
 * returns, every index is in range.
 */
public final class Batch {
    public static final int ROOT = 0;
    /** For a frame that is in no code. */
    public static final int NO_ENTRY = 0;

    private static final long MAX_SPAN_NANOS = TimeUnit.HOURS.toNanos(24);

    private final AddressColumns ofAddresses = new AddressColumns();
    private final EntryColumns ofEntries = new EntryColumns();
    private final Column threads = new Column(false);
    private final Column weights = new Column(true);
    private final Column labelSets = new Column(false);
    private final Column flags = new Column(false);
    private final Column counts = new Column(true);
    private final Column processNumbers = new Column(false);
    private final List<Column> optionalColumns = List.of(threads, weights, labelSets, flags, counts, processNumbers);
    private final List<SampledProcess> processes = new ArrayList<>();
    private StackColumns stacks = ofAddresses;
    private BatchHeader header = BatchHeader.getDefaultInstance();
    private long firstNanos;
    private long lastNanos;
    private long stackFrameCount;
    private long wallMinusMonotonicNanos;

    private record Head(long format, BatchHeader header) {}

    private interface ColumnReader {
        /** Returns false, having read nothing, if the field is no column. */
        boolean read(int tag, CodedInputStream in, byte[] record) throws IOException, BadRecordException;
    }

    /** Reads the header alone, which is cheap. */
    public static BatchHeader headerOf(byte[] record) throws BadRecordException {
        return readFields(record, (tag, in, bytes) -> false).header;
    }

    public void decode(byte[] record) throws BadRecordException {
        for (Column column : optionalColumns) column.size = 0;
        ofAddresses.clear();
        ofEntries.clear();
        processes.clear();
        Head head = readFields(record, this::readColumn);
        header = head.header;
        boolean hasEntries = head.format == Limits.ENTRY_FORMAT;
        stacks = hasEntries ? ofEntries : ofAddresses;
        if ((hasEntries ? ofAddresses : ofEntries).sampleNodes.size > 0)
            throw new BadRecordException(
                    "its format is " + head.format + ", and it has samples in the other's columns");
        checkColumnLengths();
        stacks.link(header);
        readSamples();
    }

    private boolean readColumn(int tag, CodedInputStream in, byte[] record) throws IOException, BadRecordException {
        if (tag == (SampleBatch.PROCESSES_FIELD_NUMBER << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED)) {
            readProcess(in);
            return true;
        }
        Column column = switch (WireFormat.getTagFieldNumber(tag)) {
            case SampleBatch.SAMPLE_THREADS_FIELD_NUMBER -> threads;
            case SampleBatch.SAMPLE_WEIGHTS_FIELD_NUMBER -> weights;
            case SampleBatch.SAMPLE_LABEL_SETS_FIELD_NUMBER -> labelSets;
            case SampleBatch.SAMPLE_FLAGS_FIELD_NUMBER -> flags;
            case SampleBatch.SAMPLE_COUNTS_FIELD_NUMBER -> counts;
            case SampleBatch.SAMPLE_PROCESSES_FIELD_NUMBER -> processNumbers;
            default -> null;
        };
        return column != null
                ? column.read(tag, in, record)
                : ofEntries.read(tag, in, record) || ofAddresses.read(tag, in, record);
    }

    private void readProcess(CodedInputStream in) throws IOException, BadRecordException {
        if (processes.size() == Limits.MAX_BATCH_PROCESSES)
            throw new BadRecordException("it has over " + Limits.MAX_BATCH_PROCESSES + " processes");
        SampledProcess process = in.readMessage(SampledProcess.parser(), ExtensionRegistryLite.getEmptyRegistry());
        Labels.check(process.getLabelsList());
        processes.add(process);
    }

    private static Head readFields(byte[] record, ColumnReader columns) throws BadRecordException {
        BadRecordException.checkSize(record);
        BatchHeader.Builder header = BatchHeader.newBuilder();
        long format = 0;
        CodedInputStream in = CodedInputStream.newInstance(record);
        try {
            for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
                int field = WireFormat.getTagFieldNumber(tag);
                boolean delimited = WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED;
                boolean varint = WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_VARINT;
                if (field == SampleBatch.FORMAT_FIELD_NUMBER && varint) {
                    format = in.readUInt64();
                    BadRecordException.checkInputFormat(format);
                } else if (field == SampleBatch.HEADER_FIELD_NUMBER && delimited) {
                    in.readMessage(header, ExtensionRegistryLite.getEmptyRegistry());
                } else if (!columns.read(tag, in, record)) {
                    in.skipField(tag);
                }
            }
        } catch (IOException e) {
            throw new BadRecordException("it is not a batch of samples, at byte " + in.getTotalBytesRead(), e);
        }
        BadRecordException.checkInputFormat(format);
        return new Head(format, checked(header.build()));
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
        for (Column optional : optionalColumns) {
            if (optional.size != 0 && optional.size != sampleCount()) throw StackColumns.unevenSamples();
        }
    }

    private void readSamples() throws BadRecordException {
        firstNanos = Long.MAX_VALUE;
        lastNanos = Long.MIN_VALUE;
        stackFrameCount = 0;
        for (int sample = 0; sample < sampleCount(); sample++) {
            firstNanos = Math.min(firstNanos, timeNanos(sample));
            lastNanos = Math.max(lastNanos, timeNanos(sample));
            stackFrameCount += depth(sample);
            if (weight(sample) >>> Limits.MAX_WEIGHT_BITS != 0) {
                throw new BadRecordException("sample " + sample + " weighs 2^" + Limits.MAX_WEIGHT_BITS + " or more");
            }
            if (Integer.compareUnsigned(labelSet(sample), header.getLabelSetsCount()) > 0) {
                throw StackColumns.outOfRange(
                        "sample " + sample, "label set", labelSet(sample), header.getLabelSetsCount());
            }
        }
        for (int sample = 0; sample < counts.size; sample++) {
            if (count(sample) == 0 || count(sample) >>> Limits.MAX_WEIGHT_BITS != 0) {
                throw new BadRecordException(
                        "sample " + sample + " has a count of 0, or of 2^" + Limits.MAX_WEIGHT_BITS + " or more");
            }
        }
        for (int sample = 0; sample < processNumbers.size; sample++) {
            if (Integer.compareUnsigned(process(sample), processes.size()) > 0)
                throw StackColumns.outOfRange("sample " + sample, "process", process(sample), processes.size());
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

    StackColumns stacks() {
        return stacks;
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

    /** Whether its frames are offsets in entries, as in format 2, and not addresses. */
    public boolean hasEntries() {
        return stacks instanceof EntryColumns;
    }

    /** Of its distinct frames. */
    public int frameCount() {
        return stacks.frames.size;
    }

    /** Each frame's offset in its entry. If the batch has no entries, its address, and these ascend as unsigned numbers. */
    public long[] frameOffsets() {
        return stacks.frames.longs;
    }

    /** If the batch has entries, the number of each frame's, or {@link #NO_ENTRY}. They never descend. */
    public int[] frameEntries() {
        return ofEntries.frameEntries.ints;
    }

    /** Without the root, so this is also the last node. */
    public int nodeCount() {
        return stacks.nodeCount;
    }

    public int[] nodeParents() {
        return stacks.nodeParents;
    }

    /** Each node's index among the frames. */
    public int[] nodeFrames() {
        return stacks.nodeFrames;
    }

    public int sampleCount() {
        return stacks.sampleNodes.size;
    }

    /** The sum of the samples' depths. */
    public long stackFrameCount() {
        return stackFrameCount;
    }

    public int node(int sample) {
        return stacks.sampleNodes.ints[sample];
    }

    public int depth(int sample) {
        return stacks.sampleDepths[sample];
    }

    public long timeNanos(int sample) {
        return stacks.times.longs[sample];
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

    /** Of those that it names, beside its epoch's own. */
    public int processCount() {
        return processes.size();
    }

    /** Counts from 1; 0 is the epoch's own. */
    public int process(int sample) {
        return processNumbers.size == 0 ? 0 : processNumbers.ints[sample];
    }

    public List<Label> labelsOf(int process) {
        return process == 0
                ? header.getEpoch().getLabelsList()
                : processes.get(process - 1).getLabelsList();
    }

    public int snapshotSaltOf(int process) {
        return process == 0 ? 0 : processes.get(process - 1).getSnapshotSalt();
    }

    public boolean isCut(int sample) {
        return flags.size != 0 && (flags.ints[sample] & SampleFlag.SAMPLE_FLAG_CUT_VALUE) != 0;
    }

    public boolean isUnconfirmed(int sample) {
        return flags.size != 0 && (flags.ints[sample] & SampleFlag.SAMPLE_FLAG_UNCONFIRMED_VALUE) != 0;
    }
}
