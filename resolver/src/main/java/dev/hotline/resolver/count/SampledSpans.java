package dev.hotline.resolver.count;

import dev.hotline.protocol.batch.Batch;
import java.util.Arrays;

/** When a few chosen addresses of a batch were first and last sampled. */
final class SampledSpans {
    interface Use {
        void visit(int addressIndex, long timeNanos);
    }

    private final Batch batch;
    /** For each node, the innermost at or above it that has a chosen address, so that a sample visits only those. */
    private int[] nearestChosen = {};

    private long[] firstNanos = {};
    private long[] lastNanos = {};

    SampledSpans(Batch batch) {
        this.batch = batch;
    }

    /** Chooses the addresses that have this mark. */
    void measure(int[] marks, int mark) {
        int nodeCount = batch.nodeCount();
        int count = batch.addressCount();
        if (nearestChosen.length <= nodeCount) nearestChosen = new int[2 * nodeCount + 1];
        if (firstNanos.length < count) {
            firstNanos = new long[2 * count];
            lastNanos = new long[2 * count];
        }
        Arrays.fill(firstNanos, 0, count, Long.MAX_VALUE);
        Arrays.fill(lastNanos, 0, count, Long.MIN_VALUE);
        int[] parents = batch.nodeParents();
        int[] addresses = batch.nodeAddresses();
        for (int node = 1; node <= nodeCount; node++)
            nearestChosen[node] = marks[addresses[node]] == mark ? node : nearestChosen[parents[node]];
        forEachUse((index, timeNanos) -> {
            firstNanos[index] = Math.min(firstNanos[index], timeNanos);
            lastNanos[index] = Math.max(lastNanos[index], timeNanos);
        });
    }

    /** Visits each chosen address of each sample's stack. */
    void forEachUse(Use use) {
        int[] parents = batch.nodeParents();
        for (int sample = 0; sample < batch.sampleCount(); sample++) {
            for (int node = nearestChosen[batch.node(sample)]; node != Batch.ROOT; node = nearestChosen[parents[node]])
                use.visit(batch.nodeAddresses()[node], batch.timeNanos(sample));
        }
    }

    boolean isSampled(int addressIndex) {
        return firstNanos[addressIndex] <= lastNanos[addressIndex];
    }

    long firstNanos(int addressIndex) {
        return firstNanos[addressIndex];
    }

    long lastNanos(int addressIndex) {
        return lastNanos[addressIndex];
    }
}
