package dev.hotline.store.history.kafka;

import dev.hotline.model.HostClock;
import java.time.Duration;

/** Due at once, and then after each interval. */
final class Schedule {
    private final HostClock clock;
    private final long intervalNanos;
    private long dueNanos;

    Schedule(HostClock clock, Duration interval) {
        this.clock = clock;
        intervalNanos = interval.toNanos();
        dueNanos = clock.nowNanos();
    }

    boolean isDue() {
        long nowNanos = clock.nowNanos();
        if (nowNanos - dueNanos < 0) return false;
        dueNanos = nowNanos + intervalNanos;
        return true;
    }

    void dueIn(Duration wait) {
        dueNanos = clock.nowNanos() + wait.toNanos();
    }
}
