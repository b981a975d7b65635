package dev.hotline.resolver;

import dev.hotline.model.Counts;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import dev.hotline.protocol.CountSink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sums rows and stacks as plainly as can be. */
public final class Tally implements CountSink {
    public final Map<List<Object>, Counts> lines = new HashMap<>();
    /** The series, then from the innermost frame on, each site and whether it was inlined. */
    public final Map<List<Object>, List<Long>> stacks = new HashMap<>();

    public boolean downSampled;

    @Override
    public void line(LineRow row) {
        lines.merge(List.of(row.series(), row.site()), row.counts(), Counts::plus);
    }

    @Override
    public void stacks(Series series, MergedStacks merged) {
        downSampled |= merged.downSampled();
        SiteTree tree = merged.tree();
        for (int leaf = 0; leaf < tree.nodeCount(); leaf++) {
            if (tree.samples(leaf) == 0) continue;
            List<Object> key = new ArrayList<>(List.of(series));
            for (int node = leaf; node >= 0; node = tree.parent(node))
                key.addAll(List.of(merged.siteOf(tree.frame(node)), merged.isInlined(tree.frame(node))));
            addStack(key, tree.samples(leaf), tree.weight(leaf));
        }
    }

    void addStack(List<Object> key, long samples, long weight) {
        stacks.merge(key, List.of(samples, weight), (a, b) -> List.of(a.get(0) + b.get(0), a.get(1) + b.get(1)));
    }

    /** By function, or by reason where there is none. */
    public Map<String, Long> selfCounts() {
        Map<String, Long> counts = new HashMap<>();
        lines.forEach((key, row) -> {
            Site site = (Site) key.get(1);
            if (row.self() > 0)
                counts.merge(
                        site.reason() != null
                                ? site.reason().label()
                                : site.position().function().name(),
                        row.self(),
                        Long::sum);
        });
        return counts;
    }
}
