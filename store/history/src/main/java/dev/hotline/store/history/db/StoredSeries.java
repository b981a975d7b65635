package dev.hotline.store.history.db;

import dev.hotline.model.EventType;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A series that has rows in a time range, with their sums.
 *
 * @param version with the times of its first and last rows there
 * @param longestPeriodNanos 0 if it is unknown
 */
public record StoredSeries(
        long id,
        String service,
        Seen version,
        Map<String, String> labels,
        EventType event,
        long sender,
        double samples,
        double weight,
        long longestPeriodNanos) {
    /** The oldest first. Within a minute they keep their order, which is that of arrival. */
    public static List<Seen> versionsOf(List<StoredSeries> all) {
        return all.stream()
                .sorted(Comparator.comparing((StoredSeries series) -> series.version.first()))
                .map(StoredSeries::version)
                .collect(Collectors.toMap(Seen::name, seen -> seen, Seen::and, LinkedHashMap::new))
                .values()
                .stream()
                .toList();
    }

    public String nameBy(Split split) {
        return split.nameOf(service, version.name());
    }

    public boolean meetsInTime(StoredSeries other) {
        return version.first().isBefore(other.version.last())
                && other.version.first().isBefore(version.last());
    }

    /** What is the same on every day, and in every replay, where ids are not. */
    public List<Object> identity() {
        return List.of(service, version.name(), labels, event, sender);
    }
}
