package dev.hotline.producer;

import dev.hotline.model.Limits;
import dev.hotline.model.Usage;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.Label;
import dev.hotline.protocol.wire.SampleFlag;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** One sampled stack. Immutable. */
public final class Sample {

    final Event event;
    final long timeNanos;
    final long spanNanos;
    final long weight;
    final long count;

    /** Innermost first. */
    final long[] stack;

    final int thread;
    final List<Label> labels;
    final int flags;

    private Sample(
            Event event,
            long timeNanos,
            long spanNanos,
            long weight,
            long count,
            long[] stack,
            int thread,
            List<Label> labels,
            int flags) {
        this.event = event;
        this.timeNanos = timeNanos;
        this.spanNanos = spanNanos;
        this.weight = weight;
        this.count = count;
        this.stack = stack;
        this.thread = thread;
        this.labels = labels;
        this.flags = flags;
    }

    /**
     * Makes a sample with no thread, labels or marks.
     *
     * @param weight how much of the event's unit the sample stands for
     * @param addresses innermost first, and copied. Give a return address less one, so that it lies in its call. A
     *     stack of over 4,096 frames loses its outer ones, and is marked as cut.
     * @throws IllegalArgumentException if there is no address, or the weight is not from 0 up to 2^47
     */
    public static Sample of(Event event, long timeNanos, long weight, long... addresses) {
        if (addresses.length == 0) throw new IllegalArgumentException("a sample needs at least one address");
        if (weight >>> Limits.MAX_WEIGHT_BITS != 0) {
            throw new IllegalArgumentException(
                    "weight is " + weight + "; expected 0 up to 2^" + Limits.MAX_WEIGHT_BITS);
        }
        int depth = Math.min(addresses.length, Limits.MAX_STACK_DEPTH);
        long[] stack = Arrays.copyOf(addresses, depth);
        int flags = depth < addresses.length ? SampleFlag.SAMPLE_FLAG_CUT_VALUE : 0;
        return new Sample(event, timeNanos, 0, weight, 1, stack, 0, List.of(), flags);
    }

    /**
     * For a profiler that merges equal stacks: this stands for that many samples, and its weight is that of them all.
     *
     * @throws IllegalArgumentException unless the count is from 1 up to 2^47
     */
    public Sample counted(long sampleCount) {
        if (sampleCount < 1 || sampleCount >>> Limits.MAX_WEIGHT_BITS != 0) {
            throw new IllegalArgumentException(
                    "count is " + sampleCount + "; expected 1 up to 2^" + Limits.MAX_WEIGHT_BITS);
        }
        return new Sample(event, timeNanos, spanNanos, weight, sampleCount, stack, thread, labels, flags);
    }

    /**
     * For a profile that has no times of its own: this was taken at some point in that long a stretch, which ends at its
     * time. It shows whether another event may have sampled the same work.
     *
     * @throws IllegalArgumentException if the duration is negative
     */
    public Sample spanning(long durationNanos) {
        if (durationNanos < 0)
            throw new IllegalArgumentException("duration is " + durationNanos + "; expected 0 or more");
        return new Sample(event, timeNanos, durationNanos, weight, count, stack, thread, labels, flags);
    }

    public Sample onThread(int threadId) {
        return new Sample(event, timeNanos, spanNanos, weight, count, stack, threadId, labels, flags);
    }

    /** The same, with the thread's name as the label {@code thread_name}. A name that is too long is shortened. */
    public Sample onThread(int threadId, String name) {
        return name.isEmpty()
                ? onThread(threadId)
                : onThread(threadId).labelled(Map.of(Usage.THREAD_NAME, Labels.clip(name)));
    }

    /**
     * Adds the labels {@code trace_id} and {@code span_id}, by which a replay finds a request's samples. Give the ids as
     * the tracer shows them, which for OpenTelemetry is lower-case hexadecimal.
     *
     * @throws IllegalArgumentException past the limits of {@link ProcessLabels}
     */
    public Sample inSpan(String traceId, String spanId) {
        return labelled(Map.of(Labels.TRACE_ID, traceId, Labels.SPAN_ID, spanId));
    }

    /**
     * Adds labels of this sample alone, which win over its process's.
     *
     * @throws IllegalArgumentException past the limits of {@link ProcessLabels}
     */
    public Sample labelled(Map<String, String> sampleLabels) {
        Map<String, String> all = Labels.fromWire(labels);
        all.putAll(sampleLabels);
        List<Label> wire = Labels.toWire(all);
        try {
            Labels.check(wire);
        } catch (BadRecordException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        return new Sample(event, timeNanos, spanNanos, weight, count, stack, thread, wire, flags);
    }

    /** Marks a stack whose outer frames are missing. */
    public Sample cut() {
        return flagged(SampleFlag.SAMPLE_FLAG_CUT_VALUE);
    }

    /** Marks a sample that is sent before all the code up to its time is known to have been reported. */
    public Sample unconfirmed() {
        return flagged(SampleFlag.SAMPLE_FLAG_UNCONFIRMED_VALUE);
    }

    private Sample flagged(int flag) {
        return new Sample(event, timeNanos, spanNanos, weight, count, stack, thread, labels, flags | flag);
    }
}
