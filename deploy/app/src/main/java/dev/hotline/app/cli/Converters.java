package dev.hotline.app.cli;

import static java.util.Objects.requireNonNull;

import dev.hotline.store.code.TableStore;
import dev.hotline.store.profile.Times;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads and checks the values of flags. */
public final class Converters {
    private Converters() {}

    /** For a flag whose value may be relative to {@code now}. */
    public static Instant timeOf(String flag, String text, Instant now) {
        try {
            return Times.parse(text, now);
        } catch (IllegalArgumentException e) {
            throw new UsageException(flag + " must be " + e.getMessage() + ".");
        }
    }

    private static long number(String text, long min, long max) {
        if (text.matches("\\d{1,18}") && Long.parseLong(text) >= min && Long.parseLong(text) <= max)
            return Long.parseLong(text);
        throw expected(
                max == Long.MAX_VALUE
                        ? "a whole number from " + min + " up"
                        : "a whole number from " + min + " to " + max);
    }

    /** It does not quote the value, which may be a token in the wrong place. */
    private static TypeConversionException expected(String what) {
        return new TypeConversionException("expected " + what);
    }

    public static final class ZeroOrMore implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return number(text, 0, Long.MAX_VALUE);
        }
    }

    public static final class OneOrMore implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return (int) number(text, 1, 1_000_000);
        }
    }

    static final class NameAndValue implements ITypeConverter<FilterOptions.Label> {
        @Override
        public FilterOptions.Label convert(String text) {
            int equals = text.indexOf('=');
            if (equals < 1) throw expected("NAME=VALUE");
            return new FilterOptions.Label(text.substring(0, equals), text.substring(equals + 1));
        }
    }

    /** Gives a share from 0 to 1. */
    public static final class Percent implements ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            if (!text.matches("\\d{1,2}(\\.\\d+)?%?|\\.\\d+%?"))
                throw expected("percentage points from 0 to 99, such as 2 or 0.5");
            return Double.parseDouble(text.replace("%", "")) / 100;
        }
    }

    public static final class ProfileSize implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            long bytes = size(text, 1 << 20);
            if (bytes > 1 << 30) throw expected("1G at the most");
            return (int) bytes;
        }
    }

    public static final class Port implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return (int) number(text, 0, 65_535);
        }
    }

    static final class Brokers implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            for (String broker : text.split(",", -1)) {
                if (!broker.strip().matches("\\S+:\\d{1,5}")) throw expected("HOST:PORT, such as localhost:9092");
            }
            return text;
        }
    }

    /** A server's URL. It gets a closing slash, so that routes resolve beneath it. */
    public static final class Server implements ITypeConverter<URI> {
        @Override
        public URI convert(String text) {
            if (!text.matches("https?://[\\w.:\\[\\]-]+(/[\\w./-]*)?"))
                throw expected("an address such as http://127.0.0.1:8470");
            return URI.create(text.endsWith("/") ? text : text + "/");
        }
    }

    static final class TopicPrefix implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            if (!text.matches("[\\w.-]{1,200}")) throw expected("letters, digits, dots, dashes and underscores");
            return text;
        }
    }

    public static final class Offset implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            return text.matches("0+(ms|[smhd])?") ? Duration.ZERO : new Span().convert(text);
        }
    }

    public static final class Span implements ITypeConverter<Duration> {
        private static final Map<String, Long> UNIT_MILLIS =
                Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
        private static final long MAX_MILLIS = 36_500 * 86_400_000L;

        @Override
        public Duration convert(String text) {
            Matcher parts = Pattern.compile("(\\d{1,9}(?:\\.\\d+)?)(ms|[smhd])").matcher(text);
            double millis = parts.matches()
                    ? Double.parseDouble(parts.group(1)) * requireNonNull(UNIT_MILLIS.get(parts.group(2)))
                    : 0;
            if (millis < 1 || millis > MAX_MILLIS)
                throw expected("a time with its unit, such as 500ms, 10s, 5m, 1h or 7d");
            return Duration.ofMillis((long) millis);
        }
    }

    public static final class StoreSize implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return size(text, TableStore.MIN_SHARED_BYTES);
        }
    }

    public static final class HistorySize implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return size(text, 256 << 20);
        }
    }

    private static long size(String text, long minBytes) {
        Matcher parts = Pattern.compile("(?i)(\\d{1,6})([MG])(i?B)?").matcher(text);
        long bytes = parts.matches()
                ? Long.parseLong(parts.group(1)) << (parts.group(2).equalsIgnoreCase("M") ? 20 : 30)
                : 0;
        if (bytes < minBytes) throw expected("a size from " + (minBytes >> 20) + "M up, such as 512M or 2G");
        return bytes;
    }
}
