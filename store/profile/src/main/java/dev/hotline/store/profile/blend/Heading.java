package dev.hotline.store.profile.blend;

import dev.hotline.model.EventType;
import java.util.List;

/**
 * What a view shows, and how its numbers are to be read.
 *
 * @param events the names of those that it adds up
 * @param leftOut events of CPU time that are missing in some hours or in all, since they may have sampled the same work
 * @param longestPeriodNanos of CPU time; 0 if it is unknown
 * @param notes sentences that the reader needs beside the numbers
 */
public record Heading(
        EventType type,
        List<String> events,
        List<String> leftOut,
        Scale scale,
        long longestPeriodNanos,
        List<String> notes) {

    /** For counts that are one event's plain sum. */
    public static Heading of(EventType type) {
        return new Heading(type, List.of(type.name()), List.of(), Scale.WHOLE, 0, List.of());
    }
}
