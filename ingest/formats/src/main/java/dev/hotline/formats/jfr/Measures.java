package dev.hotline.formats.jfr;

import static dev.hotline.protocol.event.Measure.AMOUNT;
import static dev.hotline.protocol.event.Measure.CPU_TIME;
import static dev.hotline.protocol.event.Measure.LEVEL;
import static dev.hotline.protocol.event.Measure.NANOSECONDS;
import static dev.hotline.protocol.event.Measure.TIME;
import static java.util.Objects.requireNonNullElse;

import dev.hotline.formats.jfr.chunk.Struct;
import dev.hotline.model.EventType;
import dev.hotline.producer.Event;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Which of one chunk's events are samples, of what, and how much each stands for. */
final class Measures {
    private static final String BYTES = "bytes";
    private static final String SAMPLES = "samples";
    private static final Event CPU = new Event("cpu", NANOSECONDS, CPU_TIME);
    private static final Event JDK_CPU = new Event("cpu-time", NANOSECONDS, CPU_TIME);
    private static final Event EXECUTION = new Event("execution", SAMPLES, AMOUNT);
    private static final Event WALL = new Event("wall", NANOSECONDS, TIME);
    private static final Event LOCK = new Event("lock", NANOSECONDS, TIME);
    private static final Event NATIVE_LOCK = new Event("native-lock", NANOSECONDS, TIME);
    private static final Event PARK = new Event("park", NANOSECONDS, TIME);
    private static final Event ALLOC = new Event("alloc", BYTES, AMOUNT);
    /** The JDK may have sampled the same allocations into the same file, and under one name they would count twice. */
    private static final Event DATADOG_ALLOC = new Event("datadog-alloc", BYTES, AMOUNT);

    private static final Event MALLOC = new Event("malloc", BYTES, AMOUNT);
    private static final Event LIVE = new Event("live", BYTES, LEVEL);
    private static final Event DEOPTIMIZATION = new Event(EventType.DEOPT_EVENT, "events", AMOUNT);

    private static final Set<String> CPU_NAMES = Set.of("cpu", "cpu-clock", "ctimer", "itimer");
    private static final long DEFAULT_CPU_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long DEFAULT_WALL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long DEFAULT_ALLOC_BYTES = (512 << 10) - 1;
    /** The kernel's CPU timers fire only at its tick, which is this long at the most. */
    private static final long LONGEST_TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** Where a thread stood as its stack was taken. */
    enum Moment {
        /** A timer stopped it, at any instruction. */
        ANYWHERE,
        /** At an allocation or a wait, which the VM knows the bytecode of. */
        IN_JAVA,
        AT_MONITOR,
        AT_DEOPTIMIZATION,
        /** In a C library's function that the profiler has replaced. */
        IN_HOOK
    }

    /** The weight is exact for all that a sample may weigh, and cannot overflow. */
    record Measured(Event event, double weight, Moment moment) {}

    private final Writer writer;
    private final Settings settings;
    private final boolean hasTlabEvents;

    Measures(Writer writer, Settings settings, boolean hasTlabEvents) {
        this.writer = writer;
        this.settings = settings;
        this.hasTlabEvents = hasTlabEvents;
    }

