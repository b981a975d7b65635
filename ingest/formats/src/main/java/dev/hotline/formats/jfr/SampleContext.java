package dev.hotline.formats.jfr;

import dev.hotline.formats.jfr.chunk.Struct;
import dev.hotline.model.Limits;
import dev.hotline.protocol.Labels;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What Pyroscope's build of async-profiler adds to a sample: its span, and the ids of its labels. Each is 0 for none. */
record SampleContext(long id, long spanId, long spanNameId, long traceIdHigh, long traceIdLow) {
    private static final SampleContext NONE = new SampleContext(0, 0, 0, 0, 0);

    static @Nullable SampleContext of(Struct event) {
        if (!event.type().has("contextId")) return null;
        ToLongFunction<String> field = name -> event.type().has(name) ? event.number(name) : 0;
        SampleContext context = new SampleContext(
                field.applyAsLong("contextId"),
                field.applyAsLong("spanId"),
                field.applyAsLong("spanName"),
                field.applyAsLong("traceIdHi"),
                field.applyAsLong("traceIdLo"));
        return context.equals(NONE) ? null : context;
    }

    /** Past the limit on labels, the last ones are left out. */
    void addTo(Map<String, String> labels, Contexts contexts) {
        HexFormat hex = HexFormat.of();
        BiConsumer<String, String> add = (name, value) -> {
            if (!name.isEmpty() && !value.isEmpty() && labels.size() < Limits.MAX_LABELS) labels.put(name, value);
        };
        if (spanId != 0) add.accept(Labels.SPAN_ID, hex.toHexDigits(spanId));
        if ((traceIdHigh | traceIdLow) != 0)
            add.accept(Labels.TRACE_ID, hex.toHexDigits(traceIdHigh) + hex.toHexDigits(traceIdLow));
        if (spanNameId != 0) add.accept("span_name", contexts.string(spanNameId));
        contexts.forEachLabel(id, add);
    }
}
