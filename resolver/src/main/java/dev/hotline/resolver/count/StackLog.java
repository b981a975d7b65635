package dev.hotline.resolver.count;

import dev.hotline.model.MergedStacks;
import dev.hotline.model.SiteTree;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.resolver.frame.Frame;
import dev.hotline.resolver.frame.Sites;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * One series' stacks, end to end until the flush. Merging them as they came would wander through a tree that no cache
 * holds, for each of a hundred services in turn. A stack is logged without the outer frames that it shares with the one
 * before it, which in a batch of sorted stacks are most of them.
 *
 * <p>Past a window's budget, one stack stands for a run of samples, and takes their whole count and weight. It is chosen
 * by weight, and at random, because every nth sample could be the same thread's. Runs double whenever the budget is used
 * up again, and those in the log are then joined too, so that no stack stands for more than it must.
 */
final class StackLog {
    /**
     * Stacks are merged early past this many frames, since each may become a node. One small batch of very deep ones could
     * otherwise fill the heap. With 3 GiB of heap, it is above what a usual budget of real stacks takes.
     */
    private static final int MAX_FRAMES = Math.clamp(Runtime.getRuntime().maxMemory() / 512, 1, 6 << 20);

    private static final int FRAMES_PER_NODE = 6;
    private static final int FRAMES_PER_STACK = 6;
    /** An inlined frame takes no room in the log, but some in the flush's records. */
    private static final int INLINED_PER_FRAME = 2;

    private final SplittableRandom random = new SplittableRandom(0);
    /** Each stack's own frames and chains, innermost first. */
    private int[] frames = {};

    /** Stack {@code n} lies from bound {@code n} up to the next. */
    private int[] bounds = {0};

    /** How many outer frames each stack takes from the one before it. */
    private int[] keptCounts = {};

    private long[] samples = {};
    private long[] weights = {};
    private int stackCount;
    private int maxDepth;
    /** The last stack's node in the batch that is being added, or {@link Batch#ROOT}. */
    private int lastNode;
    /** How many inlined frames the log's chains stand for. */
    private long inlinedCount;

    private long runSamples = 1;
    private boolean downSampled;
    private @Nullable SiteTree mergedEarly;

    /** The shortest runs with which a budget of stacks covers so many samples. A batch's last run may be shorter. */
    static long runSamplesFor(long windowSamples, long budget) {
        return windowSamples <= budget ? 1 : Long.highestOneBit((windowSamples - 1) / budget) << 1;
    }

    void add(Batch batch, BatchFrames resolved, int[] group, int start, int end, long wantedRunSamples) {
        if (wantedRunSamples > runSamples) joinRuns(wantedRunSamples);
        lastNode = Batch.ROOT;
        for (int runStart = start, runEnd; runStart < end; runStart = runEnd) {
            long sampleCount = 0;
            long weight = 0;
            runEnd = runStart;
            do {
                sampleCount += batch.count(group[runEnd]);
                weight += batch.weight(group[runEnd++]);
            } while (runEnd < end && sampleCount + batch.count(group[runEnd]) <= runSamples);
            downSampled |= runEnd - runStart > 1;
            int picked = runStart;
            if (runEnd - runStart > 1 && weight > 0) {
                for (long left = random.nextLong(weight); left >= batch.weight(group[picked]); picked++)
                    left -= batch.weight(group[picked]);
            }
            append(batch, resolved, group[picked], sampleCount, weight);
        }
    }

    private void append(Batch batch, BatchFrames resolved, int sample, long sampleCount, long weight) {
        if (bounds[stackCount] + inlinedCount > MAX_FRAMES) {
            if (mergedEarly == null) mergedEarly = new SiteTree();
            mergeInto(mergedEarly, resolved.sites());
            lastNode = Batch.ROOT;
        }
        int start = bounds[stackCount];
        int depth = batch.depth(sample);
        if (frames.length < start + depth) frames = Arrays.copyOf(frames, start + start / 4 + depth);
        if (samples.length == stackCount) {
            samples = Arrays.copyOf(samples, stackCount + stackCount / 4 + 16);
            weights = Arrays.copyOf(weights, samples.length);
            keptCounts = Arrays.copyOf(keptCounts, samples.length);
            bounds = Arrays.copyOf(bounds, samples.length + 1);
        }
        int leaf = batch.node(sample);
        // In pre-order, those of a node's ancestors that are not after an earlier node are that node's ancestors too.
        int lastShared = lastNode <= leaf && !resolved.hasChanging() ? lastNode : Batch.ROOT;
        int[] parents = batch.nodeParents();
        int end = start;
        for (int node = leaf; node > lastShared; node = parents[node])
            frames[end++] = resolved.physicalFrame(node, sample);
        lastNode = leaf;
        maxDepth = Math.max(maxDepth, depth);
        inlinedCount += inlinedIn(start, end, resolved.sites());
        close(depth - (end - start), end, sampleCount, weight);
    }

