package dev.hotline.model;

/** A prefix tree of stacks, and what its frames' numbers stand for. */
public interface MergedStacks {
    int NO_PARENT = -1;

    SiteTree tree();

    /** Frames are numbered from 0 up to this, though the tree need not have them all. */
    int frameCount();

    Site siteOf(int frame);

    /** Whether it was inlined into its parent. */
    boolean isInlined(int frame);

    boolean downSampled();

    /** The samples whose stacks are estimates. */
    default Amount estimated() {
        return downSampled() ? tree().sum() : Amount.ZERO;
    }
}
