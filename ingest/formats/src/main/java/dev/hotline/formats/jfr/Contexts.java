package dev.hotline.formats.jfr;

import dev.hotline.formats.flat.Flat;
import dev.hotline.model.Limits;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.Pyroscope;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;

/** The labels that Pyroscope's client sends beside a JFR file, whose samples have only their ids. */
public final class Contexts {
    public static final Contexts NONE = new Contexts();

    // The fields of an entry in any of protobuf's maps.
    private static final int KEY = 1;
    private static final int VALUE = 2;

    private static final int HEAP_BYTES_PER_ENTRY = 150;

    private final Map<Long, List<Flat>> labelsById = new HashMap<>();
    private final Map<Long, String> strings = new HashMap<>();

    private Contexts() {}

    public static Contexts read(byte[] content, LongConsumer heap) {
        Flat stated = Flat.parse(content, Pyroscope.JfrContexts.getDescriptor(), "list of labels", heap);
        List<Flat> contexts = stated.messages(Pyroscope.JfrContexts.CONTEXTS_FIELD_NUMBER);
        List<Flat> strings = stated.messages(Pyroscope.JfrContexts.STRINGS_FIELD_NUMBER);
        heap.accept(HEAP_BYTES_PER_ENTRY * ((long) contexts.size() + strings.size()));
        Contexts all = new Contexts();
        for (Flat each : contexts)
            all.labelsById.put(
                    each.number(KEY),
                    each.message(VALUE).messages(Pyroscope.JfrContexts.Context.VALUES_BY_NAME_FIELD_NUMBER));
        for (Flat each : strings) all.strings.put(each.number(KEY), Labels.clip(each.text(VALUE)));
        return all;
    }

    /** Empty if there is none. */
    String string(long id) {
        return strings.getOrDefault(id, "");
    }

    void forEachLabel(long id, BiConsumer<String, String> action) {
        labelsById.getOrDefault(id, List.of()).stream()
                .limit(Limits.MAX_LABELS)
                .forEach(label -> action.accept(string(label.number(KEY)), string(label.number(VALUE))));
    }
}
