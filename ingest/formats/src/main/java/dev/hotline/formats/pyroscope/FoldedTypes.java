package dev.hotline.formats.pyroscope;

import dev.hotline.producer.Event;
import dev.hotline.protocol.event.Measure;
import org.jspecify.annotations.Nullable;

/** What the counts of folded stacks are of. Their application's name ends in that, as {@code shop.alloc_space} does. */
final class FoldedTypes {
    static final String DEFAULT = "cpu";
    private static final String COUNT = "samples";
    private static final String BYTES = "bytes";
    private static final Event CPU = new Event("cpu", Measure.NANOSECONDS, Measure.CPU_TIME);
    private static final Event WALL = new Event("wall", Measure.NANOSECONDS, Measure.TIME);

    private FoldedTypes() {}

    /** Null if the ending is a part of the name. An event of time that is counted has a period to each count. */
    static @Nullable Event eventOf(String ending) {
        return switch (ending) {
            case "cpu", "itimer" -> CPU;
            case "wall" -> WALL;
            case "inuse_space" -> new Event(ending, BYTES, Measure.LEVEL).uncounted();
            case "inuse_objects", "goroutines", "live" -> new Event(ending, COUNT, Measure.LEVEL).uncounted();
            case "alloc_space", "alloc_in_new_tlab_bytes", "alloc_outside_tlab_bytes" ->
                new Event(ending, BYTES, Measure.AMOUNT).uncounted();
            case "alloc_objects",
                    "alloc_in_new_tlab_objects",
                    "alloc_outside_tlab_objects",
                    "mutex_count",
                    "block_count",
                    "lock_count",
                    "exceptions" -> new Event(ending, COUNT, Measure.AMOUNT).uncounted();
            case "mutex_duration", "block_duration", "lock_duration" ->
                new Event(ending, Measure.NANOSECONDS, Measure.TIME).uncounted();
            default -> null;
        };
    }
}
