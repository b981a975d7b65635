package dev.hotline.store.history;

import dev.hotline.store.profile.EventType;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A part of the history. What is null is not narrowed, except that only one event is read: the first that matches.
 *
 * @param labels all must hold; an empty value stands for no such label
 */
public record Selection(
        String service,
        Instant from,
        Instant to,
        @Nullable String event,
        @Nullable String unit,
        @Nullable String version,
        Map<String, String> labels) {
    public static Selection of(String service, Instant from, Instant to) {
        return new Selection(service, from, to, null, null, null, Map.of());
    }

    public Selection between(Instant otherFrom, Instant otherTo) {
        return new Selection(service, otherFrom, otherTo, event, unit, version, labels);
    }

    public Selection withEvent(EventType type) {
        return new Selection(service, from, to, type.name(), type.unit(), version, labels);
    }

    boolean has(EventType type) {
        return (event == null || event.equals(type.name())) && (unit == null || unit.equals(type.unit()));
    }

    boolean has(String otherVersion, Map<String, String> otherLabels) {
        return (version == null || version.equals(otherVersion))
                && labels.entrySet().stream()
                        .allMatch(label -> label.getValue().equals(otherLabels.getOrDefault(label.getKey(), "")));
    }
}
