package dev.hotline.store.profile;

import dev.hotline.model.Charging;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.SiteTree;
import java.util.ArrayList;
import java.util.List;

/**
 * How a view's rows have charged the time of the kernel, libc and the standard libraries. Its stacks show how much of that
 * belongs to native callers. Rows from an earlier release leave it where it was spent, and so may rows that got their
 * symbols late.
 *
 * @param passedShare the share of the whole that belongs to native callers
 * @param keptPart the part of that which the rows have not given them
 */
public record SystemTime(double passedShare, double keptPart) {
    /** Thinned stacks give their shares to about this. */
    private static final double NOTABLE_SHARE = 0.01;

    static SystemTime of(List<Row> lines, StackProfile stacks) {
        SiteTree tree = stacks.tree();
        List<Charging> frames = stacks.frames().stream().map(frame -> Charging.of(frame.site())).toList();
        double passed = 0;
        double staying = 0;
        List<Charging> stack = new ArrayList<>();
        for (int leaf = 0; leaf < tree.nodeCount(); leaf++) {
            if (tree.weight(leaf) == 0 || frames.get(tree.frame(leaf)) != Charging.SYSTEM) continue;
            stack.clear();
            for (int node = leaf; node != MergedStacks.NO_PARENT; node = tree.parent(node)) stack.add(frames.get(tree.frame(node)));
            Charging charged = stack.get(Charging.depthIn(stack));
            if (charged == Charging.NATIVE) passed += (double) tree.weight(leaf);
            if (charged == Charging.SYSTEM) staying += (double) tree.weight(leaf);
        }
        if (passed == 0 || lines.isEmpty()) return new SystemTime(0, 0);
        double inStacks = (double) tree.sum().weight();
        double inLines = lines.stream().mapToDouble(row -> (double) row.counts().chargedWeight()).sum();
        double kept = lines.stream()
                .filter(row -> row.counts().chargedWeight() > 0 && Charging.of(row.site()) == Charging.SYSTEM)
                .mapToDouble(row -> (double) row.counts().chargedWeight())
                .sum();
        return new SystemTime(passed / inStacks, Math.clamp((kept / Math.max(1, inLines) * inStacks - staying) / passed, 0, 1));
    }

    /** If so, a comparison of their charged counts would find changes that the program never made. */
    public boolean isChargedUnlike(SystemTime other) {
        double difference = Math.abs(keptPart - other.keptPart);
        return difference > 0.25 && difference * Math.max(passedShare, other.passedShare) > NOTABLE_SHARE;
    }
}
