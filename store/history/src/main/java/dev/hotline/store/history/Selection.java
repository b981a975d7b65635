package dev.hotline.store.history;

import dev.hotline.model.EventType;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.profile.blend.Views;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A part of the history. What is null is not narrowed, except that only one view of an event is read: the first that matches.
 *
 * @param services none stands for all
 * @param labels all must hold; an empty value stands for no such label
 */
public record Selection(
        Set<String> services,
        Instant from,
        Instant to,
        @Nullable String event,
        @Nullable String unit,
        @Nullable Measure measure,
        @Nullable String version,
        Map<String, String> labels) {
    public static Selection of(String service, Instant from, Instant to) {
        return of(Set.of(service), from, to);
    }

    public static Selection of(Set<String> services, Instant from, Instant to) {
        return new Selection(services, from, to, null, null, null, null, Map.of());
    }

    public Selection between(Instant otherFrom, Instant otherTo) {
        return new Selection(services, otherFrom, otherTo, event, unit, measure, version, labels);
    }

    public Selection withEvent(EventType type) {
        return new Selection(services, from, to, type.name(), type.unit(), type.measure(), version, labels);
    }

    public Selection withEvent(String name) {
        return new Selection(services, from, to, name, null, null, version, labels);
    }

    public Selection withService(String only) {
        return new Selection(Set.of(only), from, to, event, unit, measure, version, labels);
    }

    public Selection withVersion(String other) {
        return new Selection(services, from, to, event, unit, measure, other, labels);
    }

    Selection withoutLabels() {
        return new Selection(services, from, to, event, unit, measure, version, Map.of());
    }

    /** Null unless it names exactly one. */
    public @Nullable String onlyService() {
        return services.size() == 1 ? services.iterator().next() : null;
    }

    public boolean hasService(String name) {
        return services.isEmpty() || services.contains(name);
    }

    boolean has(EventType view) {
        return (event == null || Views.isCalled(view, event))
                && (unit == null || unit.equals(view.unit()))
                && (measure == null || measure == view.measure());
    }

    boolean has(String otherVersion, Map<String, String> otherLabels) {
        return (version == null || version.equals(otherVersion))
                && labels.entrySet().stream()
                        .allMatch(label -> label.getValue().equals(otherLabels.getOrDefault(label.getKey(), "")));
    }
}
