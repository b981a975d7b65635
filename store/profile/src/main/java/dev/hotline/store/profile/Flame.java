package dev.hotline.store.profile;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.MergedStacks;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The stacks as a flame graph draws them: each node comes right before its subtree, and siblings go by name. Amounts are
 * weights, as the view holds them.
 */
public final class Flame {
    private static final Comparator<Site> BY_NAME = Comparator.comparing(
                    (Site site) -> requireNonNullElse(site.position().function().name(), ""))
            .thenComparing(Row.BY_PLACE);

    private static final int HASH_BITS = 44;

    private final List<Stack.Frame> frames = new ArrayList<>();
    private final int[] parents;
    private final int[] nodeFrames;
    private final long[] self;
    private final long[] total;
    private final int leftOutCount;
    private final long wholeWidth;

    /** Past {@code maxNodes}, the narrowest are left out. Their parents keep their width. */
    public Flame(EventProfile event, Grouping grouping, int maxNodes) {
        StackProfile stacks = event.shownStacks(grouping);
        SiteTree tree = stacks.tree();

        long[] widths = new long[tree.nodeCount()];
        long width = 0;
        for (int node = widths.length - 1; node >= 0; node--) {
            widths[node] += tree.weight(node);
            if (tree.parent(node) == MergedStacks.NO_PARENT) width += widths[node];
            else widths[tree.parent(node)] += widths[node];
        }
        wholeWidth = width;
        int[] ranks = stacks.ranks(BY_NAME);
        int[] kept = widest(tree, ranks, widths, width, maxNodes);
        leftOutCount = countAbove(widths, 0) - kept.length;
        int[] places = places(tree, kept, ranks);
        parents = new int[kept.length];
        nodeFrames = new int[kept.length];
        self = new long[kept.length];
        total = new long[kept.length];
        int[] frameIndexes = new int[stacks.frames().size()];
        Arrays.fill(frameIndexes, -1);
        // In the output's order, so that it does not depend on the order in which trees were merged.
        int[] byPlace = new int[kept.length];
        for (int node : kept) byPlace[places[node + 1]] = node;
        for (int node : byPlace) {
            int frame = tree.frame(node);
            if (frameIndexes[frame] < 0) {
                frameIndexes[frame] = frames.size();
                frames.add(stacks.frames().get(frame));
            }
            int place = places[node + 1];
            parents[place] = places[tree.parent(node) + 1];
            nodeFrames[place] = frameIndexes[frame];
            self[place] = tree.weight(node);
            total[place] = widths[node];
        }
    }

    /** In order. A parent is at least as wide as its child, and is kept whenever that is. */
    private static int[] widest(SiteTree tree, int[] ranks, long[] widths, long maxWidth, int maxNodes) {
        long edge = 0;
        if (widths.length > maxNodes) {
            // The edge is mostly small, so it is sought from below.
            long high = 1;
            while (countAbove(widths, high) > maxNodes) high = high > maxWidth / 4 ? maxWidth : 4 * high;
            while (edge < high) {
                long middle = (edge + high) >>> 1;
                if (countAbove(widths, middle) > maxNodes) edge = middle + 1;
                else high = middle;
            }
        }
        BitSet kept =
                edge == 0 ? new BitSet() : someOfWidth(tree, ranks, widths, edge, maxNodes - countAbove(widths, edge));
        for (int node = 0; node < widths.length; node++) {
            if (widths[node] > edge) kept.set(node);
        }
        return kept.stream().toArray();
    }

    /** The outermost first, and then by a hash of their stacks, since the nodes' numbers depend on the order of merging. */
    private static BitSet someOfWidth(SiteTree tree, int[] ranks, long[] widths, long width, int count) {
        // Each has its depth in the upper bits. "No parent" is at 0.
        long[] keys = new long[widths.length + 1];
        LongStream.Builder candidates = LongStream.builder();
        for (int node = 0; node < widths.length; node++) {
            if (widths[node] < width) continue;
            long outer = keys[tree.parent(node) + 1];
            long hash = ((outer + ranks[tree.frame(node)] + 1) * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - HASH_BITS);
            keys[node + 1] = ((outer >>> HASH_BITS) + 1) << HASH_BITS | hash;
            if (widths[node] == width) candidates.add(keys[node + 1]);
        }
        long lastKey = candidates.build().sorted().limit(count).max().orElse(0);
        BitSet chosen = new BitSet();
        for (int node = 0, left = count; node < widths.length && left > 0; node++) {
            if (widths[node] != width || keys[node + 1] > lastKey) continue;
            chosen.set(node);
            left--;
        }
        return chosen;
    }

    private static int countAbove(long[] widths, long edge) {
        long count = 0;
        for (long width : widths) count += (edge - width) >>> (Long.SIZE - 1);
        return (int) count;
    }

    /** Each kept node's place in the output, at its number plus one, so that "no parent" has one too. */
    private static int[] places(SiteTree tree, int[] kept, int[] ranks) {
        int[] sizes = new int[tree.nodeCount() + 1];
        for (int at = kept.length - 1; at >= 0; at--) sizes[tree.parent(kept[at]) + 1] += ++sizes[kept[at] + 1];
        long[] byName = Arrays.stream(kept)
                .mapToLong(node -> (long) ranks[tree.frame(node)] << Integer.SIZE | node)
                .toArray();
        Arrays.sort(byName);
        // First counted from the parent's place, and then from the start.
        int[] places = new int[sizes.length];
        int[] takenBeneath = new int[sizes.length];
        for (long entry : byName) {
            int node = (int) entry;
            places[node + 1] = 1 + takenBeneath[tree.parent(node) + 1];
            takenBeneath[tree.parent(node) + 1] += sizes[node + 1];
        }
        places[0] = MergedStacks.NO_PARENT;
        for (int node : kept) places[node + 1] += places[tree.parent(node) + 1];
        return places;
    }

    public List<Stack.Frame> frames() {
        return frames;
    }

    public int[] parents() {
        return parents;
    }

    /** Indexes into {@link #frames}. */
    public int[] nodeFrames() {
        return nodeFrames;
    }

    public long[] self() {
        return self;
    }

    public long[] total() {
        return total;
    }

    public int leftOutCount() {
        return leftOutCount;
    }

    public long wholeWidth() {
        return wholeWidth;
    }
}
