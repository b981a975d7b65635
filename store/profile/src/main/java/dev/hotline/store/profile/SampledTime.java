package dev.hotline.store.profile;

import dev.hotline.model.Coverage;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** For how long CPU time was sampled. A time range cannot say, since a version or a recording may fill any part of it. */
public final class SampledTime {
    /** In a shorter pause the program is taken to be idle, and in a longer one to be unwatched. */
    private static final long MAX_IDLE_MILLIS = Duration.ofMinutes(1).toMillis();

    private SampledTime() {}

    /** From the first sample to the last, less the long pauses. Null if there are no stretches, or one has no times. */
    public static @Nullable Duration of(List<Coverage> stretches) {
        if (stretches.isEmpty()
                || stretches.stream().anyMatch(each -> each.process().containsKey(Coverage.UNTIMED))) return null;
        List<Coverage> inOrder = stretches.stream()
                .sorted(Comparator.comparingLong(Coverage::fromMillis))
                .toList();
        long sumMillis = 0;
        long endMillis = inOrder.getFirst().fromMillis();
        for (Coverage each : inOrder) {
            if (each.fromMillis() - endMillis > MAX_IDLE_MILLIS) endMillis = each.fromMillis();
            sumMillis += Math.max(0, each.toMillis() - endMillis);
            endMillis = Math.max(endMillis, each.toMillis());
        }
        return sumMillis == 0 ? null : Duration.ofMillis(sumMillis);
    }
}
