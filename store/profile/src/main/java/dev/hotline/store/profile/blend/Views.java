package dev.hotline.store.profile.blend;

import dev.hotline.model.EventType;
import dev.hotline.protocol.event.Measure;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** The views that some events offer. A view is named like an event, and takes in those that differ only in their marks. */
public final class Views {
    /** All the events of CPU time together. */
    public static final EventType ALL_CPU =
            new EventType("all-cpu", Measure.NANOSECONDS, Measure.CPU_TIME, true, false);

    private static final Comparator<EventType> DEFAULT_FIRST = Comparator.comparing(EventType::secondary)
            .thenComparing(view -> view.measure() != Measure.CPU_TIME)
            .thenComparing(view -> !view.isOfProcessor())
            .thenComparing(view -> view.measure() == Measure.SINCE_START)
            .thenComparing(EventType::name)
            .thenComparing(EventType::unit)
            .thenComparing(EventType::measure);

    private Views() {}

    /** The default comes first. Where there are several events of CPU time, {@link #ALL_CPU} comes right before them. */
    public static List<EventType> of(Collection<EventType> events) {
        List<EventType> views =
                events.stream()
                        .collect(Collectors.toMap(Views::keyOf, Views::inWholeUnits, Views::both))
                        .values()
                        .stream()
                        .sorted(DEFAULT_FIRST)
                        .collect(Collectors.toCollection(ArrayList::new));
        List<EventType> ofCpu =
                views.stream().filter(view -> takesIn(ALL_CPU, view)).toList();
        if (ofCpu.size() > 1)
            views.add(views.indexOf(ofCpu.getFirst()), ofCpu.stream().reduce(ALL_CPU, Views::both));
        return views;
    }

    /** Whether a user who asks for that name means this view. With one event of CPU time, {@link #ALL_CPU} is that one. */
    public static boolean isCalled(EventType view, String name) {
        return view.name().equals(name) || (name.equals(ALL_CPU.name()) && view.measure() == Measure.CPU_TIME);
    }

    public static boolean isAllCpu(EventType view) {
        return keyOf(view).equals(ALL_CPU);
    }

    public static boolean takesIn(EventType view, EventType event) {
        return isAllCpu(view)
                ? event.measure() == Measure.CPU_TIME
                : keyOf(view).equals(keyOf(event));
    }

    static boolean isInMillionths(EventType event) {
        return event.unit().equals(Measure.MICROSAMPLES);
    }

    private static EventType inWholeUnits(EventType event) {
        return isInMillionths(event)
                ? new EventType(event.name(), "samples", event.measure(), event.counted(), event.secondary())
                : event;
    }

    private static EventType keyOf(EventType event) {
        return new EventType(event.name(), inWholeUnits(event).unit(), event.measure(), true, false);
    }

    private static EventType both(EventType view, EventType other) {
        return new EventType(
                view.name(),
                view.unit(),
                view.measure(),
                view.counted() && other.counted(),
                view.secondary() && other.secondary());
    }
}
