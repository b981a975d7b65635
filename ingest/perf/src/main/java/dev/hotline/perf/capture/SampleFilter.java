package dev.hotline.perf.capture;

import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which samples of a capture count. An empty set allows all.
 *
 * @param processes pids and command names
 * @param threads thread ids, thread names and {@code main}
 * @param from counted, like {@code to}, from the first sample
 */
public record SampleFilter(
        Set<String> processes,
        Set<String> threads,
        Duration from,
        @Nullable Duration to) {
    public static final SampleFilter ALL = new SampleFilter(Set.of(), Set.of(), Duration.ZERO, null);

    boolean allowsTime(long nanosSinceFirst) {
        return nanosSinceFirst >= from.toNanos() && (to == null || nanosSinceFirst < to.toNanos());
    }

    boolean allowsProcess(int pid, String command) {
        return processes.isEmpty() || processes.contains(command) || processes.contains(Integer.toString(pid));
    }

    boolean allowsThread(int pid, int threadId, String name) {
        return threads.isEmpty()
                || threads.contains(name)
                || threads.contains(Integer.toString(threadId))
                || (pid == threadId && threads.contains("main"));
    }
}
