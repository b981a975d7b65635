package dev.hotline.host.perf;

import dev.hotline.model.Warning;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The CPU time that the kernel has counted for a target, beside what the samples stand for.
 *
 * @param lacksKernel whether this user may sample only the programs' own code
 * @param followsThreads whether each thread has a period of its own
 */
public record CpuAccount(long usedNanos, long sampledNanos, boolean lacksKernel, boolean followsThreads) {
    public static final CpuAccount EMPTY = new CpuAccount(0, 0, false, false);

    private static final double NOTABLE_SHARE = 0.1;
    /** Less than this may be just the periods that have not ended yet. */
    private static final long NOTABLE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Null unless a notable part was missed. */
    public @Nullable Warning warning() {
        long missedNanos = usedNanos - sampledNanos;
        if (missedNanos < NOTABLE_NANOS || (double) missedNanos < NOTABLE_SHARE * (double) usedNanos) return null;
        return Warning.of(
                Warning.Kind.LOSS,
                String.format(
                                Locale.ROOT,
                                "%.1f of %.1f CPU seconds were not sampled, and are in no share.",
                                (double) missedNanos / 1e9,
                                (double) usedNanos / 1e9)
                        + (lacksKernel
                                ? " Time in the kernel is sampled only for root, or after `sudo sysctl kernel.perf_event_paranoid=1`."
                                : "")
                        + (followsThreads
                                ? " A thread that runs for less than a period gets no sample: raise --frequency, or run `agent --cgroup` as root."
                                : ""));
    }
}
