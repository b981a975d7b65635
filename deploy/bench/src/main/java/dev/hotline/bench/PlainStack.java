package dev.hotline.bench;

import dev.hotline.protocol.wire.SampleBatch;
import java.util.ArrayList;
import java.util.List;

/** A sample's addresses, innermost first. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record PlainStack(long timeNanos, long weight, long[] addresses) {
    static List<PlainStack> allOf(SampleBatch batch) {
        long[] addresses = new long[batch.getAddressDeltasCount()];
        for (int i = 0; i < addresses.length; i++)
            addresses[i] = (i == 0 ? 0 : addresses[i - 1]) + batch.getAddressDeltas(i);
        int[] parents = new int[batch.getNodeClimbsCount()];
        int[] depths = new int[parents.length];
        for (int node = 0; node < parents.length; node++) {
            int parent = node - 1;
            for (int climb = 0; climb < batch.getNodeClimbs(node); climb++) parent = parents[parent];
            parents[node] = parent;
            depths[node] = parent < 0 ? 1 : depths[parent] + 1;
        }
        List<PlainStack> stacks = new ArrayList<>();
        long timeNanos = 0;
        for (int sample = 0; sample < batch.getSampleNodesCount(); sample++) {
            timeNanos += batch.getSampleTimeDeltasNanos(sample);
            int node = batch.getSampleNodes(sample);
            long[] stack = new long[depths[node]];
            for (int depth = 0; node >= 0; node = parents[node])
                stack[depth++] = addresses[batch.getNodeAddresses(node)];
            long weight = batch.getSampleWeightsCount() > 0
                    ? batch.getSampleWeights(sample)
                    : batch.getHeader().getPeriod();
            stacks.add(new PlainStack(timeNanos, weight, stack));
        }
        return stacks;
    }
}
