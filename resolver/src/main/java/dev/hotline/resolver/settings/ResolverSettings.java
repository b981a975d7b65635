package dev.hotline.resolver.settings;

import java.util.Set;

/**
 * What a resolver puts out.
 *
 * @param keptLabels the labels, beside service and version, whose values are counted apart
 * @param stackBudget the samples of a service, partition and window whose stacks are kept exactly; 0 for no stacks
 */
public record ResolverSettings(Set<String> keptLabels, long stackBudget, Quotas quotas) {
    public static final long DEFAULT_STACK_BUDGET = 50_000;
    public static final long NO_STACKS = 0;
    public static final long ALL_STACKS = Long.MAX_VALUE;

    /** The label that a sample's thread id is kept as. */
    public static final String THREAD_LABEL = "thread";

    /** For records that this process has made itself. */
    public ResolverSettings(Set<String> keptLabels, long stackBudget) {
        this(keptLabels, stackBudget, Quotas.NONE);
    }
}
