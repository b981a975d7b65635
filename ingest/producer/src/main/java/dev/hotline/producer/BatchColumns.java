package dev.hotline.producer;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import dev.hotline.model.Amount;
import dev.hotline.model.Limits;
import dev.hotline.protocol.column.ColumnWriter;
import dev.hotline.protocol.column.LongNumbers;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.Label;
import dev.hotline.protocol.wire.SampleBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Samples of one event in the columns of a batch, with the parts of the header that go with them. */
record BatchColumns(Amount amount, long lastNanos, BatchHeader header, ByteString columns) {
    /** What a batch's epoch and event may take of a record. */
    private static final int HEADER_RESERVE_BYTES = 100_000;

    static final BatchColumns EMPTY =
            new BatchColumns(Amount.ZERO, 0, BatchHeader.getDefaultInstance(), ByteString.EMPTY);

    /** Splits the samples over as many batches as it takes to fit Kafka's limit. */
    static List<BatchColumns> encode(List<Sample> samples) {
        ColumnWriter batch = new ColumnWriter(32 * samples.size());
        BatchHeader.Builder header = BatchHeader.newBuilder();
        Sample[] all = samples.toArray(new Sample[0]);
        addSampleColumns(all, addStacks(all, batch), batch, header);
        long sampleCount = 0;
        long weight = 0;
        long lastNanos = Long.MIN_VALUE;
        for (Sample sample : all) {
            sampleCount += sample.count;
            weight += sample.weight;
            lastNanos = Math.max(lastNanos, sample.timeNanos);
            if (sample.spanNanos > header.getSpanNanos()) header.setSpanNanos(sample.spanNanos);
        }
        if (sampleCount > all.length)
            addColumn(SampleBatch.SAMPLE_COUNTS_FIELD_NUMBER, all, sample -> sample.count, batch);
        BatchColumns whole =
                new BatchColumns(new Amount(sampleCount, weight), lastNanos, header.build(), batch.toByteString());
        if (whole.header.getSerializedSize() + whole.columns.size() <= Limits.MAX_RECORD_BYTES - HEADER_RESERVE_BYTES) {
            return List.of(whole);
        }
        List<BatchColumns> halves = new ArrayList<>(encode(samples.subList(0, samples.size() / 2)));
        halves.addAll(encode(samples.subList(samples.size() / 2, samples.size())));
        return halves;
    }

    /**
     * In sorted order, each stack adds only the frames after those it shares with the one before: a tree in pre-order.
     * Returns each sample's node.
     */
    private static int[] addStacks(Sample[] samples, ColumnWriter batch) {
        long[][] stacks = new long[samples.length][];
        int frameCount = 0;
        for (int sample = 0; sample < stacks.length; sample++) {
            stacks[sample] = samples[sample].outermostFirst;
            frameCount += stacks[sample].length;
        }
        long[] nodeAddresses = new long[Math.min(frameCount, 8 * stacks.length)];
        int[] climbs = new int[nodeAddresses.length];
        int nodeCount = 0;
        int[] sampleNodes = new int[stacks.length];
        long[] previous = {};
        for (int sample : StackOrder.of(stacks)) {
            long[] stack = stacks[sample];
            int shared = 0;
            while (shared < previous.length && previous[shared] == stack[shared]) shared++;
            if (nodeCount + stack.length > climbs.length) {
                nodeAddresses = Arrays.copyOf(nodeAddresses, 2 * nodeCount + stack.length);
                climbs = Arrays.copyOf(climbs, nodeAddresses.length);
            }
            if (shared < stack.length) climbs[nodeCount] = previous.length - shared;
            for (int depth = shared; depth < stack.length; depth++) nodeAddresses[nodeCount++] = stack[depth];
            sampleNodes[sample] = nodeCount - 1;
            previous = stack;
        }
        int[] addressIndexes = addAddresses(nodeAddresses, nodeCount, batch);
        batch.column(SampleBatch.NODE_CLIMBS_FIELD_NUMBER, climbs, nodeCount);
        batch.column(SampleBatch.NODE_ADDRESSES_FIELD_NUMBER, addressIndexes, nodeCount);
        return sampleNodes;
    }

    /** Returns each node's index into them. */
    private static int[] addAddresses(long[] nodeAddresses, int nodeCount, ColumnWriter batch) {
        LongNumbers distinct = new LongNumbers(nodeCount / 4);
        int[] indexes = new int[nodeCount];
        // Flipping the sign bit makes the signed sort below an unsigned one.
        for (int node = 0; node < nodeCount; node++)
            indexes[node] = distinct.numberOf(nodeAddresses[node] ^ Long.MIN_VALUE);
        long[] ascending = distinct.sorted();
        int[] ranks = new int[ascending.length];
        int start = batch.open(SampleBatch.ADDRESS_DELTAS_FIELD_NUMBER);
        for (int rank = 0; rank < ascending.length; rank++) {
            batch.add(ascending[rank] - (rank == 0 ? Long.MIN_VALUE : ascending[rank - 1]));
            ranks[distinct.numberOf(ascending[rank])] = rank;
        }
        batch.close(start);
        for (int node = 0; node < nodeCount; node++) indexes[node] = ranks[indexes[node]];
        return indexes;
    }

    private static void addSampleColumns(
            Sample[] samples, int[] nodes, ColumnWriter batch, BatchHeader.Builder header) {
        long period = samples[0].weight;
        header.setPeriod(period);
        boolean weighted = false;
        boolean threaded = false;
        boolean labelled = false;
        boolean flagged = false;
        long previousNanos = 0;
        int start = batch.open(SampleBatch.SAMPLE_TIME_DELTAS_NANOS_FIELD_NUMBER);
        for (Sample sample : samples) {
            batch.add(CodedOutputStream.encodeZigZag64(sample.timeNanos - previousNanos));
            previousNanos = sample.timeNanos;
            weighted |= sample.weight != period;
            threaded |= sample.thread != 0;
            labelled |= !sample.labels.isEmpty();
            flagged |= sample.flags != 0;
        }
        batch.close(start);
        batch.column(SampleBatch.SAMPLE_NODES_FIELD_NUMBER, nodes, nodes.length);
        if (threaded)
            addColumn(
                    SampleBatch.SAMPLE_THREADS_FIELD_NUMBER,
                    samples,
                    sample -> Integer.toUnsignedLong(sample.thread),
                    batch);
        if (weighted) addColumn(SampleBatch.SAMPLE_WEIGHTS_FIELD_NUMBER, samples, sample -> sample.weight, batch);
        if (labelled) {
            Map<List<Label>, Integer> labelSets = new HashMap<>(Map.of(List.of(), 0));
            Function<List<Label>, Integer> addSet = labels -> header.addLabelSets(
                            BatchHeader.LabelSet.newBuilder().addAllLabels(labels))
                    .getLabelSetsCount();
            addColumn(
                    SampleBatch.SAMPLE_LABEL_SETS_FIELD_NUMBER,
                    samples,
                    sample -> labelSets.computeIfAbsent(sample.labels, addSet),
                    batch);
        }
        if (flagged) addColumn(SampleBatch.SAMPLE_FLAGS_FIELD_NUMBER, samples, sample -> sample.flags, batch);
    }

    private static void addColumn(int field, Sample[] samples, ToLongFunction<Sample> value, ColumnWriter batch) {
        int start = batch.open(field);
        for (Sample sample : samples) batch.add(value.applyAsLong(sample));
        batch.close(start);
    }
}
