package dev.hotline.resolver.count;

import dev.hotline.model.Charging;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.resolver.count.SiteCounter.Extra;
import dev.hotline.resolver.frame.Frame;
import dev.hotline.resolver.frame.Sites;
import java.util.Arrays;
import org.agrona.collections.IntArrayList;

/**
 * Counts self, charged and total. Most samples are counted together, in passes over the batch's tree, so that a frame
 * which many share is visited once. The other samples have their stacks walked.
 */
final class LineCounter {
    private static final int INHERITED_FLAGS = Frame.NO_CODE | Frame.CHANGING;
    private static final int CHARGEABLE = Frame.PROGRAM | Frame.NATIVE;
    private static final long ONE_NODE = 1L << Integer.SIZE;

    private final Batch batch;
    private final BatchFrames frames;
    private final IntArrayList stack = new IntArrayList();
    /** For each of the batch's frames, its innermost {@link Frame}. */
    private int[] innermost = {};
    /** For each of the batch's frames, the one of its inline chain that may be charged, or else the outermost. */
    private int[] chargeable = {};
    /** The flags of all the batch's frames together. */
    private int allFlags;
    /** For each node, the {@link #INHERITED_FLAGS} at or above it. Most batches have none, and then it is not filled. */
    private int[] inherited = {};
    /** For each node, the nodes beneath it in the high half and the samples at or beneath it in the low. */
    private long[] subtrees = {};

    private long[] subtreeExcess = {};
    /** For each site, the last node whose samples its total already includes. Nodes are numbered on across batches. */
    private int[] coveredThrough = {};

    private int nodesSoFar;

    LineCounter(Batch batch, BatchFrames frames) {
        this.batch = batch;
        this.frames = frames;
    }

    /** Call once for each batch, after its frames are resolved. */
    void prepare(Sites sites) {
        findChargeable(sites);
        int nodeCount = batch.nodeCount();
        if (inherited.length <= nodeCount) {
            inherited = new int[2 * nodeCount + 1];
            subtrees = new long[inherited.length];
            subtreeExcess = new long[inherited.length];
        }
        if ((allFlags & INHERITED_FLAGS) == 0) return;
        int[] parents = batch.nodeParents();
        int[] nodeFrames = batch.nodeFrames();
        for (int node = 1; node <= nodeCount; node++)
            inherited[node] = inherited[parents[node]] | (chargeable[nodeFrames[node]] & INHERITED_FLAGS);
    }

    private boolean inherits(int node, int flag) {
        return (allFlags & flag) != 0 && (inherited[node] & flag) != 0;
    }

    /** The rule of {@link Charging#depthIn}. It nearly always stops within a few frames of the innermost. */
    private int chargedAt(int leaf, int self) {
        int[] parents = batch.nodeParents();
        int[] nodeFrames = batch.nodeFrames();
        int outsideSystem = Frame.SYSTEM;
        for (int node = leaf; node != Batch.ROOT; node = parents[node]) {
            int frame = chargeable[nodeFrames[node]];
            if ((frame & Frame.PROGRAM) != 0) return frame;
            if ((outsideSystem & Frame.SYSTEM) != 0) outsideSystem = frame;
            if (((outsideSystem & Frame.SYSTEM) | (allFlags & Frame.PROGRAM)) == 0) break;
        }
        return chargedOf(self, outsideSystem);
    }

    /** The same rule, one frame at a time from the outermost: the frame that decides so far. */
    private static int decidingOf(int frame, int ofCallers) {
        return (frame & Frame.PROGRAM) != 0 || ((frame & Frame.SYSTEM) | (ofCallers & Frame.PROGRAM)) == 0
                ? frame
                : ofCallers;
    }

    private static int chargedOf(int self, int deciding) {
        return (deciding & CHARGEABLE) != 0 ? deciding : self;
    }

    private void findChargeable(Sites sites) {
        int count = batch.frameCount();
        if (chargeable.length < count) {
            chargeable = new int[2 * count];
            innermost = new int[2 * count];
        }
        int[] physical = frames.physical();
        // Apart from the loop below, so that the cache misses overlap.
        for (int index = 0; index < count; index++) innermost[index] = sites.innermostOf(physical[index]);
        allFlags = 0;
        for (int index = 0; index < count; index++) {
            int frame = innermost[index];
            for (int call = Frame.chainIndex(physical[index]);
                    (frame & (CHARGEABLE | Frame.INLINED)) == Frame.INLINED; ) frame = sites.chainFrame(++call);
            chargeable[index] = frame;
            allFlags |= frame;
        }
    }

    /** Whether the sample has a frame that must be resolved at the sample's own time. */
    private boolean isChanging(int sample) {
        return inherits(batch.node(sample), Frame.CHANGING);
    }

    void count(int[] samples, int start, int end, Sites sites, SiteCounter counter) {
        long walkedFrames = batch.stackFrameCount() * (end - start) / batch.sampleCount();
        boolean allAlone = batch.hasCounts() || walkedFrames < batch.nodeCount() / 2;
        if (!allAlone && countTogether(samples, start, end, sites, counter) == end - start) return;
        for (int i = start; i < end; i++) {
            if (allAlone || isChanging(samples[i])) countAlone(samples[i], sites, counter);
        }
    }