    /** Null for an event that is no sample, or would count again what others do. */
    @Nullable
    Measured of(Struct event) {
        return switch (event.type().name()) {
            // The JDK takes a few running threads at each turn, so its period is no thread's time.
            case "jdk.ExecutionSample" ->
                writer == Writer.JDK ? new Measured(EXECUTION, 1, Moment.ANYWHERE) : ofExecution(event);
            case "jdk.CPUTimeSample" -> new Measured(JDK_CPU, event.spanNanos("samplingPeriod"), Moment.ANYWHERE);
            case "profiler.WallClockSample" -> periods(WALL, amount(event, "samples"), wallNanos());
            case "datadog.ExecutionSample" ->
                periods(CPU, amount(event, "weight"), cpuNanos("datadog.ExecutionSample#interval"));
            case "datadog.MethodSample" ->
                periods(
                        WALL,
                        amount(event, "weight"),
                        settings.number("datadog.MethodSample#interval", DEFAULT_WALL_NANOS));
            case "jdk.ObjectAllocationSample" -> hasTlabEvents ? null : inJava(ALLOC, amount(event, "weight"));
            case "jdk.ObjectAllocationInNewTLAB" -> inJava(ALLOC, amount(event, "tlabSize"));
            case "jdk.ObjectAllocationOutsideTLAB" -> inJava(ALLOC, amount(event, "allocationSize"));
            // Datadog's weight is the number of objects that the sampled one stands for.
            case "datadog.ObjectSample" -> inJava(DATADOG_ALLOC, amount(event, "size") * amount(event, "weight"));
            case "datadog.HeapLiveObject" -> inJava(LIVE, amount(event, "size") * amount(event, "weight"));
            case "profiler.LiveObject" ->
                inJava(LIVE, bytesStoodFor(event, "allocationSize", settings.number("alloc", DEFAULT_ALLOC_BYTES)));
            case "profiler.Malloc" ->
                new Measured(MALLOC, bytesStoodFor(event, "size", settings.number("nativemem", 0)), Moment.IN_HOOK);
            case "profiler.NativeLock" -> new Measured(NATIVE_LOCK, (double) event.durationNanos(), Moment.IN_HOOK);
            // async-profiler keeps only the parks that wait for a lock, and the JDK an idle pool's too.
            case "jdk.ThreadPark" -> inJava(writer == Writer.JDK ? PARK : LOCK, (double) event.durationNanos());
            case "jdk.JavaMonitorEnter" -> new Measured(LOCK, (double) event.durationNanos(), Moment.AT_MONITOR);
            case "jdk.Deoptimization" -> new Measured(DEOPTIMIZATION, 1, Moment.AT_DEOPTIMIZATION);
            default -> null;
        };
    }

    private static double amount(Struct event, String fieldName) {
        return event.fraction(event.type().number(fieldName));
    }

    private static Measured inJava(Event event, double weight) {
        return new Measured(event, weight, Moment.IN_JAVA);
    }

    /** async-profiler takes one allocation in each interval, and states only that one's own size. */
    private static double bytesStoodFor(Struct event, String fieldName, OptionalLong intervalBytes) {
        return Math.max(amount(event, fieldName), (double) intervalBytes.orElse(0));
    }

    /** With no period that can be trusted, they stay bare samples. */
    private static Measured periods(Event timed, double count, OptionalLong periodNanos) {
        return periodNanos.isPresent()
                ? new Measured(timed, count * (double) periodNanos.getAsLong(), Moment.ANYWHERE)
                : new Measured(new Event(timed.name(), SAMPLES, AMOUNT), count, Moment.ANYWHERE);
    }

    private Measured ofExecution(Struct sample) {
        String name = requireNonNullElse(settings.text("event"), "cpu");
        if (name.isEmpty()
                || name.equals("wall")
                || (settings.number("wall", 0).orElse(0) > 0 && !"STATE_DEFAULT".equals(sample.text("state"))))
            return periods(WALL, 1, wallNanos());
        return CPU_NAMES.contains(name)
                ? periods(CPU, 1, cpuNanos("jdk.ExecutionSample#interval"))
                : new Measured(new Event(name, SAMPLES, AMOUNT), 1, Moment.ANYWHERE);
    }

    private OptionalLong cpuNanos(String setting) {
        OptionalLong periodNanos = settings.number(setting, DEFAULT_CPU_NANOS);
        boolean keepsPeriod = "perf_events".equals(settings.text("engine"))
                || "PerfEvents".equals(settings.text("cpuEngine"))
                || periodNanos.orElse(0) >= LONGEST_TICK_NANOS;
        return keepsPeriod ? periodNanos : OptionalLong.empty();
    }

    private OptionalLong wallNanos() {
        OptionalLong own = settings.number("wall", 0);
        if (own.orElse(0) > 0) return own;
        if ("wall".equals(settings.text("event"))) return settings.number("interval", DEFAULT_WALL_NANOS);
        return settings.text("event") == null && own.isEmpty() ? own : OptionalLong.of(DEFAULT_WALL_NANOS);
    }
}