    private long inlinedIn(int start, int end, Sites sites) {
        long count = 0;
        for (int at = start; at < end; at++) count += sites.inlinedCountOf(frames[at]);
        return count;
    }

    private void close(int keptCount, int end, long sampleCount, long weight) {
        keptCounts[stackCount] = keptCount;
        samples[stackCount] = sampleCount;
        weights[stackCount] = weight;
        bounds[++stackCount] = end;
    }

    /** In place, since a picked stack needs no more frames than it and those that were dropped before it had. */
    private void joinRuns(long longerRunSamples) {
        runSamples = longerRunSamples;
        int[] oldBounds = Arrays.copyOf(bounds, stackCount + 1);
        int oldCount = stackCount;
        stackCount = 0;
        // The frames of the stack that was read last, outermost first, and how many of them the last picked one has
        // too.
        int[] path = new int[maxDepth];
        int sharedCount = 0;
        for (int next = 0, read = 0; next < oldCount; ) {
            int first = next;
            int picked = next;
            long sampleCount = 0;
            long weight = 0;
            do {
                sampleCount += samples[next];
                weight += weights[next];
                if (weight == weights[next] || random.nextLong(weight) < weights[next]) picked = next;
            } while (++next < oldCount && sampleCount + samples[next] <= runSamples);
            downSampled |= next - first > 1;
            int depth = 0;
            for (; read <= picked; read++) {
                depth = keptCounts[read];
                sharedCount = Math.min(sharedCount, depth);
                for (int at = oldBounds[read + 1] - 1; at >= oldBounds[read]; at--) path[depth++] = frames[at];
            }
            int end = bounds[stackCount];
            for (int level = depth - 1; level >= sharedCount; level--) frames[end++] = path[level];
            close(sharedCount, end, sampleCount, weight);
            sharedCount = depth;
        }
        // The picks are random, so this is near enough, and counting anew would be a cache miss for each chain.
        inlinedCount = inlinedCount * bounds[stackCount] / Math.max(1, oldBounds[oldCount]);
    }

    /** What it takes in memory, in frames. */
    long footprint() {
        return bounds[stackCount]
                + (long) FRAMES_PER_STACK * stackCount
                + (mergedEarly == null ? 0 : (long) FRAMES_PER_NODE * mergedEarly.nodeCount());
    }

    /** What it will take in a flush's tree and records, in frames. */
    long flushedFootprint() {
        return footprint() + inlinedCount / INLINED_PER_FRAME;
    }

    boolean downSampled() {
        return downSampled;
    }

    /** A frame's number in the tree is twice its site's id, plus 1 if it was inlined. */
    SiteTree merge(SiteTree reused, Sites sites) {
        reused.clear();
        SiteTree tree = mergedEarly != null ? mergedEarly : reused;
        mergeInto(tree, sites);
        return tree;
    }

    private void mergeInto(SiteTree tree, Sites sites) {
        // The last stack's nodes, by the depth of its frames.
        int[] path = new int[maxDepth + 1];
        path[0] = MergedStacks.NO_PARENT;
        for (int stack = 0; stack < stackCount; stack++) {
            int depth = keptCounts[stack];
            int node = path[depth];
            for (int at = bounds[stack + 1] - 1; at >= bounds[stack]; at--) {
                int frame = frames[at];
                node = Frame.isChain(frame)
                        ? mergeChain(tree, node, sites, Frame.chainIndex(frame))
                        : tree.child(node, 2 * Frame.siteId(frame));
                path[++depth] = node;
            }
            tree.add(node, samples[stack], weights[stack]);
        }
        stackCount = 0;
        inlinedCount = 0;
    }

    private static int mergeChain(SiteTree tree, int caller, Sites sites, int innermost) {
        int outermost = sites.outermostIndex(innermost);
        int node = tree.child(caller, 2 * Frame.siteId(sites.chainFrame(outermost)));
        for (int index = outermost - 1; index >= innermost; index--)
            node = tree.child(node, 2 * Frame.siteId(sites.chainFrame(index)) + 1);
        return node;
    }

    void clear() {
        stackCount = 0;
        maxDepth = 0;
        inlinedCount = 0;
        runSamples = 1;
        downSampled = false;
        mergedEarly = null;
    }
}
