package dev.hotline.perf.track;

import dev.hotline.perf.records.ContextSwitch;
import dev.hotline.perf.records.StackSample;
import dev.hotline.producer.Event;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Turns context switches into samples of the time that threads spent off a processor. It takes them in order of time.
 *
 * <p>Every wait is timed, but when there are many the kernel takes the stacks of only some. The others' time then goes to
 * the thread's next wait that has a stack and is about as long, so a rare long wait is never put down to a frequent short
 * one. Time that finds no such wait is sent with no stack.
 */
final class Waits {
    /** A longer wait is sent in parts, so that each falls in its own minute. Time is kept for a stack as long as this, too. */
    private static final long MAX_UNSENT_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final long[] NO_STACK = {0};

    /** Waits of one event whose lengths have the same first three bits, and so differ by less than a quarter. */
    private record Alike(Event event, long roundedNanos) {
        static Alike of(Event event, long lengthNanos) {
            return new Alike(event, lengthNanos & -Math.max(1, Long.highestOneBit(lengthNanos) / 4));
        }
    }

    private static final class Unclaimed {
        final long sinceNanos;
        long sumNanos;

        Unclaimed(long sinceNanos) {
            this.sinceNanos = sinceNanos;
        }
    }

    private final class Waiter {
        final int pid;
        final int threadId;
        final Map<Alike, Unclaimed> unclaimed = new HashMap<>();
        /** Null while it runs. */
        @Nullable
        Event event;

        long @Nullable [] stack;
        boolean isCut;
        /** When it last switched, or when its wait was last sent. */
        long sinceNanos;

        boolean hasExited;

        Waiter(int pid, int threadId) {
            this.pid = pid;
            this.threadId = threadId;
        }

        void endWait(long timeNanos) {
            if (event != null) {
                long lengthNanos = timeNanos - sinceNanos;
                Alike alike = Alike.of(event, lengthNanos);
                if (stack == null) {
                    unclaimed.computeIfAbsent(alike, _ -> new Unclaimed(timeNanos)).sumNanos += lengthNanos;
                } else {
                    Unclaimed others = unclaimed.remove(alike);
                    send(event, timeNanos, lengthNanos + (others == null ? 0 : others.sumNanos), stack);
                }
            }
            event = null;
            stack = null;
        }

        void sendWhatIsDue(long nowNanos, long maxAgeNanos) {
            if (event != null && nowNanos - sinceNanos >= maxAgeNanos) {
                send(event, nowNanos, nowNanos - sinceNanos, stack);
                sinceNanos = nowNanos;
            }
            unclaimed.entrySet().removeIf(each -> {
                boolean isDue = nowNanos - each.getValue().sinceNanos >= maxAgeNanos;
                if (isDue) send(each.getKey().event, nowNanos, each.getValue().sumNanos, null);
                return isDue;
            });
        }

        private void send(Event sent, long timeNanos, long weightNanos, long @Nullable [] frames) {
            if (weightNanos > 0)
                tracker.sample(new StackSample(
                        pid, threadId, timeNanos, sent, weightNanos, frames == null ? NO_STACK : frames, frames == null || isCut));
        }
    }

    private final Tracker tracker;
    private final Int2ObjectHashMap<Waiter> byThread = new Int2ObjectHashMap<>();
    private long latestNanos;

    Waits(Tracker tracker) {
        this.tracker = tracker;
    }

    /** It comes just before the switch that it belongs to. It is unwound at once, so that no copy is held through a wait. */
    void stackOfSwitch(StackSample sample) {
        StackSample unwound = tracker.unwound(sample);
        Waiter waiter = waiterOf(sample.pid(), sample.threadId());
        waiter.stack = unwound.addresses();
        waiter.isCut = unwound.isCut();
    }

    private Waiter waiterOf(int pid, int threadId) {
        return byThread.computeIfAbsent(threadId, (int _) -> new Waiter(pid, threadId));
    }

    void switched(ContextSwitch change) {
        long timeNanos = change.timeNanos();
        latestNanos = Math.max(latestNanos, timeNanos);
        if (change.kind() == ContextSwitch.Kind.LOST) {
            // Any thread may have run meanwhile, so no wait in progress can be timed.
            byThread.values().forEach(waiter -> waiter.event = null);
            return;
        }
        Waiter waiter = waiterOf(change.pid(), change.threadId());
        if (waiter.hasExited) return;
        switch (change.kind()) {
            case BLOCKED -> waiter.event = ContextSwitch.OFF_CPU;
            case PREEMPTED -> waiter.event = ContextSwitch.PREEMPTED;
            case RESUMED -> waiter.endWait(timeNanos);
            case EXITED, LOST -> {
                // It is remembered for a while, since its last switch is yet to come, and starts no wait.
                waiter.hasExited = true;
                waiter.event = null;
                waiter.sendWhatIsDue(timeNanos, 0);
            }
        }
        waiter.sinceNanos = timeNanos;
    }

    /** Every switch up to that time has been given. */
    void caughtUp(long throughNanos) {
        boolean hasEnded = throughNanos == Tracker.ENDED;
        if (!hasEnded) latestNanos = throughNanos;
        for (var waiters = byThread.values().iterator(); waiters.hasNext(); ) {
            Waiter waiter = waiters.next();
            boolean isFollowed = tracker.follows(waiter.pid);
            if (isFollowed) waiter.sendWhatIsDue(latestNanos, hasEnded ? 0 : MAX_UNSENT_NANOS);
            if ((waiter.hasExited || !isFollowed) && latestNanos - waiter.sinceNanos >= MAX_UNSENT_NANOS) waiters.remove();
        }
    }
}
