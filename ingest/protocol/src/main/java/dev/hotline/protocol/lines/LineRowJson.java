package dev.hotline.protocol.lines;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.Series;
import dev.hotline.model.SiteField;
import dev.hotline.model.SnapshotId;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.event.Measure;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads a row of {@code hotline.lines}, as {@link LineRowWriter} writes it. It sets the pace of a history, so it builds no map. */
public final class LineRowJson {
    private static final JsonFactory JSON = new JsonFactory();
    static final String LABEL_PREFIX = "label_";

    private static final Map<String, SiteField> SITE_FIELDS =
            SiteField.ALL.stream().collect(Collectors.toMap(SiteField::label, field -> field));

    private record Window(String text, long startMillis) {}

    /** Rows come in long runs of one window, and its time is slow to parse. */
    private static volatile Window lastWindow = new Window(Instant.EPOCH.toString(), 0);

    private long format;
    private String window = "";
    private String service = "";
    private String version = "";
    private final Map<String, String> labels = new TreeMap<>();
    private String event = "";
    private String unit = "";
    private @Nullable Measure measure;
    private boolean uncounted;
    private boolean secondary;
    private long sender;
    private long snapshot;

    private final Map<SiteField, Object> site = new EnumMap<>(SiteField.class);

    private long self;
    private long charged;
    private long total;
    private long selfWeight;
    private long chargedWeight;
    private long totalWeight;
    private long unconfirmed;
    private long broken;
    private long shed;
    private long unconfirmedWeight;
    private long brokenWeight;
    private long shedWeight;

    private LineRowJson() {}

    public static LineRow read(byte[] record) throws BadRecordException {
        LineRowJson row = new LineRowJson();
        try (JsonParser json = JSON.createParser(record)) {
            if (json.nextToken() != JsonToken.START_OBJECT) throw new BadRecordException("it is not a JSON object");
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                JsonToken value = json.nextToken();
                if (value.isScalarValue() && value != JsonToken.VALUE_NULL) row.set(name, json);
                // A newer format may give any other field another type.
                if (name.equals("format")) BadRecordException.checkFormat(row.format);
                json.skipChildren();
            }
            BadRecordException.checkFormat(row.format);
            return new LineRow(row.series(), SiteField.siteOf(row.site), row.counts());
        } catch (IOException | DateTimeException | ArithmeticException | IllegalArgumentException e) {
            throw new BadRecordException("it is not a row of counts", e);
        }
    }

    private void set(String name, JsonParser value) throws IOException {
        switch (name) {
            case "format" -> format = value.getLongValue();
            case "window" -> window = value.getText();
            case "service" -> service = value.getText();
            case "version" -> version = value.getText();
            case "event" -> event = value.getText();
            case "unit" -> unit = value.getText();
            case "measure" -> measure = Measure.ofLabel(value.getText());
            case "uncounted" -> uncounted = value.getBooleanValue();
            case "secondary" -> secondary = value.getBooleanValue();
            case "sender" -> sender = Long.parseUnsignedLong(value.getText(), 16);
            case "snapshot" -> snapshot = Long.parseUnsignedLong(value.getText(), 16);
            case "self" -> self = value.getLongValue();
            case "charged" -> charged = value.getLongValue();
            case "total" -> total = value.getLongValue();
            case "self_weight" -> selfWeight = value.getLongValue();
            case "charged_weight" -> chargedWeight = value.getLongValue();
            case "total_weight" -> totalWeight = value.getLongValue();
            case "unconfirmed" -> unconfirmed = value.getLongValue();
            case "broken" -> broken = value.getLongValue();
            case "shed" -> shed = value.getLongValue();
            case "unconfirmed_weight" -> unconfirmedWeight = value.getLongValue();
            case "broken_weight" -> brokenWeight = value.getLongValue();
            case "shed_weight" -> shedWeight = value.getLongValue();
            default -> {
                SiteField field = SITE_FIELDS.get(name);
                if (field != null) site.put(field, valueOf(field, value));
                else if (name.startsWith(LABEL_PREFIX))
                    labels.put(name.substring(LABEL_PREFIX.length()), value.getText());
            }
        }
    }

    private Series series() {
        Window parsed = lastWindow;
        if (!parsed.text.equals(window)) {
            parsed = new Window(window, Instant.parse(window).toEpochMilli());
            lastWindow = parsed;
        }
        return new Series(
                parsed.startMillis,
                service,
                version,
                labels,
                EventType.stated(event, unit, measure, uncounted, secondary),
                snapshot == 0 ? null : new SnapshotId(sender, snapshot));
    }

    private static Object valueOf(SiteField field, JsonParser value) throws IOException {
        return switch (field.type()) {
            case TEXT -> value.getText();
            case INT -> value.getIntValue();
            case LONG -> value.getLongValue();
            case FLAG -> value.getBooleanValue();
        };
    }

    private Counts counts() {
        return new Counts(self, charged, total, selfWeight, chargedWeight, totalWeight)
                .withDoubts(
                        new Amount(unconfirmed, unconfirmedWeight),
                        new Amount(broken, brokenWeight),
                        new Amount(shed, shedWeight));
    }
}
