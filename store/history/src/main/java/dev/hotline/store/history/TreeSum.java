package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.SiteTree;
import dev.hotline.store.history.db.TreeBytes;
import dev.hotline.store.profile.blend.Factor;
import java.util.Arrays;
import java.util.BitSet;
import java.util.SplittableRandom;

/**
 * Adds up stored trees, in bounded memory. Real stacks hardly repeat, so a large sum is thinned: neighbouring rare stacks
 * give their samples to one of them, drawn by its share. Totals stay exact, and a subtree is wrong only at its two edges.
 */
final class TreeSum {
    private final int maxNodes;

    /** Seeded, so that one query has one answer. */
    private final SplittableRandom random = new SplittableRandom(0);

    private SiteTree tree = new SiteTree();
    private Amount estimated = Amount.ZERO;

    TreeSum(int maxNodes) {
        this.maxNodes = maxNodes;
    }

    /** With the numbers that {@link TreeBytes#numberSites} gave. */
    void add(byte[] stored, int[] siteNumbers, Factor factor) {
        grownBy(TreeBytes.addTo(tree, stored, siteNumbers, factor));
    }

    void add(TreeSum other) {
        int[] nodes = new int[other.tree.nodeCount()];
        for (int node = 0; node < nodes.length; node++) {
            int parent = other.tree.parent(node);
            nodes[node] = tree.child(parent == MergedStacks.NO_PARENT ? parent : nodes[parent], other.tree.frame(node));
            tree.add(nodes[node], other.tree.samples(node), other.tree.weight(node));
        }
        grownBy(other.estimated);
    }

    private void grownBy(Amount moreEstimated) {
        estimated = estimated.plus(moreEstimated);
        if (tree.nodeCount() > maxNodes) thinTo(maxNodes / 2);
    }

    void thinTo(int nodeCount) {
        if (tree.nodeCount() <= nodeCount) return;
        int[] leaves = Arrays.stream(tree.preOrder())
                .filter(node -> tree.samples(node) != 0)
                .toArray();
        double allAmount = Arrays.stream(leaves).mapToDouble(this::amountOf).sum();
        Amount all = tree.sum();
        double leastAmount =
                Arrays.stream(leaves).mapToDouble(this::amountOf).min().orElse(1);
        double step = Math.max(2 * leastAmount, allAmount / Math.max(1, leaves.length) / 8);
        Thinned thinned = new Thinned(leaves, step);
        while (thinned.kept.cardinality() > nodeCount && step < allAmount) {
            step *= 1.5;
            thinned = new Thinned(leaves, step);
        }
        Amount inDoubt = estimated.saturatingPlus(new Amount(thinned.movedCount, thinned.movedWeight));
        estimated = new Amount(Math.min(all.samples(), inDoubt.samples()), Math.min(all.weight(), inDoubt.weight()));
        tree = thinned.toTree();
    }

    private double amountOf(int node) {
        // Samples that came with no period have only their counts.
        return (double) (tree.weight(node) == 0 ? tree.samples(node) : tree.weight(node));
    }

    /** The stacks of at least a step as they are, and one for each run of the others that adds up to a step. */
    private final class Thinned {
        final BitSet kept = new BitSet();
        final long[] samples = new long[tree.nodeCount()];
        final long[] weights = new long[tree.nodeCount()];
        long movedCount;
        long movedWeight;

        Thinned(int[] leaves, double step) {
            double runAmount = 0;
            int runStart = 0;
            int drawn = 0;
            for (int at = 0; at < leaves.length; at++) {
                double amount = amountOf(leaves[at]);
                if (amount >= step) {
                    give(leaves[at], leaves[at]);
                } else {
                    runAmount += amount;
                    if (random.nextDouble() * runAmount < amount) drawn = leaves[at];
                }
                if (runAmount < step && at < leaves.length - 1) continue;
                for (; runStart <= at; runStart++) {
                    if (amountOf(leaves[runStart]) < step) give(leaves[runStart], drawn);
                }
                runAmount = 0;
            }
        }

        private void give(int leaf, int receiver) {
            samples[receiver] += tree.samples(leaf);
            weights[receiver] += tree.weight(leaf);
            if (leaf != receiver) {
                movedCount += tree.samples(leaf);
                movedWeight += tree.weight(leaf);
            }
            for (int node = receiver; node != MergedStacks.NO_PARENT && !kept.get(node); node = tree.parent(node))
                kept.set(node);
        }

        SiteTree toTree() {
            SiteTree smaller = new SiteTree();
            int[] nodes = new int[tree.nodeCount()];
            kept.stream().forEach(node -> {
                int parent = tree.parent(node);
                nodes[node] =
                        smaller.child(parent == MergedStacks.NO_PARENT ? parent : nodes[parent], tree.frame(node));
                smaller.add(nodes[node], samples[node], weights[node]);
            });
            return smaller;
        }
    }

    SiteTree tree() {
        return tree;
    }

    Amount estimated() {
        return estimated;
    }
}
