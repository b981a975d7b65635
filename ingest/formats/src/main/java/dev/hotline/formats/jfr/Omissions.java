package dev.hotline.formats.jfr;

import dev.hotline.formats.jfr.chunk.Struct;
import dev.hotline.formats.jfr.chunk.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Counts the events that a user may look for and that give no sample. The rest tell of the JVM, and not of its code. */
final class Omissions {
    private static final int MAX_NAMED_TYPES = 12;

    private final Map<String, Long> unreadCounts = new HashMap<>();
    private long lostCount;
    private long impossibleCount;

    void noteUnread(Struct event) {
        Type type = event.type();
        if (type.name().equals("jdk.CPUTimeSamplesLost")) lostCount += (int) event.number("lostSamples");
        // A free has no stack, but whoever recorded it may take the allocations for leaks.
        boolean matters = type.name().equals("profiler.Free")
                || (type.has("stackTrace") && event.number(type.key("stackTrace")) != 0);
        if (matters) noteUnread(type.name(), 1);
    }

    void noteUnread(String typeName, long count) {
        if (count > 0) unreadCounts.merge(typeName, count, Long::sum);
    }

    void noteImpossibleWeight() {
        impossibleCount++;
    }

    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (!unreadCounts.isEmpty()) {
            int unnamedCount = unreadCounts.size() - MAX_NAMED_TYPES;
            warnings.add(unreadCounts.entrySet().stream()
                    .sorted(Map.Entry.<String, Long>comparingByValue()
                            .reversed()
                            .thenComparing(Map.Entry.comparingByKey()))
                    .limit(MAX_NAMED_TYPES)
                    .map(each -> String.format(Locale.ROOT, "%s (%,d)", each.getKey(), each.getValue()))
                    .collect(Collectors.joining(
                            ", ",
                            "these events are not read: ",
                            unnamedCount > 0 ? ", and " + unnamedCount + " rarer types." : ".")));
        }
        if (lostCount > 0) warnings.add(String.format(Locale.ROOT, "the JVM lost %,d samples of cpu-time.", lostCount));
        if (impossibleCount > 0) {
            warnings.add(String.format(
                    Locale.ROOT, "events with a negative or impossible weight are left out: %,d.", impossibleCount));
        }
        return warnings;
    }
}
