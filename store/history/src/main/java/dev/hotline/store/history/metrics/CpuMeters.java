package dev.hotline.store.history.metrics;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Limits;
import dev.hotline.model.LineRow;
import dev.hotline.model.Series;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.event.Measure;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Counters of CPU seconds for the busiest services and their hottest lines. What has no series of its own counts as
 * {@code other}, so a service's lines add up to the service, and no counter ever falls. For one thread.
 */
public final class CpuMeters {
    static final int MAX_SERVICES = 500;
    static final int LINES_PER_SERVICE = 10;
    private static final int MAX_LABEL_CHARS = 200;
    private static final String OTHER = "other";

    /** A history that catches up would otherwise show days of work as one burst. */
    private static final Duration MAX_AGE = Duration.ofHours(1);

    private record Service(String name, String event) {}

    private record Line(String position, String function) {
        static final Line OTHERS = new Line(OTHER, "");

        static Line of(Position at) {
            return new Line(
                    at.file() == null || at.line() == null ? "(no line)" : endOf(at.file()) + ":" + at.line(),
                    Limits.clip(Objects.toString(at.function().name(), ""), MAX_LABEL_CHARS));
        }

        Tags tags() {
            return Tags.of("position", position, "function", function);
        }

        private static String endOf(String path) {
            return path.length() <= MAX_LABEL_CHARS
                    ? path
                    : "…" + path.substring(path.offsetByCodePoints(path.length(), -MAX_LABEL_CHARS / 2));
        }
    }

    private final MeterRegistry registry;
    private final InstantSource clock;
    private final Leaders<Service> busiest = new Leaders<>(MAX_SERVICES);
    private final Map<Service, Meters> services = new HashMap<>();
    private final Meters others;
    private final Map<Service, Map<Line, Double>> pendingSeconds = new HashMap<>();
    private long oldestMillis;

    public CpuMeters(MeterRegistry registry, InstantSource clock) {
        this.registry = registry;
        this.clock = clock;
        others = new Meters(new Service(OTHER, ""));
        oldestMillis = clock.millis() - MAX_AGE.toMillis();
    }

    /** How every metric names a line. */
    public static Tags tagsOf(Position at) {
        return Line.of(at).tags();
    }

    /** It shows at the next {@link #commit}. Only events that sample CPU time count. */
    public void add(LineRow row) {
        Series series = row.series();
        if (row.counts().chargedWeight() <= 0 || series.windowStartMillis() < oldestMillis) return;
        if (series.type().measure() != Measure.CPU_TIME) return;
        pendingSeconds
                .computeIfAbsent(new Service(series.service(), series.type().name()), _ -> new HashMap<>())
                .merge(Line.of(row.site().position()), (double) row.counts().chargedWeight() / 1e9, Double::sum);
    }

    public void forgetPending() {
        pendingSeconds.clear();
    }

    public void commit() {
        long nowMillis = clock.millis();
        oldestMillis = nowMillis - MAX_AGE.toMillis();
        Map<Service, Double> seconds = new HashMap<>();
        pendingSeconds.forEach((service, lines) -> seconds.put(
                service, lines.values().stream().mapToDouble(each -> each).sum()));
        Set<Service> seated = busiest.elect(seconds, nowMillis);
        for (Service service : List.copyOf(services.keySet())) {
            if (!seated.contains(service))
                requireNonNull(services.remove(service)).remove();
        }
        pendingSeconds.forEach((service, lines) -> {
            if (seated.contains(service))
                services.computeIfAbsent(service, Meters::new).add(lines, nowMillis);
            else lines.values().forEach(each -> others.add(Line.OTHERS, each));
        });
        pendingSeconds.clear();
    }

    private final class Meters {
        private final Tags tags;
        private final Counter all;
        private final Leaders<Line> hottest = new Leaders<>(LINES_PER_SERVICE);
        private final Map<Line, Counter> lines = new HashMap<>();

        Meters(Service service) {
            tags = Tags.of("service", service.name, "event", service.event);
            all = Counter.builder("hotline.cpu.seconds")
                    .description("CPU time that was sampled")
                    .tags(tags)
                    .register(registry);
            add(Line.OTHERS, 0);
        }

        void add(Map<Line, Double> seconds, long nowMillis) {
            Set<Line> seated = hottest.elect(seconds, nowMillis);
            for (Line line : List.copyOf(lines.keySet())) {
                if (!seated.contains(line) && !line.equals(Line.OTHERS))
                    registry.remove(requireNonNull(lines.remove(line)));
            }
            seconds.forEach((line, amount) -> add(seated.contains(line) ? line : Line.OTHERS, amount));
        }

        void add(Line line, double seconds) {
            all.increment(seconds);
            lines.computeIfAbsent(
                            line,
                            _ -> Counter.builder("hotline.line.cpu.seconds")
                                    .description("CPU time that is charged to a line")
                                    .tags(tags.and(line.tags()))
                                    .register(registry))
                    .increment(seconds);
        }

        void remove() {
            registry.remove(all);
            lines.values().forEach(registry::remove);
        }
    }
}
