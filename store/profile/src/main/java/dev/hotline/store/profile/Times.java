package dev.hotline.store.profile;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times as users write them: {@code now}, {@code now-90m}, or a date and a time with its zone. */
public final class Times {
    private static final Pattern RELATIVE = Pattern.compile("now(?:-(\\d{1,5})([smhd]))?");
    private static final Pattern UNIX_MILLIS = Pattern.compile("\\d{13}");
    private static final Map<String, Duration> UNITS = Map.of(
            "s", Duration.ofSeconds(1), "m", Duration.ofMinutes(1), "h", Duration.ofHours(1), "d", Duration.ofDays(1));
    private static final Instant LAST = Instant.parse("3000-01-01T00:00:00Z");

    private Times() {}

    /** Throws an {@link IllegalArgumentException} that says what was expected. */
    public static Instant parse(String text, Instant now) {
        Matcher relative = RELATIVE.matcher(text);
        if (relative.matches()) {
            return relative.group(1) == null
                    ? now
                    : now.minus(requireNonNull(UNITS.get(relative.group(2)))
                            .multipliedBy(Long.parseLong(relative.group(1))));
        }
        // Grafana's links have these.
        if (UNIX_MILLIS.matcher(text).matches()) return Instant.ofEpochMilli(Long.parseLong(text));
        try {
            // In a URL, a plus sign that is not escaped stands for a space.
            Instant time = OffsetDateTime.parse(text.replace(' ', '+')).toInstant();
            if (time.isBefore(Instant.EPOCH) || time.isAfter(LAST))
                throw new IllegalArgumentException("a time from 1970 to 2999");
            return time;
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException("a time such as 2026-03-01T14:00:00Z, now or now-90m", e);
        }
    }
}
