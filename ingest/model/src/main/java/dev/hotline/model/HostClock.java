package dev.hotline.model;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.LongSupplier;

/**
 * This host's two clocks.
 *
 * @param monotonic CLOCK_MONOTONIC in nanoseconds, by which perf and the runtimes time their records
 * @param wall by which files and requests are dated
 */
public record HostClock(LongSupplier monotonic, InstantSource wall) {
    public static HostClock system() {
        return new HostClock(System::nanoTime, InstantSource.system());
    }

    public long nowNanos() {
        return monotonic.getAsLong();
    }

    /** The wall time of a time on the monotonic clock. */
    public Instant dateOf(long timeNanos) {
        return wall.instant().minusNanos(nowNanos() - timeNanos);
    }

    public long unixNanosOf(long timeNanos) {
        return Duration.between(Instant.EPOCH, dateOf(timeNanos)).toNanos();
    }
}
