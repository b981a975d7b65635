package dev.hotline.perf.records;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.Limits;
import dev.hotline.producer.Event;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A recording's events, and which of them a record belongs to. */
final class PerfEvents {
    private final List<PerfEvent> events = new ArrayList<>();
    private final Long2ObjectHashMap<PerfEvent> byId = new Long2ObjectHashMap<>();

    /** Null unless there is exactly one event. */
    private @Nullable PerfEvent sole;

    void add(ByteBuffer attribute, ByteBuffer ids) {
        PerfEvent event = new PerfEvent(attribute);
        events.add(event);
        sole = events.size() == 1 ? event : null;
        for (int at = 0; at + Long.BYTES <= ids.limit(); at += Long.BYTES) byId.put(ids.getLong(at), event);
    }

    List<PerfEvent> all() {
        return events;
    }

    @Nullable
    PerfEvent withId(long id) {
        return byId.get(id);
    }

    /** perf puts the id in the same place for every event, so that it can be found before the event is known. */
    @Nullable
    PerfEvent ofSample(PerfRecord record) {
        if (sole != null || events.isEmpty()) return sole;
        int idAt = events.getFirst().idAt;
        return idAt == PerfEvent.ABSENT ? null : byId.get(record.longAt(idAt));
    }

    /** The time in the trailer of a record that is not a sample. */
    long timeOf(ByteBuffer record, long otherwise) {
        if (events.isEmpty()) return otherwise;
        PerfEvent event = events.getFirst();
        // Records that perf makes up itself have id 0, and the first event's layout.
        if (event.trailerIdFromEnd != PerfEvent.ABSENT) {
            event = requireNonNullElse(byId.get(record.getLong(record.limit() - event.trailerIdFromEnd)), event);
        }
        return event.trailerTimeFromEnd == PerfEvent.ABSENT
                ? otherwise
                : record.getLong(record.limit() - event.trailerTimeFromEnd);
    }

    /** Two events with one name, such as a probe given twice, are still counted apart. */
    Map<PerfEvent, Event> named() {
        Map<PerfEvent, Event> named = new HashMap<>();
        Map<String, Integer> uses = new HashMap<>();
        for (PerfEvent event : events) {
            String name = event.name.substring(0, Math.min(event.name.length(), Limits.MAX_LABEL_CHARS - 10));
            int use = uses.merge(name, 1, Integer::sum);
            named.put(event, event.toEvent(use == 1 ? name : name + " #" + use));
        }
        return named;
    }
}
