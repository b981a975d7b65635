package dev.hotline.bench;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The two simulated fleets. */
enum FleetKind {
    /** Long-lived processes with equal tables and equal weights, and a resolver that is tuned for them. */
    UNIFORM(100, List.of("typescript", "javac", "acorn", "cpython"), Duration.ofSeconds(60), Set.of()),
    /**
     * With the resolver's default flush, a kept label, and all that is untidy in real traffic. A hundred of its services
     * would not fit the memory or the disk of the machine that the uniform fleet needs.
     */
    EVERYDAY(
            20,
            List.of("typescript", "javac", "acorn", "stack-copies", "python-frames"),
            Duration.ofSeconds(10),
            Set.of(FleetKind.ZONE_LABEL));

    static final String ZONE_LABEL = "zone";

    @SuppressWarnings("ImmutableEnumChecker") // It is unmodifiable, as the set is.
    final List<String> programs;

    final int serviceCount;
    final Duration flushInterval;

    @SuppressWarnings("ImmutableEnumChecker")
    final Set<String> keptLabels;

    FleetKind(int serviceCount, List<String> programs, Duration flushInterval, Set<String> keptLabels) {
        this.serviceCount = serviceCount;
        this.programs = programs;
        this.flushInterval = flushInterval;
        this.keptLabels = keptLabels;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
