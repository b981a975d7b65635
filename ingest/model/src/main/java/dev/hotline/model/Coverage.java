package dev.hotline.model;

import java.util.Map;
import java.util.Set;

/**
 * Which process an event of CPU time sampled, and when. It shows whether two events may have sampled the same work.
 *
 * @param process those of its labels that tell it from others, and any {@link Blindspot}; none if it is unknown
 * @param periodNanos the mean weight of its samples, or 0 if that is unknown
 */
public record Coverage(Map<String, String> process, long fromMillis, long toMillis, long periodNanos) {
    public static final String HOST = "host";
    public static final String PID = "pid";
    public static final String POD = "pod";
    public static final String CONTAINER = "container";
    public static final String INSTANCE = "instance";
    public static final Set<String> LABELS = Set.of(HOST, PID, POD, CONTAINER, INSTANCE, Blindspot.LABEL);

    /** Stands among those labels if the profile had neither times nor a duration, so that the start is a guess. */
    public static final String UNTIMED = "untimed";

    /** For counts that came without any: they may be of any process, at any time in their window. */
    public static Coverage ofWindow(long windowStartMillis) {
        return new Coverage(Map.of(), windowStartMillis, windowStartMillis + Series.WINDOW_MILLIS, 0);
    }

    /** From the earlier start to the later end, for the same process. */
    public Coverage and(Coverage other) {
        return new Coverage(
                process,
                Math.min(fromMillis, other.fromMillis),
                Math.max(toMillis, other.toMillis),
                Math.max(periodNanos, other.periodNanos));
    }
}
