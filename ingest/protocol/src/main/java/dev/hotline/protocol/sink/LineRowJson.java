package dev.hotline.protocol.sink;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads a row of {@code hotline.lines}, as {@link LineRowWriter} writes it. */
public final class LineRowJson {
    private static final JsonFactory JSON = new JsonFactory();
    static final String LABEL_PREFIX = "label_";

    private LineRowJson() {}

    public static LineRow read(byte[] record) throws BadRecordException {
        Map<String, String> values = new HashMap<>();
        try (JsonParser json = JSON.createParser(record)) {
            if (json.nextToken() != JsonToken.START_OBJECT) throw new BadRecordException("it is not a JSON object");
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                if (json.nextToken().isScalarValue()) values.put(name, json.getValueAsString());
                json.skipChildren();
            }
            Fields fields = new Fields(values);
            BadRecordException.checkFormat(fields.count("format"));
            return new LineRow(fields.series(), fields.site(), fields.counts());
        } catch (IOException | DateTimeException | ArithmeticException | NumberFormatException e) {
            throw new BadRecordException("it is not a row of counts", e);
        }
    }

    private record Fields(Map<String, String> values) {
        Series series() {
            Map<String, String> labels = new TreeMap<>();
            values.forEach((name, value) -> {
                if (name.startsWith(LABEL_PREFIX)) labels.put(name.substring(LABEL_PREFIX.length()), value);
            });
            long windowStartMillis = Instant.parse(orEmpty("window")).toEpochMilli();
            return new Series(
                    windowStartMillis,
                    orEmpty("service"),
                    orEmpty("version"),
                    labels,
                    orEmpty("event"),
                    orEmpty("unit"));
        }

        Site site() throws BadRecordException {
            SourceFunction function = new SourceFunction(
                    values.get("function"),
                    values.get("function_file"),
                    number("function_line"),
                    number("function_column"));
            Position position = new Position(
                    function,
                    values.get("file"),
                    number("line"),
                    number("column"),
                    number("bytecode_index"),
                    flag("hidden"),
                    flag("inferred"),
                    null);
            String offset = values.get("offset");
            return new Site(
                    position,
                    Kind.ofLabel(values.get("kind")),
                    values.get("tier"),
                    flag("uncertain"),
                    values.get("module"),
                    values.get("build_id"),
                    offset == null ? null : Long.parseUnsignedLong(offset.replace("0x", ""), 16),
                    Reason.ofLabel(values.get("reason")),
                    values.containsKey("mapping_size")
                            ? new FileMapping(count("mapping_offset"), count("mapping_size"))
                            : null);
        }

        Counts counts() {
            return new Counts(
                    count("self"),
                    count("charged"),
                    count("total"),
                    count("self_weight"),
                    count("charged_weight"),
                    count("total_weight"),
                    count("unconfirmed"),
                    count("broken"),
                    count("shed"));
        }

        String orEmpty(String name) {
            return requireNonNullElse(values.get(name), "");
        }

        @Nullable
        Integer number(String name) {
            String value = values.get(name);
            return value == null ? null : Integer.valueOf(value);
        }

        long count(String name) {
            return Long.parseLong(requireNonNullElse(values.get(name), "0"));
        }

        boolean flag(String name) {
            return Boolean.parseBoolean(values.get(name));
        }
    }
}
