package dev.hotline.store.history.db;

import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** A service or a version, from the start of its first window to the end of its last. */
public record Seen(String name, Instant first, Instant last) {
    public static Seen between(String name, int firstMinute, int lastMinute) {
        return new Seen(name, Minutes.startOf(firstMinute), Minutes.startOf(lastMinute + 1));
    }

    public Seen and(Seen other) {
        return new Seen(name, Collections.min(List.of(first, other.first)), Collections.max(List.of(last, other.last)));
    }
}
