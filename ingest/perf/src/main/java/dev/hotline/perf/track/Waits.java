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
 * <p>Every wait is timed, but when there are many only some have a stack. The others' time then goes to the stacks of the
 * thread's {@link AlikeWaits}, so a rare long wait is never put down to a frequent short one.
 */
final class Waits {
    /** A longer wait is sent in parts, so that each falls in its own minute. Time is kept for a stack as long as this, too. */
    private static final long MAX_UNSENT_NANOS = TimeUnit.SECONDS.toNanos(5);
    /** A stack is not used for longer, since generated code in it may be replaced. */
    private static final long MAX_STACK_AGE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long[] NO_STACK = {0};

    private final class Waiter {
        final int pid;
        final int threadId;
        final Map<AlikeWaits.Key, AlikeWaits> recent = new HashMap<>();
        /** Null while it runs. */
        @Nullable
        Event event;

        @Nullable
        StackSample stack;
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
                if (stack != null) send(event, timeNanos, lengthNanos, stack);
                recent.computeIfAbsent(AlikeWaits.Key.of(event, lengthNanos), _ -> new AlikeWaits(timeNanos))
                        .add(stack, lengthNanos);
            }
            event = null;
            stack = null;
        }

        void sendWhatIsDue(long nowNanos, boolean isLast) {
            if (event != null && (isLast || nowNanos - sinceNanos >= MAX_UNSENT_NANOS)) {
                send(event, nowNanos, nowNanos - sinceNanos, stack);
                sinceNanos = nowNanos;
            }
            recent.entrySet().removeIf(each -> {
                AlikeWaits waits = each.getValue();
                boolean isDue = isLast
                        || nowNanos - waits.sinceNanos >= (waits.hasStacks() ? MAX_STACK_AGE_NANOS : MAX_UNSENT_NANOS);
                if (isDue)
                    waits.shareOut((frames, partNanos) -> send(each.getKey().event(), nowNanos, partNanos, frames));
                return isDue;
            });
        }

        private void send(Event sent, long timeNanos, long weightNanos, @Nullable StackSample frames) {
            if (weightNanos <= 0) return;
            tracker.sample(
                    frames == null
                            ? new StackSample(pid, threadId, timeNanos, sent, weightNanos, NO_STACK, true)
                            : frames.as(sent, timeNanos, weightNanos));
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
        waiterOf(sample.pid(), sample.threadId()).stack =
                tracker.unwound(sample).copy();
    }

    private Waiter waiterOf(int pid, int threadId) {
        return byThread.computeIfAbsent(threadId, (int _) -> new Waiter(pid, threadId));
    }

    void switched(ContextSwitch change) {
        long timeNanos = change.timeNanos();
        latestNanos = Math.max(latestNanos, timeNanos);
        if (change.kind() == ContextSwitch.Kind.LOST) {
            for (Waiter waiter : byThread.values()) {
                if (change.pid() != 0 && change.pid() != waiter.pid) continue;
                waiter.event = null;
                waiter.stack = null;
            }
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
                waiter.sendWhatIsDue(timeNanos, /* isLast= */ true);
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
            if (isFollowed) waiter.sendWhatIsDue(latestNanos, hasEnded);
            if ((waiter.hasExited || !isFollowed) && latestNanos - waiter.sinceNanos >= MAX_UNSENT_NANOS)
                waiters.remove();
        }
    }
}
