package dev.hotline.resolver.settings;

import dev.hotline.model.SampleSelection;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a resolver puts out.
 *
 * @param keptLabels the labels, beside service and version, whose values are counted apart
 * @param stackBudget the samples of a service, partition and window whose stacks are kept exactly; 0 for no stacks
 * @param selection for a replay, the only samples that it counts
 */
public record ResolverSettings(
        Set<String> keptLabels,
        long stackBudget,
        Quotas quotas,
        @Nullable SampleSelection selection) {
    public static final long DEFAULT_STACK_BUDGET = 50_000;
    public static final long NO_STACKS = 0;
    public static final long ALL_STACKS = Long.MAX_VALUE;

    public ResolverSettings(Set<String> keptLabels, long stackBudget, Quotas quotas) {
        this(keptLabels, stackBudget, quotas, null);
    }

    /** For records that this process has made itself. */
    public ResolverSettings(Set<String> keptLabels, long stackBudget) {
        this(keptLabels, stackBudget, Quotas.NONE);
    }
}
