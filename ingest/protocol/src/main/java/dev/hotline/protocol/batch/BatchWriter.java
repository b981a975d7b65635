package dev.hotline.protocol.batch;

import dev.hotline.model.Amount;
import dev.hotline.model.Limits;
import dev.hotline.protocol.column.ColumnWriter;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.Label;
import dev.hotline.protocol.wire.SampleBatch;
import dev.hotline.protocol.wire.SampleFlag;
import dev.hotline.protocol.wire.SampledProcess;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Gathers one event's samples as numbers, with no object for each, and encodes them as {@link Batch} reads them. */
public final class BatchWriter {
    /** What a batch's epoch and event may take of a record. */
    private static final int HEADER_RESERVE_BYTES = 100_000;

    private static final int LABEL_OBJECT_BYTES = 96;
    private static final long NANOS_PER_MICRO = EntryColumns.NANOS_PER_MICRO;

    // Each sample is a row of these fields.
    private static final int TIME_NANOS = 0;
    private static final int NODE = 1;
    private static final int THREAD = 2;
    private static final int WEIGHT = 3;
    private static final int LABEL_SET = 4;
    private static final int FLAGS = 5;
    private static final int COUNT = 6;
    private static final int SPAN_NANOS = 7;
    private static final int PROCESS = 8;
    private static final int FIELDS = 9;

    private final AddressTree stacks;

    /** Set 0 is the empty one. */
    private final List<List<Label>> labelSets = new ArrayList<>(List.of(List.of()));

    private final Map<List<Label>, Integer> labelSetNumbers = new HashMap<>();
    private final Map<Long, Integer> labelSetsByFingerprint = new HashMap<>();
    private final List<byte[]> processes = new ArrayList<>();
    private long labelBytes;
    private long[] rows;
    private int sampleCount;

    /** It grows past these as needed. */
    public BatchWriter(int expectedSamples, int expectedNodes) {
        rows = new long[expectedSamples * FIELDS];
        stacks = new AddressTree(expectedSamples, expectedNodes);
    }

    /**
     * Adds one sample. A stack that is too deep loses its outer frames, and is marked as cut.
     *
     * @param flags a sum of {@link SampleFlag} values
     * @param stack innermost first, with at least one address, and copied
     */
    public void add(long timeNanos, long weight, int thread, int flags, long[] stack, int depth) {
        int row = sampleCount++ * FIELDS;
        if (row == rows.length) rows = Arrays.copyOf(rows, 2 * row + FIELDS);
        long[] fields = rows;
        fields[row + TIME_NANOS] = timeNanos;
        fields[row + NODE] = stacks.add(stack, Math.min(depth, Limits.MAX_STACK_DEPTH));
        fields[row + THREAD] = Integer.toUnsignedLong(thread);
        fields[row + WEIGHT] = weight;
        fields[row + FLAGS] = depth > Limits.MAX_STACK_DEPTH ? flags | SampleFlag.SAMPLE_FLAG_CUT_VALUE : flags;
        fields[row + COUNT] = 1;
    }

    /** Gives the last sample what only some profilers state: how many it stands for, over what time, and its labels. */
    public void describeLast(long count, long spanNanos, List<Label> labels) {
        int row = (sampleCount - 1) * FIELDS;
        rows[row + COUNT] = count;
        rows[row + SPAN_NANOS] = spanNanos;
        if (!labels.isEmpty()) rows[row + LABEL_SET] = labelSetNumbers.computeIfAbsent(labels, this::addLabelSet);
    }

    /** Gives the last sample labels that are asked for only if no other has had their fingerprint. They must not be none. */
    public void labelLast(long fingerprint, Supplier<List<Label>> labels) {
        Integer number = labelSetsByFingerprint.get(fingerprint);
        if (number == null) {
            number = labelSetNumbers.computeIfAbsent(labels.get(), this::addLabelSet);
            labelSetsByFingerprint.put(fingerprint, number);
        }
        rows[(sampleCount - 1) * FIELDS + LABEL_SET] = number;
    }

    /**
     * For an epoch that several processes share. One process's samples should come together, with the very same array.
     *
     * @param process an encoded {@link SampledProcess}
     */
    @SuppressWarnings("ReferenceEquality")
    public void attributeLast(byte[] process) {
        if (processes.isEmpty() || processes.get(processes.size() - 1) != process) {
            processes.add(process);
            labelBytes += process.length;
        }
        rows[(sampleCount - 1) * FIELDS + PROCESS] = processes.size();
    }

    private int addLabelSet(List<Label> labels) {
        labelSets.add(labels);
        for (Label label : labels) labelBytes += LABEL_OBJECT_BYTES + label.getSerializedSize();
        return labelSets.size() - 1;
    }

    public int sampleCount() {
        return sampleCount;
    }

    public int nodeCount() {
        return stacks.nodeCount();
    }

    /** Of the sample that was added first. */
    public long firstNanos() {
        return rows[TIME_NANOS];
    }

    public long heapBytes() {
        return (long) Long.BYTES * rows.length + stacks.heapBytes() + labelBytes;
    }

