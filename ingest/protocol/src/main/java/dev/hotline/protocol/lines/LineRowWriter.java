package dev.hotline.protocol.lines;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.Limits;
import dev.hotline.model.LineRow;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.model.SiteField;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes each row of {@code hotline.lines} as one JSON object, without the fields that are empty. A fleet's flush has
 * millions, with few distinct names, so each name is escaped once and the rest is copied. For one flush on one thread.
 */
public final class LineRowWriter {
    private static final int MAX_NUMBER_BYTES = 20;

    private enum Field {
        SELF,
        CHARGED,
        TOTAL,
        SELF_WEIGHT,
        CHARGED_WEIGHT,
        TOTAL_WEIGHT,
        UNCONFIRMED,
        UNCONFIRMED_WEIGHT,
        BROKEN,
        BROKEN_WEIGHT,
        SHED,
        SHED_WEIGHT;

        @SuppressWarnings("ImmutableEnumChecker") // Only read.
        final byte[] opening = openingOf(name().toLowerCase(Locale.ROOT));
    }

    private static final byte[][] SITE_OPENINGS =
            SiteField.ALL.stream().map(field -> openingOf(field.label())).toArray(byte[][]::new);

    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] END = {'}'};

    private final Map<String, byte[]> quotedTexts = new HashMap<>();
    private @Nullable Series series;
    /** It starts with the fields of {@link #series}, which stay for its next row. */
    private byte[] bytes = new byte[1024];

    private int seriesBytes;
    private int size;

    public byte[] write(LineRow row) {
        if (!row.series().equals(series)) startSeries(row.series());
        size = seriesBytes;
        writeSite(row.site());
        writeCounts(row.counts());
        append(END);
        return Arrays.copyOf(bytes, size);
    }

    private void startSeries(Series next) {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("window", Instant.ofEpochMilli(next.windowStartMillis()).toString());
        fields.put("service", next.service());
        fields.put("version", next.version());
        next.labels().forEach((name, value) -> fields.put(LineRowJson.LABEL_PREFIX + name, value));
        EventType event = next.type();
        fields.put("event", event.name());
        fields.put("unit", event.unit());
        fields.put("measure", event.measure().label());
        if (next.snapshot() != null) {
            fields.put("sender", HexFormat.of().toHexDigits(next.snapshot().sender()));
            fields.put("snapshot", HexFormat.of().toHexDigits(next.snapshot().number()));
        }
        StringBuilder text = new StringBuilder("{\"format\":").append(Limits.FORMAT);
        fields.forEach((name, value) -> {
            if (!value.isEmpty())
                text.append(',').append(quoted(name)).append(':').append(quoted(value));
        });
        if (!event.counted()) text.append(",\"uncounted\":true");
        if (event.secondary()) text.append(",\"secondary\":true");
        size = 0;
        append(text.toString().getBytes(UTF_8));
        seriesBytes = size;
        series = next;
    }

    private static byte[] openingOf(String name) {
        return (",\"" + name + "\":").getBytes(UTF_8);
    }

    private static String quoted(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    private void writeSite(Site site) {
        for (int at = 0; at < SITE_OPENINGS.length; at++) {
            Object value = SiteField.ALL.get(at).of(site);
            if (value instanceof String text && !text.isEmpty()) {
                append(SITE_OPENINGS[at]);
                append(quotedTexts.computeIfAbsent(text, plain -> quoted(plain).getBytes(UTF_8)));
            } else if (value instanceof Number number) {
                append(SITE_OPENINGS[at]);
                size = NumberOutput.outputLong(number.longValue(), bytes, size);
            } else if (value instanceof Boolean isSet && isSet) {
                append(SITE_OPENINGS[at]);
                append(TRUE);
            }
        }
    }

    private void writeCounts(Counts counts) {
        number(Field.SELF, counts.self());
        number(Field.CHARGED, counts.charged());
        number(Field.TOTAL, counts.total());
        number(Field.SELF_WEIGHT, counts.selfWeight());
        number(Field.CHARGED_WEIGHT, counts.chargedWeight());
        number(Field.TOTAL_WEIGHT, counts.totalWeight());
        doubt(Field.UNCONFIRMED, Field.UNCONFIRMED_WEIGHT, counts.unconfirmed());
        doubt(Field.BROKEN, Field.BROKEN_WEIGHT, counts.broken());
        doubt(Field.SHED, Field.SHED_WEIGHT, counts.shed());
    }

    private void doubt(Field samples, Field weight, Amount amount) {
        if (amount.samples() != 0) number(samples, amount.samples());
        if (amount.weight() != 0) number(weight, amount.weight());
    }

    private void number(Field field, long value) {
        append(field.opening);
        size = NumberOutput.outputLong(value, bytes, size);
    }

    /** Leaves room for a number. */
    private void append(byte[] part) {
        if (bytes.length < size + part.length + MAX_NUMBER_BYTES)
            bytes = Arrays.copyOf(bytes, 2 * (size + part.length));
        System.arraycopy(part, 0, bytes, size, part.length);
        size += part.length;
    }
}
