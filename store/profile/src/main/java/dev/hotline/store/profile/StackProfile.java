package dev.hotline.store.profile;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import dev.hotline.store.profile.blend.Factor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Any number of trees of stacks, merged into one. */
final class StackProfile {
    private final SiteTree tree = new SiteTree();
    private final List<Stack.Frame> frames = new ArrayList<>();
    private final Map<Stack.Frame, Integer> frameIds = new HashMap<>();
    private Amount estimated = Amount.ZERO;

    void add(MergedStacks stacks) {
        estimated = estimated.plus(stacks.estimated());
        add(
                stacks.tree(),
                stacks.frameCount(),
                frame -> new Stack.Frame(stacks.siteOf(frame), stacks.isInlined(frame)),
                Factor.ONE);
    }

    void add(StackProfile other, Factor factor) {
        estimated = estimated.plus(factor.times(other.estimated));
        add(other.tree, other.frames.size(), other.frames::get, factor);
    }

    private void add(SiteTree added, int frameCount, IntFunction<Stack.Frame> frameOf, Factor factor) {
        boolean isPlain = factor.equals(Factor.ONE);
        int[] ids = new int[frameCount];
        Arrays.fill(ids, -1);
        int[] mergedNodes = new int[added.nodeCount()];
        for (int node = 0; node < mergedNodes.length; node++) {
            int frame = added.frame(node);
            if (ids[frame] < 0) ids[frame] = idOf(frameOf.apply(frame));
            int parent = added.parent(node);
            mergedNodes[node] = tree.child(parent == MergedStacks.NO_PARENT ? parent : mergedNodes[parent], ids[frame]);
            long samples = added.samples(node);
            if (isPlain) tree.add(mergedNodes[node], samples, added.weight(node));
            else tree.add(mergedNodes[node], factor.samples(samples), factor.weight(samples, added.weight(node)));
        }
    }

    /** Without the stacks that weigh nothing. */
    StackProfile withWeight() {
        StackProfile copy = replace(List::of);
        leavesOf(copy.tree)
                .filter(leaf -> copy.tree.weight(leaf) == 0)
                .forEach(leaf -> copy.tree.add(leaf, -copy.tree.samples(leaf), 0));
        return copy;
    }

    private int idOf(Stack.Frame frame) {
        return frameIds.computeIfAbsent(frame, _ -> {
            frames.add(frame);
            return frames.size() - 1;
        });
    }

    /** With no bytecode indexes or ends, and only the hidden frames that are kept, so that the stacks which read alike are one. */
    StackProfile byLine(Predicate<Site> keepsHidden) {
        if (frames.stream()
                .map(frame -> frame.site().position())
                .noneMatch(at -> at.hidden() || at.isFinerThanColumn())) return this;
        StackProfile merged = new StackProfile();
        int[] mergedNodes = new int[tree.nodeCount()];
        // Whether a physical frame starts among the hidden ones that end here.
        BitSet hidesCall = new BitSet();
        // For each frame, as a call and as inlined, its id in the result plus one.
        int[] ids = new int[2 * frames.size()];
        BitSet folded = framesWhere(site -> site.position().hidden() && !keepsHidden.test(site));
        for (int node = 0; node < mergedNodes.length; node++) {
            Stack.Frame frame = frames.get(tree.frame(node));
            int parent = tree.parent(node);
            boolean isRoot = parent == MergedStacks.NO_PARENT;
            boolean inlined = frame.inlined() && (isRoot || !hidesCall.get(parent));
            boolean folds = folded.get(tree.frame(node));
            int outer = isRoot ? parent : mergedNodes[parent];
            hidesCall.set(node, folds && !inlined);
            // A stack of hidden frames alone keeps its innermost.
            int own = outer;
            if (!folds || (outer == MergedStacks.NO_PARENT && tree.samples(node) != 0)) {
                int slot = 2 * tree.frame(node) + (inlined ? 1 : 0);
                if (ids[slot] == 0)
                    ids[slot] = 1 + merged.idOf(new Stack.Frame(frame.site().wholeLine(), inlined));
                own = merged.tree.child(outer, ids[slot] - 1);
            }
            mergedNodes[node] = folds ? outer : own;
            if (tree.samples(node) > 0) merged.tree.add(own, tree.samples(node), tree.weight(node));
        }
        return merged;
    }

    /** With any number of frames, the innermost first, in place of each. */
    StackProfile replace(Function<Stack.Frame, List<Stack.Frame>> replacement) {
        StackProfile merged = new StackProfile();
        merged.estimated = estimated;
        int[][] ids = frames.stream()
                .map(frame -> replacement.apply(frame).reversed().stream()
                        .mapToInt(merged::idOf)
                        .toArray())
                .toArray(int[][]::new);
        int[] mergedNodes = new int[tree.nodeCount()];
        for (int node = 0; node < mergedNodes.length; node++) {
            int parent = tree.parent(node);
            int own = parent == MergedStacks.NO_PARENT ? parent : mergedNodes[parent];
            for (int id : ids[tree.frame(node)]) own = merged.tree.child(own, id);
            mergedNodes[node] = own;
            if (own != MergedStacks.NO_PARENT && tree.samples(node) > 0)
                merged.tree.add(own, tree.samples(node), tree.weight(node));
        }
        return merged;
    }

