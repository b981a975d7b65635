package dev.hotline.store.profile;

import dev.hotline.model.Charging;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.SiteTree;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * How a view's rows have charged the time of the kernel, libc and the standard libraries. Its stacks show how much of that
 * belongs to native callers. Rows from an earlier release leave it where it was spent, and so may rows that got their
 * symbols late.
 *
 * @param passedShare the share of the whole that belongs to native callers
 * @param keptPart the part of that which the rows have not given them
 * @param systemShare the share that the rows charge to the system itself
 * @param gainedShare the share that the rows charge to native code for what it called. An earlier release's is always 0.
 */
public record SystemTime(double passedShare, double keptPart, double systemShare, double gainedShare) {
    /** Thinned stacks give their shares to about this. */
    private static final double NOTABLE_SHARE = 0.01;

    static SystemTime of(List<Row> lines, StackProfile stacks) {
        SiteTree tree = stacks.tree();
        List<Charging> frames =
                stacks.frames().stream().map(frame -> Charging.of(frame.site())).toList();
        double passed = 0;
        double staying = 0;
        List<Charging> stack = new ArrayList<>();
        for (int leaf = 0; leaf < tree.nodeCount(); leaf++) {
            if (tree.weight(leaf) == 0 || frames.get(tree.frame(leaf)) != Charging.SYSTEM) continue;
            stack.clear();
            for (int node = leaf; node != MergedStacks.NO_PARENT; node = tree.parent(node))
                stack.add(frames.get(tree.frame(node)));
            Charging charged = stack.get(Charging.depthIn(stack));
            if (charged == Charging.NATIVE) passed += (double) tree.weight(leaf);
            if (charged == Charging.SYSTEM) staying += (double) tree.weight(leaf);
        }
        double inLines = Math.max(1, sum(lines, row -> row.counts().chargedWeight()));
        double systemShare =
                sum(lines, row -> is(row, Charging.SYSTEM) ? row.counts().chargedWeight() : 0) / inLines;
        double gainedShare = sum(
                        lines,
                        row -> is(row, Charging.NATIVE)
                                ? Math.max(
                                        0,
                                        row.counts().chargedWeight()
                                                - row.counts().selfWeight())
                                : 0)
                / inLines;
        if (passed == 0) return new SystemTime(0, 0, systemShare, gainedShare);
        double inStacks = (double) tree.sum().weight();
        return new SystemTime(
                passed / inStacks,
                Math.clamp((systemShare * inStacks - staying) / passed, 0, 1),
                systemShare,
                gainedShare);
    }

    private static boolean is(Row row, Charging charging) {
        return row.counts().chargedWeight() > 0 && Charging.of(row.site()) == charging;
    }

    private static double sum(List<Row> lines, ToLongFunction<Row> weight) {
        return lines.stream()
                .mapToDouble(row -> (double) weight.applyAsLong(row))
                .sum();
    }

    /** If so, a comparison of their charged counts would find changes that the program never made. */
    public boolean isChargedUnlike(SystemTime other) {
        if (passesNothingBeside(other) || other.passesNothingBeside(this)) return true;
        double difference = Math.abs(keptPart - other.keptPart);
        return difference > 0.25 && difference * Math.min(passedShare, other.passedShare) > NOTABLE_SHARE;
    }

    /** Stacks by frame pointers often end in libc, and so cannot show that the rows have kept its time. */
    private boolean passesNothingBeside(SystemTime other) {
        return gainedShare == 0 && systemShare > NOTABLE_SHARE && other.gainedShare > NOTABLE_SHARE;
    }
}