    /** Splits the samples, of which there must be some, over as many batches as it takes to fit Kafka's limit. */
    public List<BatchColumns> encode(EpochEntries entries) {
        int[] nodes = new int[sampleCount];
        long[] timesNanos = new long[sampleCount];
        for (int sample = 0; sample < sampleCount; sample++) {
            nodes[sample] = (int) rows[sample * FIELDS + NODE];
            timesNanos[sample] = rows[sample * FIELDS + TIME_NANOS];
        }
        PlacedStacks placed = new PlacedStacks(stacks, nodes, timesNanos, entries.space());
        if (placed.fitsBatch()) {
            BatchColumns whole = encodeAsOne(placed, entries);
            if (whole.header().getSerializedSize() + whole.columns().size()
                    <= Limits.MAX_RECORD_BYTES - HEADER_RESERVE_BYTES) return List.of(whole);
        }
        List<BatchColumns> halves = new ArrayList<>(part(0, sampleCount / 2).encode(entries));
        halves.addAll(part(sampleCount / 2, sampleCount).encode(entries));
        return halves;
    }

    private BatchWriter part(int firstSample, int endSample) {
        BatchWriter part = new BatchWriter(endSample - firstSample, nodeCount() / 2);
        long[] stack = new long[Limits.MAX_STACK_DEPTH];
        for (int row = firstSample * FIELDS; row < endSample * FIELDS; row += FIELDS) {
            int depth = stacks.stackOf((int) rows[row + NODE], stack);
            part.add(
                    rows[row + TIME_NANOS],
                    rows[row + WEIGHT],
                    (int) rows[row + THREAD],
                    (int) rows[row + FLAGS],
                    stack,
                    depth);
            part.describeLast(rows[row + COUNT], rows[row + SPAN_NANOS], labelSets.get((int) rows[row + LABEL_SET]));
            if (rows[row + PROCESS] > 0) part.attributeLast(processes.get((int) rows[row + PROCESS] - 1));
        }
        return part;
    }

    private BatchColumns encodeAsOne(PlacedStacks placed, EpochEntries entries) {
        ColumnWriter batch = new ColumnWriter(
                16 * sampleCount + 4 * nodeCount() + (int) Math.min(labelBytes, Limits.MAX_RECORD_BYTES));
        int[] order = placed.writeTo(batch, entries);
        long[] fields = rows;
        long count = 0;
        long weight = 0;
        long firstNanos = Long.MAX_VALUE;
        long lastNanos = Long.MIN_VALUE;
        long spanNanos = 0;
        for (int row = 0; row < sampleCount * FIELDS; row += FIELDS) {
            firstNanos = Math.min(firstNanos, fields[row + TIME_NANOS]);
            lastNanos = Math.max(lastNanos, fields[row + TIME_NANOS]);
            spanNanos = Math.max(spanNanos, fields[row + SPAN_NANOS]);
            count += fields[row + COUNT];
            weight += fields[row + WEIGHT];
        }
        // A whole microsecond of Unix time, so that no sample is rounded into an earlier millisecond or minute.
        long baseNanos = firstNanos - Math.floorMod(firstNanos + entries.wallMinusMonotonicNanos(), NANOS_PER_MICRO);
        int start = batch.open(SampleBatch.SAMPLE_TIME_MICROS_FIELD_NUMBER);
        for (int sample : order) batch.add((fields[sample * FIELDS + TIME_NANOS] - baseNanos) / NANOS_PER_MICRO);
        batch.close(start);
        long period = fields[WEIGHT];
        writeUnlessAll(0, THREAD, SampleBatch.SAMPLE_THREADS_FIELD_NUMBER, order, batch);
        writeUnlessAll(period, WEIGHT, SampleBatch.SAMPLE_WEIGHTS_FIELD_NUMBER, order, batch);
        writeUnlessAll(0, LABEL_SET, SampleBatch.SAMPLE_LABEL_SETS_FIELD_NUMBER, order, batch);
        writeUnlessAll(0, FLAGS, SampleBatch.SAMPLE_FLAGS_FIELD_NUMBER, order, batch);
        writeUnlessAll(1, COUNT, SampleBatch.SAMPLE_COUNTS_FIELD_NUMBER, order, batch);
        writeUnlessAll(0, PROCESS, SampleBatch.SAMPLE_PROCESSES_FIELD_NUMBER, order, batch);
        for (byte[] process : processes) batch.bytes(SampleBatch.PROCESSES_FIELD_NUMBER, process);
        BatchHeader.Builder header = BatchHeader.newBuilder()
                .setPeriod(period)
                .setSpanNanos(spanNanos)
                .setBaseTimeNanos(baseNanos);
        for (List<Label> labels : labelSets.subList(1, labelSets.size()))
            header.addLabelSets(BatchHeader.LabelSet.newBuilder().addAllLabels(labels));
        return new BatchColumns(new Amount(count, weight), lastNanos, header.build(), batch.toByteString());
    }

    /** A column is left out if every sample has the value that a reader assumes. */
    private void writeUnlessAll(long assumed, int field, int columnNumber, int[] order, ColumnWriter batch) {
        long[] fields = rows;
        int end = sampleCount * FIELDS;
        int firstOther = field;
        while (firstOther < end && fields[firstOther] == assumed) firstOther += FIELDS;
        if (firstOther >= end) return;
        int start = batch.open(columnNumber);
        for (int sample : order) batch.add(fields[sample * FIELDS + field]);
        batch.close(start);
    }
}
