package dev.hotline.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Stacks whose frames are twice their site's index, plus 1 if they were inlined. */
public record SiteStacks(SiteTree tree, List<Site> sites, Amount estimated) implements MergedStacks {
    /** For stacks whose owner will use their tree again. */
    public static SiteStacks copyOf(MergedStacks stacks) {
        SiteTree original = stacks.tree();
        SiteTree tree = new SiteTree();
        List<Site> sites = new ArrayList<>();
        int[] frames = new int[stacks.frameCount()];
        Arrays.fill(frames, -1);
        // No two of the original's frames become one, so every node keeps its number.
        for (int node = 0; node < original.nodeCount(); node++) {
            int frame = original.frame(node);
            if (frames[frame] < 0) {
                frames[frame] = 2 * sites.size() + (stacks.isInlined(frame) ? 1 : 0);
                sites.add(stacks.siteOf(frame));
            }
            tree.add(tree.child(original.parent(node), frames[frame]), original.samples(node), original.weight(node));
        }
        return new SiteStacks(tree, sites, stacks.estimated());
    }

    @Override
    public int frameCount() {
        return 2 * sites.size();
    }

    @Override
    public Site siteOf(int frame) {
        return sites.get(frame / 2);
    }

    @Override
    public boolean isInlined(int frame) {
        return frame % 2 == 1;
    }

    @Override
    public boolean downSampled() {
        return estimated.samples() > 0;
    }
}
