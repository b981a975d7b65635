package dev.hotline.store.history.kafka;

import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.store.history.Upkeep;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Decides when the history's upkeep runs. For the thread that writes. */
final class UpkeepRounds implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofMinutes(5);

    /** Counts are dropped only after this long, so that an operator can take back a mistaken retention. */
    private static final Duration DROP_NOTICE = Duration.ofMinutes(1);

    /** While it catches up, so that a roll-up stays short and the size stays near its limit. */
    private static final int MOST_ROWS = 10_000_000;

    private final Upkeep upkeep;
    private final HostClock clock;
    private final Consumer<Warning> warnings;
    private final Schedule schedule;
    private final ExecutorService beside = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("hotline-upkeep").daemon().factory());
    private Future<?> round = CompletableFuture.completedFuture(null);
    private boolean hasGivenNotice;
    private boolean isUnderNotice;
    private long rowsSince;
    private volatile double sizeBytes = Double.NaN;

    UpkeepRounds(Upkeep upkeep, HostClock clock, MeterRegistry registry, Consumer<Warning> warnings) {
        this.upkeep = upkeep;
        this.clock = clock;
        this.warnings = warnings;
        schedule = new Schedule(clock, INTERVAL);
        Gauge.builder("hotline.history.bytes", () -> sizeBytes)
                .description("What the history holds")
                .register(registry);
    }

    /** Only the first call that succeeds does anything. */
    void giveNotice() {
        if (hasGivenNotice) return;
        isUnderNotice = upkeep.giveNotice(clock.wall().instant(), DROP_NOTICE);
        hasGivenNotice = true;
        if (isUnderNotice) schedule.dueIn(DROP_NOTICE);
    }

    void stored(long rowCount) {
        rowsSince += rowCount;
    }

    /** For a history's only writer, between its commits. */
    void runIfDue() {
        if (!schedule.isDue() && (isUnderNotice || rowsSince < MOST_ROWS)) return;
        isUnderNotice = false;
        rowsSince = 0;
        run();
    }

    /** For one of several writers. A round may take longer than its group would wait, so it has a thread of its own. */
    void startIfDue(boolean isInCharge) {
        if (!isInCharge) sizeBytes = Double.NaN;
        if (!isInCharge || !round.isDone() || !schedule.isDue()) return;
        round = beside.submit(() -> {
            try {
                run();
            } catch (RuntimeException | OutOfMemoryError e) {
                if (!beside.isShutdown())
                    warnings.accept(Warning.of(
                            Warning.Kind.OUTAGE,
                            "the history's upkeep will be tried again in " + INTERVAL.toMinutes() + " minutes: "
                                    + e.getMessage()));
            }
        });
    }

    private void run() {
        upkeep.run(clock.wall().instant()).ifPresent(bytes -> sizeBytes = (double) bytes);
    }

    @Override
    public void close() {
        beside.shutdownNow();
    }
}
