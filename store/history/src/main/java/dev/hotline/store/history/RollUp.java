package dev.hotline.store.history;

import dev.hotline.store.history.db.Tending;
import dev.hotline.store.history.db.TreeBytes;
import dev.hotline.store.profile.blend.Factor;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Adds minutes to their hours. A row that comes late is added by the next roll-up, as one more row of its hour. */
final class RollUp {
    /** So that a day's flame graph reads a bounded number of nodes. */
    private static final int HOUR_NODES = 250_000;

    private RollUp() {}

    /** {@code to} is a whole hour. */
    static void run(Tending round, int to) {
        List<Tending.Pending> pending = round.pending(to);
        pending.stream()
                .collect(Collectors.groupingBy(Tending.Pending::hour, TreeMap::new, Collectors.toList()))
                .forEach(round::addSums);
        pending.forEach(each -> addTrees(round, each));
    }

    private static void addTrees(Tending round, Tending.Pending pending) {
        TreeSum sum = new TreeSum(4 * HOUR_NODES);
        SiteNumbers sites = new SiteNumbers();
        round.forEachTree(pending, tree -> {
            if (pending.isHuge()) round.addTree(pending, tree);
            else sum.add(tree, TreeBytes.numberSites(tree, sites::numberOf), Factor.ONE);
        });
        if (sum.tree().nodeCount() == 0) return;
        sum.thinTo(HOUR_NODES);
        round.addTree(pending, sites.write(sum.tree(), sum.estimated()));
    }
}
