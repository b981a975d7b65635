package dev.hotline.store.profile.blend;

import dev.hotline.model.EventType;
import org.jspecify.annotations.Nullable;

/**
 * Counts that a view takes or leaves together, and scales alike. The sums are doubles, since they may pass a long.
 *
 * @param recordedBy as in {@link Sampler}
 * @param hour since 1970. It matters only among several samplers of CPU time.
 * @param snapshot its number. It matters only for a sum since the start.
 * @param sender for an event that comes in snapshots
 * @param longestPeriodNanos of CPU time; 0 if it is unknown
 */
public record Part(
        String service,
        EventType event,
        String recordedBy,
        double samples,
        double weight,
        long longestPeriodNanos,
        long hour,
        long snapshot,
        @Nullable Sender sender) {
    Sampler sampler() {
        return new Sampler(event.name(), recordedBy);
    }
}
