package dev.hotline.perf.records;

import dev.hotline.model.Limits;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * How much of each event a sample record stands for: its period or, where it reads counters ({@code :S}), how far each
 * has moved since it was last read. Give it the records in the order of the file, in which each counter's readings are.
 *
 * <pre>
 *  One counter:  | value | timeEnabled? | timeRunning? | id? | lost? |
 *  A group:      | count | timeEnabled? | timeRunning? | (value, id?, lost?) ... |
 * </pre>
 */
final class Weights {
    private static final long TIME_ENABLED = 1;
    private static final long TIME_RUNNING = 1 << 1;
    private static final long ID = 1 << 2;
    private static final long GROUP = 1 << 3;
    private static final long LOST = 1 << 4;
    private static final int ALL_THREADS = -1;

    private record Counter(long id, int threadId) {}

    private final PerfEvents events;
    private final Map<Counter, Long> lastValues = new HashMap<>();
    private PerfEvent[] weighed = new PerfEvent[1];
    private long[] weights = new long[1];
    private int count;
    private long unreadableCount;

    Weights(PerfEvents events) {
        this.events = events;
    }

    /** The size of a sample's counters. Throws {@link IndexOutOfBoundsException} if they pass the record's end. */
    static int countersBytes(PerfRecord record, PerfEvent event) {
        if (!event.has(PerfEvent.READ)) return 0;
        int sizeBytes = timesBytes(event) + counterCount(record, event) * valueBytes(event);
        if (isGroup(event)) sizeBytes += Long.BYTES;
        Objects.checkFromIndexSize(event.variablePartAt, sizeBytes, record.sizeBytes());
        return sizeBytes;
    }

    static boolean readsCountersById(PerfEvent event) {
        return event.has(PerfEvent.READ) && (event.readFormat & ID) != 0;
    }

    private static boolean isGroup(PerfEvent event) {
        return (event.readFormat & GROUP) != 0;
    }

    private static int counterCount(PerfRecord record, PerfEvent event) {
        return isGroup(event) ? (int) Objects.checkIndex(record.longAt(event.variablePartAt), record.sizeBytes()) : 1;
    }

    private static int timesBytes(PerfEvent event) {
        return Long.BYTES * Long.bitCount(event.readFormat & (TIME_ENABLED | TIME_RUNNING));
    }

    private static int valueBytes(PerfEvent event) {
        return Long.BYTES * (1 + Long.bitCount(event.readFormat & (ID | LOST)));
    }

    /** Returns how many events the record weighs. */
    int read(PerfRecord record, PerfEvent event) {
        count = 0;
        if (readsCountersById(event)) {
            readCounters(record, event);
        } else {
            // perf always asks for ids. Without them nothing says whose the other values are.
            if (event.has(PerfEvent.READ)) unreadableCount += Math.max(0, counterCount(record, event) - 1);
            add(event, event.periodAt == PerfEvent.ABSENT ? event.fixedPeriod : record.longAt(event.periodAt));
        }
        return count;
    }

    /** Of the last record that was read. */
    PerfEvent eventAt(int index) {
        return weighed[index];
    }

    long weightAt(int index) {
        return weights[index];
    }

    private void readCounters(PerfRecord record, PerfEvent event) {
        // Each thread counts an inherited event from 0, under the id of the first.
        int threadId = event.isInherited ? SampleRecords.threadId(record, event) : ALL_THREADS;
        int valueAt = event.variablePartAt + (isGroup(event) ? Long.BYTES + timesBytes(event) : 0);
        int idDistance = Long.BYTES + (isGroup(event) ? 0 : timesBytes(event));
        for (int left = counterCount(record, event); left > 0; left--, valueAt += valueBytes(event)) {
            long id = record.longAt(valueAt + idDistance);
            PerfEvent member = isGroup(event) ? events.withId(id) : event;
            if (member == null) {
                unreadableCount++;
                continue;
            }
            long value = record.longAt(valueAt);
            Long last = lastValues.put(new Counter(id, threadId), value);
            // A counter goes back only when it starts again, as for a new thread with an old thread's id.
            long weight = last == null || value < last ? value : value - last;
            if (weight != 0) add(member, weight);
        }
    }

    private void add(PerfEvent event, long weight) {
        if (weight >>> Limits.MAX_WEIGHT_BITS != 0) {
            unreadableCount++;
            return;
        }
        if (count == weights.length) {
            weighed = Arrays.copyOf(weighed, 2 * count);
            weights = Arrays.copyOf(weights, 2 * count);
        }
        weighed[count] = event;
        weights[count++] = weight;
    }

    /** How many values so far belonged to no event, or were too large to be true. */
    long unreadableCount() {
        return unreadableCount;
    }
}
