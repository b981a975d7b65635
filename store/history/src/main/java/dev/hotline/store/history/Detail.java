package dev.hotline.store.history;

/** How much of a selection a view needs. The less, the sooner it is read. */
public enum Detail {
    /** The lines, with stacks only if {@link EventProfile#lines} needs them. */
    LINES,
    /** The stacks and the summary. Its rows mean nothing. */
    STACKS,
    /** Both, as the totals of functions and files need. */
    ALL
}
