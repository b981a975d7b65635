package dev.hotline.protocol.batch;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import dev.hotline.model.Limits;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.column.Column;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.SampleBatch;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.stream.IntStream;

/** The stacks of a batch of format 2, whose frames are offsets in the epoch's entries. {@link PlacedStacks} writes them. */
final class EntryColumns extends StackColumns {
    private static final VarHandle U16 = MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.LITTLE_ENDIAN);
    static final long NANOS_PER_MICRO = 1000;

    /** They never descend. */
    final Column frameEntries = new Column(false);

    private final Column keptCounts = new Column(false);
    private int highestFrame;

    /** For each node, the one before it. */
    private int[] previousNodes = {};

    // The runs of new nodes on the latest stack, outermost first: the depth above each, and the node before its first.
    private final int[] runDepths = new int[Limits.MAX_STACK_DEPTH + 1];
    private final int[] runBases = new int[Limits.MAX_STACK_DEPTH + 1];

    @Override
    void clear() {
        frames.size = frameEntries.size = times.size = keptCounts.size = sampleNodes.size = nodeCount = 0;
    }

    @Override
    boolean read(int tag, CodedInputStream in, byte[] record) throws IOException, BadRecordException {
        if (tag == (SampleBatch.NEW_FRAMES_FIELD_NUMBER << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED)) {
            readNewFrames(in, record);
            return true;
        }
        Column column = switch (WireFormat.getTagFieldNumber(tag)) {
            case SampleBatch.FRAME_ENTRY_DELTAS_FIELD_NUMBER -> frameEntries;
            case SampleBatch.FRAME_OFFSET_DELTAS_FIELD_NUMBER -> frames;
            case SampleBatch.SAMPLE_KEPT_FRAMES_FIELD_NUMBER -> keptCounts;
            // Each count is later overwritten by its sample's node.
            case SampleBatch.SAMPLE_NEW_FRAMES_FIELD_NUMBER -> sampleNodes;
            case SampleBatch.SAMPLE_TIME_MICROS_FIELD_NUMBER -> times;
            default -> null;
        };
        return column != null && column.read(tag, in, record);
    }

    /** Each new frame is a node. They are half of a batch's numbers, so they have a fixed width, which needs no branch. */
    private void readNewFrames(CodedInputStream in, byte[] record) throws IOException, BadRecordException {
        int sizeBytes = in.readRawVarint32();
        int start = in.getTotalBytesRead();
        in.skipRawBytes(sizeBytes);
        if (sizeBytes % Character.BYTES != 0) throw new BadRecordException("its new frames end in half a number");
        int count = sizeBytes / Character.BYTES;
        if (nodeFrames.length <= count) {
            nodeFrames = new int[2 * count + 1];
            nodeParents = new int[nodeFrames.length];
            previousNodes = IntStream.range(-1, 2 * count).toArray();
        }
        int[] values = nodeFrames;
        int highest = -1;
        for (int i = 0; i < count; i++) {
            int frame = (char) U16.get(record, start + Character.BYTES * i);
            values[i + 1] = frame;
            highest = Math.max(highest, frame);
        }
        nodeCount = count;
        highestFrame = highest;
    }

    @Override
    void link(BatchHeader header) throws BadRecordException {
        if (frames.size != frameEntries.size) throw new BadRecordException("its frame columns differ in length");
        if (frames.size > Limits.MAX_BATCH_FRAMES)
            throw new BadRecordException("it has " + frames.size + " frames; the limit is " + Limits.MAX_BATCH_FRAMES);
        if (times.size != sampleNodes.size || keptCounts.size != sampleNodes.size) throw unevenSamples();
        sumFrames();
        if (nodeCount > 0 && highestFrame >= frames.size)
            throw outOfRange("a stack", "frame", highestFrame, frames.size);
        linkNodes();
        long allMicros = 0;
        for (int sample = 0; sample < times.size; sample++) {
            allMicros |= times.longs[sample];
            times.longs[sample] = header.getBaseTimeNanos() + NANOS_PER_MICRO * times.longs[sample];
        }
        if (Long.compareUnsigned(allMicros, Long.MAX_VALUE / NANOS_PER_MICRO) > 0)
            throw new BadRecordException("a sample is centuries after the batch's base time");
    }

    private void sumFrames() throws BadRecordException {
        int[] entries = frameEntries.ints;
        long[] offsets = frames.longs;
        long entry = 0;
        long offset = 0;
        for (int frame = 0; frame < frames.size; frame++) {
            long delta = Integer.toUnsignedLong(entries[frame]);
            entry += delta;
            // A mask in place of a branch, since a new entry is about as likely as the same one.
            offset = offsets[frame] + (offset & ((delta - 1) >> 63));
            entries[frame] = (int) entry;
            offsets[frame] = offset;
        }
        if (entry > Limits.MAX_EPOCH_CHANGES)
            throw new BadRecordException("it names entry " + entry + "; the limit is " + Limits.MAX_EPOCH_CHANGES);
    }

    /** A sample's new nodes are a run, each the child of the one before. So only a run's first needs its parent found. */
    private void linkNodes() throws BadRecordException {
        if (nodeCount > 0) System.arraycopy(previousNodes, 1, nodeParents, 1, nodeCount);
        // One array serves both: each kept count is read, and then overwritten by its sample's depth.
        sampleDepths = keptCounts.ints;
        int lastNode = 0;
        int depth = 0;
        int runCount = 0;
        for (int sample = 0; sample < sampleNodes.size; sample++) {
            int keptCount = keptCounts.ints[sample];
            int newCount = sampleNodes.ints[sample];
            if (Integer.compareUnsigned(keptCount, depth) > 0
                    || Integer.compareUnsigned(newCount, nodeCount - lastNode) > 0)
                throw new BadRecordException("sample " + sample + " keeps or adds more frames than there are");
            depth = keptCount + newCount;
            if (depth < 1 || depth > Limits.MAX_STACK_DEPTH) throw badDepth("sample " + sample, depth);
            while (runCount > 0 && runDepths[runCount - 1] >= keptCount) runCount--;
            int node = runCount == 0 ? Batch.ROOT : runBases[runCount - 1] + keptCount - runDepths[runCount - 1];
            if (newCount > 0) {
                nodeParents[lastNode + 1] = node;
                runDepths[runCount] = keptCount;
                runBases[runCount++] = lastNode;
                lastNode += newCount;
                node = lastNode;
            }
            sampleNodes.ints[sample] = node;
            sampleDepths[sample] = depth;
        }
        if (lastNode != nodeCount) throw new BadRecordException("it has new frames that belong to no sample");
    }
}