    /** A frame that is the same as its caller is left out. */
    StackProfile withoutRepeats() {
        return rebuilt((merged, parent, frame) -> {
            int id = merged.idOf(frame);
            return parent != MergedStacks.NO_PARENT && merged.tree.frame(parent) == id
                    ? parent
                    : merged.tree.child(parent, id);
        });
    }

    /** Each stack gets its sites' group as its outermost frame, and they lose it. */
    StackProfile beneathGroups() {
        return rebuilt((merged, parent, frame) -> merged.tree.child(
                parent != MergedStacks.NO_PARENT
                        ? parent
                        : merged.tree.child(
                                parent,
                                merged.idOf(new Stack.Frame(
                                        requireNonNull(frame.site().group()).key(), false))),
                merged.idOf(new Stack.Frame(frame.site().in(null), frame.inlined()))));
    }

    private interface Rebuilder {
        /** Returns the node in {@code merged} that takes this frame's place. */
        int nodeOf(StackProfile merged, int parent, Stack.Frame frame);
    }

    private StackProfile rebuilt(Rebuilder rebuilder) {
        StackProfile merged = new StackProfile();
        merged.estimated = estimated;
        int[] mergedNodes = new int[tree.nodeCount()];
        for (int node = 0; node < mergedNodes.length; node++) {
            int parent = tree.parent(node);
            mergedNodes[node] = rebuilder.nodeOf(
                    merged,
                    parent == MergedStacks.NO_PARENT ? parent : mergedNodes[parent],
                    frames.get(tree.frame(node)));
            merged.tree.add(mergedNodes[node], tree.samples(node), tree.weight(node));
        }
        return merged;
    }

    /** The samples whose stacks are estimates. */
    Amount estimated() {
        return estimated;
    }

    SiteTree tree() {
        return tree;
    }

    /** By the numbers that the tree has for them. */
    List<Stack.Frame> frames() {
        return frames;
    }

    BitSet framesWhere(Predicate<Site> test) {
        BitSet found = new BitSet();
        for (int frame = 0; frame < frames.size(); frame++)
            found.set(frame, test.test(frames.get(frame).site()));
        return found;
    }

    /** For each key but null, the samples that have it anywhere in their stack. */
    Map<Site, Counts> totals(Function<Site, @Nullable Site> keyOf) {
        StackTotals totals = new StackTotals(this, keyOf);
        return totals.sum(node -> totals.keyOfFrame(tree.frame(node)));
    }

    private static IntStream leavesOf(SiteTree tree) {
        return IntStream.range(0, tree.nodeCount()).filter(node -> tree.samples(node) > 0);
    }

    Stream<Stack> hottestFirst() {
        int[] ranks = ranks(Row.BY_PLACE);
        return leavesOf(tree)
                .boxed()
                .sorted(Comparator.<Integer>comparingLong(leaf -> -tree.weight(leaf))
                        .thenComparing((a, b) -> compareFrames(a, b, ranks)))
                .toList()
                .stream()
                .map(this::stackAt);
    }

    /** Each frame's place in this order. */
    int[] ranks(Comparator<Site> order) {
        int[] ranks = new int[frames.size()];
        List<Stack.Frame> inOrder = frames.stream()
                .sorted(Comparator.comparing(Stack.Frame::site, order).thenComparing(Stack.Frame::inlined))
                .toList();
        for (int rank = 0; rank < ranks.length; rank++) ranks[idOf(inOrder.get(rank))] = rank;
        return ranks;
    }

    private int compareFrames(int firstLeaf, int secondLeaf, int[] ranks) {
        int first = firstLeaf;
        int second = secondLeaf;
        while (first != MergedStacks.NO_PARENT && second != MergedStacks.NO_PARENT) {
            int order = Integer.compare(ranks[tree.frame(first)], ranks[tree.frame(second)]);
            if (order != 0) return order;
            first = tree.parent(first);
            second = tree.parent(second);
        }
        return Integer.compare(first, second);
    }

    private Stack stackAt(int leaf) {
        List<Stack.Frame> path = new ArrayList<>();
        for (int node = leaf; node != MergedStacks.NO_PARENT; node = tree.parent(node))
            path.add(frames.get(tree.frame(node)));
        return new Stack(path, tree.samples(leaf), tree.weight(leaf));
    }

    /** The innermost frame that shows an activity decides. */
    Map<Activity, Amount> activities() {
        List<Optional<Activity>> shown = frames.stream()
                .map(frame -> Optional.ofNullable(Activity.shownBy(frame.site())))
                .toList();
        Map<Activity, Amount> amounts = new EnumMap<>(Activity.class);
        leavesOf(tree).forEach(leaf -> {
            // A runtime's unnamed code may be its collector, whatever called it.
            Site innermost = frames.get(tree.frame(leaf)).site();
            boolean isNamed = innermost.reason() == null;
            int node = leaf;
            while (node != MergedStacks.NO_PARENT && shown.get(tree.frame(node)).isEmpty()) node = tree.parent(node);
            Activity activity = node == MergedStacks.NO_PARENT
                    ? Activity.PROGRAM
                    : shown.get(tree.frame(node)).orElseThrow();
            amounts.merge(
                    activity == Activity.PROGRAM && !isNamed ? Activity.UNKNOWN : activity,
                    new Amount(tree.samples(leaf), tree.weight(leaf)),
                    Amount::plus);
        });
        return amounts;
    }
}
