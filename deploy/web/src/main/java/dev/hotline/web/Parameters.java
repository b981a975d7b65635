package dev.hotline.web;

import dev.hotline.protocol.event.Measure;
import dev.hotline.store.history.Bookmark;
import dev.hotline.store.history.Selection;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request's parameters, checked as they are read. */
final class Parameters {
    private static final Pattern RELATIVE_TIME = Pattern.compile("now(?:-(\\d{1,5})([smhd]))?");
    private static final Map<String, Duration> UNITS = Map.of(
            "s", Duration.ofSeconds(1), "m", Duration.ofMinutes(1), "h", Duration.ofHours(1), "d", Duration.ofDays(1));
    private static final Instant LAST_TIME = Instant.parse("3000-01-01T00:00:00Z");
    private static final Duration DEFAULT_RANGE = Duration.ofHours(1);
    private static final int MAX_LABELS = 32;
    private static final int MAX_QUOTED_CHARS = 80;

    private final Map<String, List<String>> given;
    private final Instant now;
    private final @Nullable Bookmark bookmark;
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

    /** A service and a time range. */
    Selection range() {
        return range("service", "from", "to");
    }

    private Selection range(String serviceName, String fromName, String toName) {
        String service = required(serviceName);
        Instant to = time(toName, now);
        Instant from = time(fromName, to.minus(DEFAULT_RANGE));
        if (!from.isBefore(to))
            throw new BadQueryException(fromName, "it must be earlier than " + toName + ", which is " + to + ".");
        return Selection.of(service, from, to);
    }

    Selection selection() {
        Selection range = range();
        return new Selection(
                range.service(),
                range.from(),
                range.to(),
                text("event"),
                text("unit"),
                measure("measure"),
                text("version"),
                labels("label"));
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
        String version = text(range.service().equals(text("service")) ? baseOr("version") : "base_version");
        String event = text("base_event");
        String unit = text("base_unit");
        Measure measure = measure("base_measure");
        Map<String, String> labels = labels("label");
        labels.putAll(labels("base_label"));
        return given.keySet().stream().anyMatch(name -> name.startsWith("base_"))
                ? new Selection(range.service(), range.from(), range.to(), event, unit, measure, version, labels)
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
        Matcher relative = RELATIVE_TIME.matcher(value);
        if (relative.matches()) {
            return relative.group(1) == null
                    ? now
                    : now.minus(Objects.requireNonNull(UNITS.get(relative.group(2)))
                            .multipliedBy(Long.parseLong(relative.group(1))));
        }
        try {
            // In a URL, a plus sign that is not escaped stands for a space.
            Instant time = OffsetDateTime.parse(value.replace(' ', '+')).toInstant();
            if (time.isBefore(Instant.EPOCH) || time.isAfter(LAST_TIME))
                throw expected(name, "a time from 1970 to 2999", value);
            return time;
        } catch (DateTimeParseException e) {
            throw expected(name, "a time such as 2026-03-01T14:00:00Z, now or now-90m", value);
        }
    }

    /** For when all are read, so that a misspelt filter does not pass for one that held. */
    void refuseOthers() {
        for (String name : given.keySet()) {
            if (!known.contains(name))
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
