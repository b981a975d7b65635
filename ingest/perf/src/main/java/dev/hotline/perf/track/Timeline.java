package dev.hotline.perf.track;

import dev.hotline.perf.records.PerfStream;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds a running perf's records, which come processor by processor, until they can be put in order of time. */
public final class Timeline implements PerfStream.Listener {
    private static final int IDLE_TASK = 0;

    /** Either a change or a sample. */
    private record Held(
            long timeNanos,
            @Nullable ProcessChange change,
            @Nullable StackSample sample) {}

    private final long maxSampleBytes;
    private final List<Held> held = new ArrayList<>();
    private long sampleBytes;
    private long lostRecords;

    /** Samples past that many bytes count as lost. Changes are always kept, since later samples depend on them. */
    public Timeline(long maxSampleBytes) {
        this.maxSampleBytes = maxSampleBytes;
    }

    /** For a tracker that only looks after the runtimes' files. perf's samples are then not even decoded. */
    public static Timeline withoutSamples() {
        return new Timeline(0);
    }

    @Override
    public boolean wantsSamples() {
        return maxSampleBytes > 0;
    }

    @Override
    public void change(ProcessChange change) {
        held.add(new Held(change.timeNanos(), change, null));
    }

    @Override
    public void sample(StackSample sample) {
        if (sample.pid() == IDLE_TASK || sample.pid() == ProcessChange.NO_PID) return;
        long sizeBytes = sample.heapBytes();
        if (sampleBytes + sizeBytes > maxSampleBytes) {
            lostRecords++;
            return;
        }
        sampleBytes += sizeBytes;
        held.add(new Held(sample.timeNanos(), null, sample));
    }

    @Override
    public void lost(long recordCount) {
        lostRecords += recordCount;
    }

    /** Gives the tracker the records up to that time, all of which must have come. Later ones stay here. */
    public void handOver(long throughNanos, Tracker tracker) {
        held.sort(Comparator.comparingLong(Held::timeNanos));
        int count = 0;
        for (; count < held.size() && held.get(count).timeNanos <= throughNanos; count++) {
            Held next = held.get(count);
            if (next.change != null) tracker.change(next.change);
            if (next.sample == null) continue;
            sampleBytes -= next.sample.heapBytes();
            tracker.sample(next.sample);
        }
        held.subList(0, count).clear();
        tracker.caughtUp(throughNanos);
    }

    /** Counts the records that perf has lost, and the samples that did not fit here. */
    public long lostRecords() {
        return lostRecords;
    }
}
