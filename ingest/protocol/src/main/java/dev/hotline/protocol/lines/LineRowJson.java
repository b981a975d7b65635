package dev.hotline.protocol.lines;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.FileMapping;
import dev.hotline.model.LineRow;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.model.SnapshotId;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.event.Measure;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads a row of {@code hotline.lines}, as {@link LineRowWriter} writes it. It sets the pace of a history, so it builds no map. */
public final class LineRowJson {
    private static final JsonFactory JSON = new JsonFactory();
    static final String LABEL_PREFIX = "label_";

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

    private @Nullable String file;
    private @Nullable Integer line;
    private @Nullable Integer column;
    private @Nullable Integer bytecodeIndex;
    private @Nullable String function;
    private @Nullable String functionFile;
    private @Nullable Integer functionLine;
    private @Nullable Integer functionColumn;
    private boolean hidden;
    private boolean inferred;
    private boolean uncertain;
    private Kind kind = Kind.UNKNOWN;
    private @Nullable String tier;
    private @Nullable String module;
    private @Nullable String buildId;
    private @Nullable Long offset;
    private @Nullable String reason;
    private long mappingOffset;
    private @Nullable Long mappingSize;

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
            return new LineRow(row.series(), row.site(), row.counts());
        } catch (IOException | DateTimeException | ArithmeticException | NumberFormatException e) {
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
            case "file" -> file = value.getText();
            case "line" -> line = value.getIntValue();
            case "column" -> column = value.getIntValue();
            case "bytecode_index" -> bytecodeIndex = value.getIntValue();
            case "function" -> function = value.getText();
            case "function_file" -> functionFile = value.getText();
            case "function_line" -> functionLine = value.getIntValue();
            case "function_column" -> functionColumn = value.getIntValue();
            case "hidden" -> hidden = value.getBooleanValue();
            case "inferred" -> inferred = value.getBooleanValue();
            case "uncertain" -> uncertain = value.getBooleanValue();
            case "kind" -> kind = Kind.ofLabel(value.getText());
            case "tier" -> tier = value.getText();
            case "module" -> module = value.getText();
            case "build_id" -> buildId = value.getText();
            case "offset" -> offset = Long.parseUnsignedLong(value.getText().replace("0x", ""), 16);
            case "reason" -> reason = value.getText();
            case "mapping_offset" -> mappingOffset = value.getLongValue();
            case "mapping_size" -> mappingSize = value.getLongValue();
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
                if (name.startsWith(LABEL_PREFIX)) labels.put(name.substring(LABEL_PREFIX.length()), value.getText());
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

    private Site site() throws BadRecordException {
        SourceFunction in = new SourceFunction(function, functionFile, functionLine, functionColumn);
        return new Site(
                new Position(in, file, line, column, bytecodeIndex, hidden, inferred, null),
                kind,
                tier,
                uncertain,
                module,
                buildId,
                offset,
                BadRecordException.checkedReason(reason),
                mappingSize == null ? null : new FileMapping(mappingOffset, mappingSize));
    }

    private Counts counts() {
        return new Counts(self, charged, total, selfWeight, chargedWeight, totalWeight)
                .withDoubts(
                        new Amount(unconfirmed, unconfirmedWeight),
                        new Amount(broken, brokenWeight),
                        new Amount(shed, shedWeight));
    }
}
