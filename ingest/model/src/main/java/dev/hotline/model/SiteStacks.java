package dev.hotline.model;

import java.util.List;

/** Stacks whose frames are twice their site's index, plus 1 if they were inlined. */
public record SiteStacks(SiteTree tree, List<Site> sites, Amount estimated) implements MergedStacks {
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
