package dev.hotline.protocol.batch;

import java.util.Arrays;

/** When a few chosen frames of a batch were first and last sampled. The arrays are reused from batch to batch. */
public final class SampledSpans {
    public interface Use {
        void visit(int frame, long timeNanos);
    }

    private boolean[] isChosen = {};
    private long[] firstNanos = {};
    private long[] lastNanos = {};

    /** For each node, the innermost at or above it that has a chosen frame, so that a sample visits only those. */
    private int[] nearestChosen = {};

    /** Chooses the frames that have this mark, and returns whether there are any. */
    public boolean choose(int[] marks, int frameCount, int mark) {
        int first = 0;
        while (first < frameCount && marks[first] != mark) first++;
        if (first == frameCount) return false;
        if (isChosen.length < frameCount) {
            isChosen = new boolean[frameCount + frameCount / 4];
            firstNanos = new long[isChosen.length];
            lastNanos = new long[isChosen.length];
        }
        for (int frame = 0; frame < frameCount; frame++) isChosen[frame] = marks[frame] == mark;
        Arrays.fill(firstNanos, 0, frameCount, Long.MAX_VALUE);
        Arrays.fill(lastNanos, 0, frameCount, Long.MIN_VALUE);
        return true;
    }

    public void measure(Batch batch) {
        StackColumns stacks = batch.stacks();
        measure(
                stacks.nodeParents,
                stacks.nodeFrames,
                stacks.nodeCount,
                stacks.sampleNodes.ints,
                stacks.times.longs,
                batch.sampleCount());
    }

    /** For a tree in which a parent comes before its children. */
    void measure(
            int[] parents, int[] nodeFrames, int nodeCount, int[] sampleNodes, long[] timesNanos, int sampleCount) {
        if (nearestChosen.length <= nodeCount) nearestChosen = new int[nodeCount + nodeCount / 4 + 1];
        for (int node = 1; node <= nodeCount; node++)
            nearestChosen[node] = isChosen[nodeFrames[node]] ? node : nearestChosen[parents[node]];
        Use widen = (frame, timeNanos) -> {
            firstNanos[frame] = Math.min(firstNanos[frame], timeNanos);
            lastNanos[frame] = Math.max(lastNanos[frame], timeNanos);
        };
        for (int sample = 0; sample < sampleCount; sample++)
            visit(parents, nodeFrames, sampleNodes[sample], timesNanos[sample], widen);
    }

    /** Visits each chosen frame of each sample's stack, in the batch that was measured. */
    public void forEachUse(Batch batch, Use use) {
        for (int sample = 0; sample < batch.sampleCount(); sample++)
            visit(batch.nodeParents(), batch.nodeFrames(), batch.node(sample), batch.timeNanos(sample), use);
    }

    private void visit(int[] parents, int[] nodeFrames, int sampleNode, long timeNanos, Use use) {
        for (int node = nearestChosen[sampleNode]; node != Batch.ROOT; node = nearestChosen[parents[node]])
            use.visit(nodeFrames[node], timeNanos);
    }

    public boolean isSampled(int frame) {
        return firstNanos[frame] <= lastNanos[frame];
    }

    public long firstNanos(int frame) {
        return firstNanos[frame];
    }

    public long lastNanos(int frame) {
        return lastNanos[frame];
    }
}
