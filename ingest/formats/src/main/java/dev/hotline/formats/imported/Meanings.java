package dev.hotline.formats.imported;

import dev.hotline.model.EventType;
import dev.hotline.producer.Event;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.event.Measure;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** What the writers of pprof and OTLP mean by their names. Neither format says whether a value adds up over time. */
final class Meanings {
    private static final Pattern MORE_LEVELS = Pattern.compile("(?s)(inuse|live|heap[-_]live)([-_].*)?|goroutineleak");

    /** Go and gperftools sum these from the start of the process, and state a duration only for a difference. */
    private static final Set<String> SUMS =
            Set.of("alloc_space", "alloc_objects", "delay", "contentions", "mutex_delay", "threadcreate");

    private static final Pattern SAMPLE_COUNT = Pattern.compile("(?s)(.*[-_])?samples?|");

    /** Datadog scales these up to all the objects, though it calls them samples. */
    private static final Pattern SCALED_COUNT = Pattern.compile("(alloc|heap-live)-samples");

    private Meanings() {}

    /** Whether a count is of samples that were taken. Objects and contentions are scaled up from a few. */
    static boolean countsSamples(ValueType count) {
        return count.namesTimer()
                || (SAMPLE_COUNT.matcher(count.name()).matches()
                        && !SCALED_COUNT.matcher(count.name()).matches());
    }

    /** {@code siblings} has the types of all that the writer took at once. */
    static Event eventOf(ValueType stated, boolean counted, SampleTable table, Set<ValueType> siblings) {
        ValueType type = stated.normalized();
        String name = type.name();
        for (Measure measure : table.comments().isEmpty() ? List.<Measure>of() : List.of(Measure.values())) {
            for (boolean isCounted : new boolean[] {true, false}) {
                if (table.comments()
                                .contains(new EventType(name, type.unit(), measure, isCounted, false).asPprofComment())
                        && (measure != Measure.CPU_TIME || type.isTime()))
                    return new Event(name, type.unit(), measure, isCounted, false);
            }
        }
        boolean hasDuration = table.header().durationNanos() > 0;
        Measure measure = MORE_LEVELS.matcher(name).matches() ? Measure.LEVEL : Measure.impliedBy(name, type.unit());
        if (name.equals(ValueType.SAMPLES) && type.isTime()) measure = Measure.CPU_TIME;
        if (SUMS.contains(name) && !hasDuration && !table.header().isTimed()) measure = Measure.SINCE_START;
        boolean mayBeDifference = hasDuration && !table.hasOnlyTrueLevels();
        if (mayBeDifference && isGosLevel(stated, siblings)) {
            // With ?seconds=, Go subtracts one snapshot from the next. Another name keeps that apart from the level.
            name = Labels.clip(name + "_growth");
            measure = Measure.AMOUNT;
        } else if (mayBeDifference && name.equals("space") && siblings.contains(new ValueType("objects", "count"))) {
            // TCMalloc has the same names for its heap and for what was allocated during some seconds.
            measure = Measure.AMOUNT;
        }
        Event event = new Event(name, type.unit(), measure);
        return counted && !measure.isOfSnapshots() ? event : event.uncounted();
    }

    /** Other writers state a duration beside a true level, as Datadog does for {@code heap-space}. */
    private static boolean isGosLevel(ValueType type, Set<ValueType> siblings) {
        return switch (type.name()) {
            case "inuse_space", "inuse_objects" -> siblings.contains(new ValueType("alloc_objects", "count"));
            case "goroutine", "goroutineleak" -> type.unit().equals("count");
            default -> false;
        };
    }
}
