package dev.hotline.formats.jfr;

import com.google.protobuf.ByteString;
import dev.hotline.formats.imported.Messages;
import dev.hotline.formats.jfr.chunk.Struct;
import dev.hotline.model.Limits;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.Pyroscope;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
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
    void addTo(Map<String, String> labels, Pyroscope.JfrContexts contexts) {
        HexFormat hex = HexFormat.of();
        LongFunction<String> text =
                key -> Labels.clip(Messages.textOf(contexts.getStringsOrDefault(key, ByteString.EMPTY)));
        BiConsumer<String, String> add = (name, value) -> {
            if (!name.isEmpty() && !value.isEmpty() && labels.size() < Limits.MAX_LABELS) labels.put(name, value);
        };
        if (spanId != 0) add.accept(Labels.SPAN_ID, hex.toHexDigits(spanId));
        if ((traceIdHigh | traceIdLow) != 0)
            add.accept(Labels.TRACE_ID, hex.toHexDigits(traceIdHigh) + hex.toHexDigits(traceIdLow));
        if (spanNameId != 0) add.accept("span_name", text.apply(spanNameId));
        contexts
                .getContextsOrDefault(id, Pyroscope.JfrContexts.Context.getDefaultInstance())
                .getValuesByNameMap()
                .entrySet()
                .stream()
                .limit(Limits.MAX_LABELS)
                .forEach(label -> add.accept(text.apply(label.getKey()), text.apply(label.getValue())));
    }
}
