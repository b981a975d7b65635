package dev.hotline.resolver;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A partition's batches that wait to be counted. They are taken a round at a time, and within a round service by service.
 * In the order of their coming, each batch would find none of its service's frames and counts in the processor's cache,
 * which costs a fleet a quarter more.
 *
 * @param <T> a batch's record
 */
public final class Rounds<T> {
    /** {@code codeOffset} is that of the last code record that it needs. */
    public record Waiting<T>(T record, String service, long codeOffset, int sizeBytes) {}

    /** Some twenty batches of each of a dozen services. */
    private static final long MAX_ROUND_BYTES = 8 << 20;

    private static final int ROUNDS_PER_HEAP = 32;

    private final Deque<Waiting<T>> waiting = new ArrayDeque<>();
    private final Deque<Waiting<T>> round = new ArrayDeque<>();
    private long waitingBytes;

    /** For a resolver that has so many partitions in all. */
    public static long roundBytesFor(int partitionCount) {
        return Math.min(MAX_ROUND_BYTES, Runtime.getRuntime().maxMemory() / ROUNDS_PER_HEAP / partitionCount);
    }

    public void add(Waiting<T> batch) {
        waiting.add(batch);
        waitingBytes += batch.sizeBytes;
    }

    /** With those of the round. */
    public int size() {
        return waiting.size() + round.size();
    }

    /** Without those of the round. */
    public long waitingBytes() {
        return waitingBytes;
    }

    /** The oldest that is in no round yet. */
    public @Nullable Waiting<T> oldest() {
        return waiting.peekFirst();
    }

    public Waiting<T> removeOldest() {
        waitingBytes -= waiting.getFirst().sizeBytes;
        return waiting.removeFirst();
    }

    /**
     * Makes a round of the oldest batches, up to the first that needs code from that offset on. Returns the last of them by
     * their coming, or null if there are none.
     */
    public @Nullable T startRound(long nextCodeOffset, long roundBytes) {
        List<Waiting<T>> taken = new ArrayList<>();
        long leftBytes = waitingBytes - roundBytes;
        while (!waiting.isEmpty() && waiting.getFirst().codeOffset < nextCodeOffset && waitingBytes >= leftBytes)
            taken.add(removeOldest());
        if (taken.isEmpty()) return null;
        T last = taken.getLast().record;
        // The sort is stable, so each epoch's batches stay in order.
        taken.sort(Comparator.comparing(Waiting::service));
        round.addAll(taken);
        return last;
    }

    /** What is left of the round. Take each batch from its head once it is counted. */
    public Deque<Waiting<T>> round() {
        return round;
    }
}
