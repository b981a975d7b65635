package dev.hotline.app.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.hotline.protocol.sink.Reason;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Profile;
import dev.hotline.store.profile.Summary;
import dev.hotline.store.profile.export.Records;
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
            for (EventProfile event : profile.events()) writeSummary(event, json);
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

    private static void writeSummary(EventProfile event, JsonGenerator json) throws IOException {
        Summary summary = event.summary();
        json.writeStartObject();
        json.writeStringField("event", event.name());
        json.writeStringField("unit", event.unit());
        json.writeNumberField("samples", summary.samples());
        json.writeNumberField("weight", summary.weight());
        json.writeObjectFieldStart("unresolved");
        for (Reason reason : Reason.values())
            json.writeNumberField(reason.label(), summary.unresolved().getOrDefault(reason, 0L));
        json.writeEndObject();
        Map<String, Long> split = new LinkedHashMap<>();
        if (event.hasSplit()) event.activities().forEach((activity, samples) -> split.put(activity.label(), samples));
        writeCounts("split", split, json);
        json.writeNumberField("without_line", summary.withoutLine());
        writeCounts("without_symbols_by_module", summary.withoutSymbolsByModule(), json);
        writeCounts("without_line_by_module", summary.withoutLineByModule(), json);
        json.writeNumberField("uncertain", summary.uncertain());
        json.writeNumberField("inferred", summary.inferred());
        json.writeNumberField("unconfirmed", summary.unconfirmed());
        json.writeNumberField("broken", summary.broken());
        json.writeNumberField("shed", summary.shed());
        json.writeBooleanField("stacks_down_sampled", summary.stacksDownSampled());
        json.writeEndObject();
    }

    private static void writeCounts(String field, Map<String, Long> counts, JsonGenerator json) throws IOException {
        json.writeObjectFieldStart(field);
        for (Map.Entry<String, Long> count : counts.entrySet()) json.writeNumberField(count.getKey(), count.getValue());
        json.writeEndObject();
    }
}
