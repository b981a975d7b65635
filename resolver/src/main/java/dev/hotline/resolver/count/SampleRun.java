package dev.hotline.resolver.count;

import dev.hotline.model.Amount;
import dev.hotline.model.Coverage;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.protocol.wire.Label;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Some of a batch's samples: those in {@code samples} from {@code start} up to {@code end}, of which there is at least one. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record SampleRun(Batch batch, int[] samples, int start, int end) {
    private static final long NANOS_PER_MILLI = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long MAX_UNSTATED_SPAN_NANOS = TimeUnit.HOURS.toNanos(1);

    /** A flush holds the labels of every process of a fleet, so they share their names. */
    private static final Map<String, String> COVERAGE_NAMES =
            Coverage.LABELS.stream().collect(Collectors.toUnmodifiableMap(name -> name, name -> name));

    /** Each process's part. */
    List<SampleRun> byProcess() {
        if (batch.processCount() == 0) return List.of(this);
        long[] processAndSample = new long[end - start];
        for (int at = start; at < end; at++)
            processAndSample[at - start] = (long) batch.process(samples[at]) << Integer.SIZE | samples[at];
        Arrays.sort(processAndSample);
        int[] sorted = new int[processAndSample.length];
        Arrays.setAll(sorted, at -> (int) processAndSample[at]);
        List<SampleRun> parts = new ArrayList<>();
        for (int first = 0, next = 1; next <= sorted.length; next++) {
            if (next < sorted.length && batch.process(sorted[next]) == batch.process(sorted[first])) continue;
            parts.add(new SampleRun(batch, sorted, first, next));
            first = next;
        }
        return parts;
    }

    /** For one process's samples. */
    List<Label> processLabels() {
        return batch.labelsOf(batch.process(samples[start]));
    }

    Amount amount() {
        if (!batch.hasWeights() && !batch.hasCounts())
            return new Amount(end - start, (end - start) * batch.header().getPeriod());
        long count = 0;
        long weight = 0;
        for (int at = start; at < end; at++) {
            count += batch.count(samples[at]);
            weight += batch.weight(samples[at]);
        }
        return new Amount(count, weight);
    }

    /** For one process's samples of CPU time, which have that {@code amount}. */
    Coverage coverage(Amount amount) {
        boolean isWholeBatch = end - start == batch.sampleCount();
        long firstNanos = isWholeBatch ? batch.firstNanos() : Long.MAX_VALUE;
        long lastNanos = isWholeBatch ? batch.lastNanos() : Long.MIN_VALUE;
        for (int at = start; at < end && !isWholeBatch; at++) {
            firstNanos = Math.min(firstNanos, batch.timeNanos(samples[at]));
            lastNanos = Math.max(lastNanos, batch.timeNanos(samples[at]));
        }
        long periodNanos = amount.weight() / amount.samples();
        // Samples that all have one time, and state no span, are taken to be one thread's work up to then.
        long spanNanos = batch.header().getSpanNanos() > 0
                ? batch.header().getSpanNanos()
                : Math.min(MAX_UNSTATED_SPAN_NANOS, firstNanos == lastNanos ? amount.weight() : periodNanos);
        Map<String, String> process = new TreeMap<>();
        for (Label label : processLabels()) {
            String name = COVERAGE_NAMES.get(label.getName());
            if (name != null && !label.getValue().isEmpty()) process.put(name, label.getValue());
        }
        if (batch.header().getSpanNanos() <= 0 && firstNanos == lastNanos && amount.samples() > 1)
            process.put(Coverage.UNTIMED, "true");
        return new Coverage(
                process,
                batch.wallNanos(firstNanos) / NANOS_PER_MILLI - Math.max(1, spanNanos / NANOS_PER_MILLI),
                batch.wallNanos(lastNanos) / NANOS_PER_MILLI,
                periodNanos);
    }
}
