package dev.hotline.store.profile;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sums a tree's samples by key, each once for a key however often that is in its stack, in time linear in the nodes. */
public final class StackTotals {
    static final int NO_KEY = -1;

    private final SiteTree tree;
    private final Map<Site, Integer> keyIds = new HashMap<>();
    private final int[] keyOfFrame;

    StackTotals(StackProfile stacks, Function<Site, @Nullable Site> keyOf) {
        tree = stacks.tree();
        keyOfFrame = stacks.frames().stream()
                .mapToInt(frame -> {
                    Site key = keyOf.apply(frame.site());
                    return key == null ? NO_KEY : keyIds.computeIfAbsent(key, _ -> keyIds.size());
                })
                .toArray();
    }

    int keyOfFrame(int frame) {
        return keyOfFrame[frame];
    }

    /** {@code keyOfNode} gives a result of {@link #keyOfFrame}, or {@link #NO_KEY}. A key with no samples is left out. */
    Map<Site, Counts> sum(IntUnaryOperator keyOfNode) {
        List<Amount> amounts = byKey(tree, tree.preOrder(), keyIds.size(), keyOfNode);
        Map<Site, Counts> totals = new HashMap<>();
        keyIds.forEach((key, id) -> {
            Amount amount = amounts.get(id);
            if (amount.samples() > 0) totals.put(key, Counts.ZERO.withTotal(amount.samples(), amount.weight()));
        });
        return totals;
    }

    /** For keys that are numbered from 0. {@code order} is the tree's pre-order. */
    public static List<Amount> byKey(SiteTree tree, int[] order, int keyCount, IntUnaryOperator keyOfNode) {
        long[] samples = new long[keyCount];
        long[] weights = new long[keyCount];
        int[] timesOnPath = new int[keyCount];
        long samplesSoFar = 0;
        long weightSoFar = 0;
        int innermost = MergedStacks.NO_PARENT;
        // A key gets what is passed between entering its outermost node and leaving it.
        for (int place = 0; place <= order.length; place++) {
            int parent = place == order.length ? MergedStacks.NO_PARENT : tree.parent(order[place]);
            for (; innermost != parent; innermost = tree.parent(innermost)) {
                int left = keyOfNode.applyAsInt(innermost);
                if (left == NO_KEY || --timesOnPath[left] > 0) continue;
                samples[left] += samplesSoFar;
                weights[left] += weightSoFar;
            }
            if (place == order.length) break;
            innermost = order[place];
            int entered = keyOfNode.applyAsInt(innermost);
            if (entered != NO_KEY && timesOnPath[entered]++ == 0) {
                samples[entered] -= samplesSoFar;
                weights[entered] -= weightSoFar;
            }
            samplesSoFar += tree.samples(innermost);
            weightSoFar += tree.weight(innermost);
        }
        return IntStream.range(0, keyCount)
                .mapToObj(key -> new Amount(samples[key], weights[key]))
                .toList();
    }
}
