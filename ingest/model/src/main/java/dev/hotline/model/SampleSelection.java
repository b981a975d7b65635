package dev.hotline.model;

import java.util.Map;

/**
 * Some of a service's samples, by any label and to the millisecond.
 *
 * @param labels all must hold; an empty value stands for no such label
 */
public record SampleSelection(Map<String, String> labels, long fromMillis, long toMillis) {
    /** The label that a sample's thread id is known by. */
    public static final String THREAD = "thread";

    /** False only if none of those samples has the labels. A sample's own win over its process's. */
    public boolean mayHaveSamplesOf(Provenance source) {
        return source.sampleLabels().contains(Provenance.ANY_LABEL)
                || labels.entrySet().stream()
                        .allMatch(label -> label.getKey().equals(THREAD)
                                || source.sampleLabels().contains(label.getKey())
                                || label.getValue().equals(source.labels().getOrDefault(label.getKey(), "")));
    }

    public boolean hasLabels(Map<String, String> ofSample) {
        return labels.entrySet().stream()
                .allMatch(label -> label.getValue().equals(ofSample.getOrDefault(label.getKey(), "")));
    }

    public boolean hasTime(long unixMillis) {
        return unixMillis >= fromMillis && unixMillis < toMillis;
    }

    /** Whether it has any of the window that this time lies in. */
    public boolean meetsWindowOf(long unixMillis) {
        long startMillis = unixMillis - Math.floorMod(unixMillis, Series.WINDOW_MILLIS);
        return startMillis < toMillis && startMillis + Series.WINDOW_MILLIS > fromMillis;
    }
}
