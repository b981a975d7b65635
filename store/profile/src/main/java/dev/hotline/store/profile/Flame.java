package dev.hotline.store.profile;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.MergedStacks;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The stacks as a flame graph draws them: each node comes right before its subtree, and siblings go by name. Amounts are
 * weights, as the view holds them.
 */
public final class Flame {
    private static final Comparator<Site> BY_NAME = Comparator.comparing(
                    (Site site) -> requireNonNullElse(site.position().function().name(), ""))
            .thenComparing(Row.BY_PLACE);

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
        int[] kept = widest(widths, width, maxNodes);
        leftOutCount = countAbove(widths, 0) - kept.length;
        int[] places = places(tree, kept, stacks.ranks(BY_NAME));
        parents = new int[kept.length];
        nodeFrames = new int[kept.length];
        self = new long[kept.length];
        total = new long[kept.length];
        int[] frameIndexes = new int[stacks.frames().size()];
        Arrays.fill(frameIndexes, -1);
        for (int node : kept) {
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

    /** In order. A parent is as wide as its child and comes before it, so it is kept whenever that is. */
    private static int[] widest(long[] widths, long maxWidth, int maxNodes) {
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
        int roomAtEdge = edge == 0 ? 0 : maxNodes - countAbove(widths, edge);
        IntStream.Builder kept = IntStream.builder();
        for (int node = 0; node < widths.length; node++) {
            if (widths[node] > edge || (widths[node] == edge && roomAtEdge-- > 0)) kept.add(node);
        }
        return kept.build().toArray();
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