    /** Returns how many samples it counted: all that are not changing. */
    private int countTogether(int[] samples, int start, int end, Sites sites, SiteCounter counter) {
        long period = counter.reserve(sites.count(), batch.header().getPeriod());
        boolean uneven = batch.hasWeights() || period != batch.header().getPeriod();
        Arrays.fill(subtrees, 0, batch.nodeCount() + 1, 0);
        if (uneven) Arrays.fill(subtreeExcess, 0, batch.nodeCount() + 1, 0);
        int[] parents = batch.nodeParents();
        int[] nodeFrames = batch.nodeFrames();
        int counted = 0;
        for (int i = start; i < end; i++) {
            int sample = samples[i];
            int node = batch.node(sample);
            if (inherits(node, Frame.CHANGING)) continue;
            int self = innermost[nodeFrames[node]];
            int charged = chargedAt(node, self);
            long excess = uneven ? batch.weight(sample) - period : 0;
            countLeaf(sample, self, charged, inherits(parents[node], Frame.NO_CODE), excess, counter);
            subtrees[node]++;
            if (uneven) subtreeExcess[node] += excess;
            counted++;
        }
        sumSubtrees(uneven);
        countTotals(sites, counter, uneven);
        return counted;
    }

    private void countLeaf(
            int sample, int self, int charged, boolean hasCallerInNoCode, long excess, SiteCounter counter) {
        counter.addSample(Frame.siteId(self), Frame.siteId(charged));
        if (hasCallerInNoCode || batch.isCut(sample))
            counter.addDoubt(
                    Extra.BROKEN, Extra.BROKEN_WEIGHT, Frame.siteId(self), batch.count(sample), batch.weight(sample));
        if (batch.isUnconfirmed(sample))
            counter.addDoubt(
                    Extra.UNCONFIRMED,
                    Extra.UNCONFIRMED_WEIGHT,
                    Frame.siteId(self),
                    batch.count(sample),
                    batch.weight(sample));
        if (excess == 0) return;
        counter.add(Extra.SELF_WEIGHT, Frame.siteId(self), excess);
        counter.add(Extra.CHARGED_WEIGHT, Frame.siteId(charged), excess);
    }

    private void sumSubtrees(boolean uneven) {
        int[] parents = batch.nodeParents();
        for (int node = batch.nodeCount(); node > Batch.ROOT; node--)
            subtrees[parents[node]] += subtrees[node] + ONE_NODE;
        if (!uneven) return;
        for (int node = batch.nodeCount(); node > Batch.ROOT; node--)
            subtreeExcess[parents[node]] += subtreeExcess[node];
    }

    /**
     * A site's total takes a node's samples unless an ancestor had the same site. In pre-order a subtree is a run of
     * nodes, so that is one comparison.
     */
    private void countTotals(Sites sites, SiteCounter counter, boolean uneven) {
        int base = numberNodes(batch.nodeCount(), sites);
        int[] nodeFrames = batch.nodeFrames();
        int[] physical = frames.physical();
        for (int node = 1, nodeCount = batch.nodeCount(); node <= nodeCount; node++) {
            int lastBeneath = base + node + (int) (subtrees[node] >>> Integer.SIZE);
            int frame = innermost[nodeFrames[node]];
            for (int depth = 1; ; depth++) {
                int siteId = Frame.siteId(frame);
                int covered = coveredThrough[siteId];
                // Masks in place of a branch, since recursion is as common as not.
                int ifOutermost = (covered - (base + node)) >> 31;
                counter.addTotal(siteId, (int) subtrees[node] & ifOutermost);
                if (uneven) counter.add(Extra.TOTAL_WEIGHT, siteId, subtreeExcess[node] & ifOutermost);
                coveredThrough[siteId] = covered ^ ((covered ^ lastBeneath) & ifOutermost);
                if ((frame & Frame.INLINED) == 0) break;
                frame = sites.chainFrame(Frame.chainIndex(physical[nodeFrames[node]]) + depth);
            }
        }
    }

    /** Returns a number that no site is covered beyond, and takes the next {@code nodeCount} numbers. */
    private int numberNodes(int nodeCount, Sites sites) {
        if (coveredThrough.length < sites.count() || nodesSoFar > Integer.MAX_VALUE - nodeCount) {
            coveredThrough = new int[Math.max(coveredThrough.length, 2 * sites.count())];
            nodesSoFar = 0;
        }
        nodesSoFar += nodeCount;
        return nodesSoFar - nodeCount;
    }

    private void countAlone(int sample, Sites sites, SiteCounter counter) {
        frames.stackOf(sample, stack);
        long excess = batch.weight(sample)
                - counter.reserve(sites.count(), batch.header().getPeriod());
        int visit = numberNodes(1, sites) + 1;
        int deciding = 0;
        long moreSamples = batch.count(sample) - 1;
        boolean hasCallerInNoCode = false;
        for (int depth = stack.size() - 1; depth >= 0; depth--) {
            int frame = stack.getInt(depth);
            int siteId = Frame.siteId(frame);
            deciding = decidingOf(frame, deciding);
            hasCallerInNoCode |= depth > 0 && (frame & Frame.NO_CODE) != 0;
            if (coveredThrough[siteId] == visit) continue;
            coveredThrough[siteId] = visit;
            counter.addTotal(siteId, 1);
            counter.add(Extra.TOTAL_WEIGHT, siteId, excess);
            counter.add(Extra.TOTAL, siteId, moreSamples);
        }
        int charged = chargedOf(stack.getInt(0), deciding);
        counter.add(Extra.SELF, Frame.siteId(stack.getInt(0)), moreSamples);
        counter.add(Extra.CHARGED, Frame.siteId(charged), moreSamples);
        countLeaf(sample, stack.getInt(0), charged, hasCallerInNoCode, excess, counter);
    }
}
