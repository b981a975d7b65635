package dev.hotline.app.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.hotline.model.Amount;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Profile;
import dev.hotline.store.profile.Summary;
import dev.hotline.store.profile.blend.Scale;
import dev.hotline.store.profile.export.Records;
import dev.hotline.store.profile.export.SummaryFields;
import dev.hotline.store.profile.export.View;
import java.io.IOException;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One JSON object on one line: a summary of each event, and every row. An unknown part is null. */
public final class JsonReport {
    private JsonReport() {}

    public static void print(Profile profile, View view, Writer out) throws IOException {
        try (JsonGenerator json =
                new JsonFactory().createGenerator(out).disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)) {
            json.writeStartObject();
            json.writeArrayFieldStart("events");
            for (EventProfile event : profile.events()) write(summaryOf(event), json);
            json.writeEndArray();
            json.writeArrayFieldStart("rows");
            List<Records.Column> columns = Records.columns(view);
            Records.forEach(profile.events(), view, item -> {
                json.writeStartObject();
                for (Records.Column column : columns)
                    json.writePOJOField(column.name(), column.value().apply(item));
                json.writeEndObject();
            });
            json.writeEndArray();
            json.writeEndObject();
        }
        out.write('\n');
    }

    private static Map<String, Object> summaryOf(EventProfile event) {
        Summary summary = event.summary();
        Scale scale = event.scale();
        Map<String, Amount> split = new LinkedHashMap<>();
        if (event.hasSplit()) event.activities().forEach((activity, amount) -> split.put(activity.label(), amount));
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("event", event.name());
        fields.put("unit", event.unit());
        fields.put("measure", event.type().measure().label());
        fields.put("counted", event.type().counted());
        fields.put("events", event.heading().events());
        fields.put("left_out", event.heading().leftOut());
        fields.putAll(SummaryFields.of(summary, scale));
        fields.put("split", SummaryFields.numbersOf(split, amount -> scale.samples(amount.samples())));
        fields.put("split_weights", SummaryFields.numbersOf(split, amount -> scale.weight(amount.weight())));
        fields.put("stacks_down_sampled", summary.stacksDownSampled());
        return fields;
    }

    /** An object mapper would do this too, but takes a noticeable part of a short run to start. */
    private static void write(Object value, JsonGenerator json) throws IOException {
        switch (value) {
            case Map<?, ?> fields -> {
                json.writeStartObject();
                for (Map.Entry<?, ?> field : fields.entrySet()) {
                    json.writeFieldName(String.valueOf(field.getKey()));
                    write(field.getValue(), json);
                }
                json.writeEndObject();
            }
            case List<?> items -> {
                json.writeStartArray();
                for (Object item : items) write(item, json);
                json.writeEndArray();
            }
            default -> json.writePOJO(value);
        }
    }
}
