package dev.hotline.protocol.batch;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import dev.hotline.model.Limits;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.column.Column;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.SampleBatch;
import java.io.IOException;

/** The stacks of a batch of format 1, whose frames are addresses. */
final class AddressColumns extends StackColumns {
    private final Column nodeClimbs = new Column(false);
    private final Column nodeAddresses = new Column(false);
    /** The nodes from the root down to the latest. */
    private final int[] path = new int[Limits.MAX_STACK_DEPTH + 1];

    @Override
    void clear() {
        frames.size = times.size = sampleNodes.size = 0;
        nodeClimbs.reserveFirst();
        nodeAddresses.reserveFirst();
    }

    @Override
    boolean read(int tag, CodedInputStream in, byte[] record) throws IOException, BadRecordException {
        Column column = switch (WireFormat.getTagFieldNumber(tag)) {
            case SampleBatch.ADDRESS_DELTAS_FIELD_NUMBER -> frames;
            case SampleBatch.NODE_CLIMBS_FIELD_NUMBER -> nodeClimbs;
            case SampleBatch.NODE_ADDRESSES_FIELD_NUMBER -> nodeAddresses;
            case SampleBatch.SAMPLE_TIME_DELTAS_NANOS_FIELD_NUMBER -> times;
            case SampleBatch.SAMPLE_NODES_FIELD_NUMBER -> sampleNodes;
            default -> null;
        };
        return column != null && column.read(tag, in, record);
    }

    @Override
    void link(BatchHeader header) throws BadRecordException {
        if (nodeClimbs.size != nodeAddresses.size) throw new BadRecordException("its node columns differ in length");
        if (times.size != sampleNodes.size) throw unevenSamples();
        sumAddresses();
        linkNodes();
        if (sampleDepths.length < sampleNodes.size) sampleDepths = new int[2 * sampleNodes.size];
        long timeNanos = 0;
        for (int sample = 0; sample < sampleNodes.size; sample++) {
            timeNanos += CodedInputStream.decodeZigZag64(times.longs[sample]);
            times.longs[sample] = timeNanos;
            int node = sampleNodes.ints[sample];
            if (Integer.compareUnsigned(node, nodeCount) >= 0)
                throw outOfRange("sample " + sample, "node", node, nodeCount);
            sampleNodes.ints[sample] = node + 1;
            sampleDepths[sample] = nodeClimbs.ints[node + 1];
        }
    }

    private void sumAddresses() throws BadRecordException {
        long[] values = frames.longs;
        for (int i = 1; i < frames.size; i++) {
            values[i] += values[i - 1];
            if (Long.compareUnsigned(values[i], values[i - 1]) <= 0) {
                throw new BadRecordException("address " + i + " is not above the one before it");
            }
        }
    }

    /** Leaves each node's depth in place of its climb. */
    private void linkNodes() throws BadRecordException {
        int[] climbs = nodeClimbs.ints;
        nodeCount = nodeClimbs.size - 1;
        nodeFrames = nodeAddresses.ints;
        if (nodeParents.length < climbs.length) nodeParents = new int[climbs.length];
        int depth = 0;
        for (int node = 1; node <= nodeCount; node++) {
            int climb = climbs[node];
            depth += 1 - climb;
            if (climb < 0 || depth < 1 || depth > Limits.MAX_STACK_DEPTH) throw badDepth("node " + (node - 1), depth);
            if (Integer.compareUnsigned(nodeFrames[node], frames.size) >= 0)
                throw outOfRange("node " + (node - 1), "address", nodeFrames[node], frames.size);
            nodeParents[node] = path[depth - 1];
            path[depth] = node;
            climbs[node] = depth;
        }
    }
}
