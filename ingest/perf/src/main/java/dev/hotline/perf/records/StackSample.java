package dev.hotline.perf.records;

import dev.hotline.producer.Event;
import dev.hotline.producer.Sample;

/** A sample, with what a source needs to know of it. Its addresses go from the innermost outwards. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared, and a copy for each sample would cost.
public record StackSample(
        int pid, int threadId, long timeNanos, Event event, long weight, long[] addresses, Sample sample) {}
