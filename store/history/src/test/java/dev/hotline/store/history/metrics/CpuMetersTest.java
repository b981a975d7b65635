package dev.hotline.store.history.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CpuMetersTest {
    private static final long SECOND = 1_000_000_000;

    private final MeterRegistry registry = new SimpleMeterRegistry();
    private Instant now = Instant.parse("2026-03-01T22:00:00Z");
    private final CpuMeters meters = new CpuMeters(registry, () -> now);

    private void add(String service, String event, int line, long nanos) {
        meters.add(new LineRow(
                new Series(now.toEpochMilli(), service, "", Map.of(), EventType.implied(event, "nanoseconds")),
                Site.NOWHERE.withPosition(Position.at(SourceFunction.named("f"), "a.js", line, null)),
                new Counts(1, 1, 1, nanos, nanos, nanos)));
    }

    private double sumOf(String name) {
        return registry.find(name).counters().stream()
                .mapToDouble(Counter::count)
                .sum();
    }

    @Test
    void seriesAreCappedAndTheRestIsOther() {
        for (int service = 0; service < 600; service++) {
            for (int line = 1; line <= 20; line++) add("s" + service, "cpu", line, line * SECOND);
        }
        add("s0", "lock", 1, SECOND);
        meters.commit();

        assertThat(registry.find("hotline.cpu.seconds").counters()).hasSize(501);
        assertThat(registry.find("hotline.line.cpu.seconds").counters()).hasSize(500 * 11 + 1);
        assertThat(sumOf("hotline.cpu.seconds")).isEqualTo(600 * 210).isEqualTo(sumOf("hotline.line.cpu.seconds"));
        assertThat(registry.get("hotline.cpu.seconds")
                        .tag("service", "other")
                        .counter()
                        .count())
                .isEqualTo(100 * 210);
    }

    @Test
    void lineThatTurnsHotTakesASeat() {
        for (int line = 1; line <= 10; line++) add("shop", "cpu", line, 10 * SECOND);
        meters.commit();
        now = now.plusSeconds(600);
        add("shop", "cpu", 99, 20 * SECOND);
        meters.commit();

        assertThat(registry.get("hotline.line.cpu.seconds")
                        .tag("position", "a.js:99")
                        .counter()
                        .count())
                .isEqualTo(20);
        assertThat(registry.find("hotline.line.cpu.seconds")
                        .tag("service", "shop")
                        .counters())
                .hasSize(11);
    }
}
