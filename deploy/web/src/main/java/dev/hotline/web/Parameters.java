package dev.hotline.web;

import dev.hotline.protocol.event.Measure;
import dev.hotline.store.history.Bookmark;
import dev.hotline.store.history.Selection;
import dev.hotline.store.profile.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request's parameters, checked as they are read. */
final class Parameters {
    private static final Duration DEFAULT_RANGE = Duration.ofHours(1);
    private static final int MAX_LABELS = 32;
    private static final int MAX_SERVICES = 1000;
    private static final int MAX_QUOTED_CHARS = 80;

    private final Map<String, List<String>> given;
    private final Instant now;
    private final @Nullable Bookmark bookmark;
    private @Nullable Selection replayed;
    private final Set<String> known = new LinkedHashSet<>();

    Parameters(Map<String, List<String>> given, Instant now) {
        this.given = given;
        String snapshot = text("snapshot");
        bookmark = snapshot == null ? null : Bookmark.parse(snapshot);
        if (snapshot != null && bookmark == null) throw expected("snapshot", "an id from /api/services", snapshot);
        this.now = bookmark == null ? now : bookmark.time();
    }

    /** The snapshot to read, or null for the latest. */
    @Nullable
    Bookmark bookmark() {
        return bookmark;
    }

    /** What the word "now" means in this request. */
    Instant now() {
        return now;
    }

    private List<String> all(String name) {
        known.add(name);
        List<String> values = given.get(name);
        if (values == null) return List.of();
        // Javalin leaves out a value that it cannot decode.
        if (values.isEmpty()) throw new BadQueryException(name, "it is not URL-encoded. Write a % as %25.");
        return values;
    }

    @Nullable
    String text(String name) {
        List<String> values = all(name);
        if (values.size() > 1) throw new BadQueryException(name, "give it only once.");
        return values.isEmpty() ? null : values.getFirst();
    }

    String required(String name) {
        String value = text(name);
        if (value == null || value.isEmpty()) throw new BadQueryException(name, "it is required.");
        return value;
    }

    @Nullable
    String matching(String name, String pattern, String description) {
        String value = text(name);
        if (value != null && !value.matches(pattern)) throw expected(name, description, value);
        return value;
    }

    int limit(int standard, int max) {
        String value = text("limit");
        if (value == null) return standard;
        int limit = value.matches("\\d{1,9}") ? Integer.parseInt(value) : 0;
        if (limit < 1 || limit > max) throw expected("limit", "a whole number from 1 to " + max, value);
        return limit;
    }

    /** The first is the default. */
    <E extends Enum<E>> E choice(String name, List<E> choices) {
        String value = text(name);
        if (value == null) return choices.getFirst();
        List<String> names = choices.stream()
                .map(each -> each.name().toLowerCase(Locale.ROOT))
                .toList();
        if (!names.contains(value)) throw expected(name, "one of " + String.join(", ", names), value);
        return choices.get(names.indexOf(value));
    }

    /** Some services and a time range. */
    Selection range() {
        return range("service", "from", "to");
    }

    private Selection range(String serviceName, String fromName, String toName) {
        Set<String> services = Set.copyOf(all(serviceName));
        if (services.contains(""))
            throw new BadQueryException(serviceName, "it is empty. Leave it out for all services.");
        if (services.size() > MAX_SERVICES)
            throw new BadQueryException(serviceName, "give at most " + MAX_SERVICES + ", or none for all.");
        Instant to = time(toName, now);
        Instant from = time(fromName, to.minus(DEFAULT_RANGE));
        if (!from.isBefore(to))
            throw new BadQueryException(fromName, "it must be earlier than " + toName + ", which is " + to + ".");
        return Selection.of(services, from, to);
    }

    Selection selection() {
        Selection range = range();
        boolean replays = "true".equals(matching("replay", "true|false", "true or false"));
        Selection selection = new Selection(
                range.services(),
                range.from(),
                range.to(),
                text("event"),
                text("unit"),
                measure("measure"),
                text("version"),
                labels("label"));
        replayed = replays ? selection : null;
        return selection;
    }

    /** The {@link #selection}, if it is to be resolved again. */
    @Nullable
    Selection replayed() {
        return replayed;
    }

    private @Nullable Measure measure(String name) {
        String label = text(name);
        Measure measure = Measure.ofLabel(label);
        if (label != null && measure == null)
            throw expected(
                    name,
                    "one of " + Stream.of(Measure.values()).map(Measure::label).collect(Collectors.joining(", ")),
                    label);
        return measure;
    }

    /** What a diff compares the selection with, or null if no parameter says. It has an event only if one is given. */
    @Nullable
    Selection base() {
        Selection range = range(baseOr("service"), baseOr("from"), baseOr("to"));
        // One service's versions mean nothing in another.
        String version = text(range.services().equals(Set.copyOf(all("service"))) ? baseOr("version") : "base_version");
        String event = text("base_event");
        String unit = text("base_unit");
        Measure measure = measure("base_measure");
        Map<String, String> labels = labels("label");
        labels.putAll(labels("base_label"));
        return given.keySet().stream().anyMatch(name -> name.startsWith("base_"))
                ? new Selection(range.services(), range.from(), range.to(), event, unit, measure, version, labels)
                : null;
    }

    private String baseOr(String name) {
        return all("base_" + name).isEmpty() ? name : "base_" + name;
    }

    private Map<String, String> labels(String name) {
        if (all(name).size() > MAX_LABELS) throw new BadQueryException(name, "give at most " + MAX_LABELS + ".");
        Map<String, String> labels = new TreeMap<>();
        for (String label : all(name)) {
            int equals = label.indexOf('=');
            if (equals < 1) throw expected(name, "NAME=VALUE", label);
            if (labels.put(label.substring(0, equals), label.substring(equals + 1)) != null)
                throw expected(name, "one value for each name", label);
        }
        return labels;
    }

    private Instant time(String name, Instant standard) {
        String value = text(name);
        if (value == null) return standard;
        try {
            return Times.parse(value, now);
        } catch (IllegalArgumentException e) {
            throw expected(name, String.valueOf(e.getMessage()), value);
        }
    }

    /** For when all are read, so that a misspelt filter does not pass for one that held. */
    void refuseOthers() {
        for (String name : given.keySet()) {
            if (!name.isEmpty() && !known.contains(name))
                throw new BadQueryException(name, "this route has only " + String.join(", ", known) + ".");
        }
    }

    private static BadQueryException expected(String name, String what, String value) {
        return new BadQueryException(
                name,
                "expected " + what + ", and got '"
                        + (value.length() > MAX_QUOTED_CHARS ? value.substring(0, MAX_QUOTED_CHARS) + "..." : value)
                        + "'.");
    }
}
