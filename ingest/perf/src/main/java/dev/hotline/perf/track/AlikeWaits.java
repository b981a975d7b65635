package dev.hotline.perf.track;

import dev.hotline.perf.records.StackSample;
import dev.hotline.producer.Event;
import java.nio.LongBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** One thread's recent waits of about one length. Those that have no stack are shared out among those that have. */
final class AlikeWaits {
    /** Taking stacks slows a thread's switches, and so lengthens short waits. Those below this are therefore all alike. */
    private static final long SHORT_NANOS = TimeUnit.MICROSECONDS.toNanos(128);

    /** Longer waits of one event are alike within a factor of four. */
    record Key(Event event, int magnitude) {
        static Key of(Event event, long lengthNanos) {
            return new Key(event, (Long.SIZE + 1 - Long.numberOfLeadingZeros(lengthNanos / SHORT_NANOS)) / 2);
        }
    }

    private static final class Seen {
        final StackSample stack;
        long nanos;

        Seen(StackSample stack) {
            this.stack = stack;
        }
    }

    final long sinceNanos;
    private final Map<LongBuffer, Seen> seenByFrames = new HashMap<>();
    private long seenNanos;
    private long unseenNanos;

    AlikeWaits(long sinceNanos) {
        this.sinceNanos = sinceNanos;
    }

    void add(@Nullable StackSample stack, long lengthNanos) {
        if (stack == null) {
            unseenNanos += lengthNanos;
        } else {
            seenByFrames.computeIfAbsent(LongBuffer.wrap(stack.addresses()), _ -> new Seen(stack)).nanos += lengthNanos;
            seenNanos += lengthNanos;
        }
    }

    boolean hasStacks() {
        return seenNanos > 0;
    }

    /** Gives each stack its part of the time that had none, in proportion to its own. With no stacks, null gets it all. */
    void shareOut(ObjLongConsumer<@Nullable StackSample> receiver) {
        if (!hasStacks()) receiver.accept(null, unseenNanos);
        for (Seen seen : seenByFrames.values()) {
            if (seen.nanos == 0) continue;
            long partNanos = Math.round((double) unseenNanos * (double) seen.nanos / (double) seenNanos);
            receiver.accept(seen.stack, partNanos);
            unseenNanos -= partNanos;
            seenNanos -= seen.nanos;
        }
    }
}
