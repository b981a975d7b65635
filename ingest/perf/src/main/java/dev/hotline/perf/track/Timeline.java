package dev.hotline.perf.track;

import dev.hotline.perf.records.ContextSwitch;
import dev.hotline.perf.records.PerfStream;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Holds the kernel's records, which come processor by processor, until they can be put in order of time. Any thread may
 * add to it, while the tracker's own thread hands over.
 */
public final class Timeline implements PerfStream.Listener {
    private static final int IDLE_TASK = 0;
    /** A processor's events give this id to a thread that is leaving it for the last time. */
    private static final int REAPED_THREAD = -1;

    private static final int SWITCH_BYTES = 64;
    /** Copies of stacks come at up to 32 MB a second for each processor. */
    private static final long FILLING_BYTES = 16 << 20;

    /** A change, a sample or a switch. */
    private record Held(long timeNanos, long sizeBytes, Object event) {}

    private final long maxBytes;
    private final Tracker tracker;
    private final Waits waits;
    private final Runnable onFilling;
    private List<Held> held = new ArrayList<>();
    private long heldBytes;
    private long lostRecords;
    private boolean hasLostSwitch;

    /**
     * Samples and switches past that many bytes count as lost. Changes are always kept, since later samples depend on them.
     * {@code onFilling} runs when so much is held that the next hand-over should not wait for its time.
     */
    public Timeline(long maxBytes, Tracker tracker, Runnable onFilling) {
        this.onFilling = onFilling;
        this.maxBytes = maxBytes;
        this.tracker = tracker;
        waits = new Waits(tracker);
    }

    @Override
    public synchronized void change(ProcessChange change) {
        held.add(new Held(change.timeNanos(), 0, change));
    }

    @Override
    public synchronized void sample(StackSample sample) {
        if (isOfProcess(sample.pid())) hold(new Held(sample.timeNanos(), sample.heapBytes(), sample));
    }

    @Override
    public synchronized void switched(ContextSwitch change) {
        if (change.kind() == ContextSwitch.Kind.LOST) {
            held.add(new Held(change.timeNanos(), 0, change));
        } else if (isOfProcess(change.pid())
                && change.threadId() != REAPED_THREAD
                && !hold(new Held(change.timeNanos(), SWITCH_BYTES, change))
                && !hasLostSwitch) {
            hasLostSwitch = true;
            switched(new ContextSwitch(change.timeNanos(), 0, 0, ContextSwitch.Kind.LOST));
        }
    }

    private static boolean isOfProcess(int pid) {
        return pid != IDLE_TASK && pid != ProcessChange.NO_PID;
    }

    private boolean hold(Held next) {
        if (heldBytes + next.sizeBytes > maxBytes) {
            lostRecords++;
            return false;
        }
        if (heldBytes <= FILLING_BYTES && heldBytes + next.sizeBytes > FILLING_BYTES) onFilling.run();
        heldBytes += next.sizeBytes;
        hasLostSwitch = false;
        return held.add(next);
    }

    @Override
    public synchronized void lost(long recordCount) {
        lostRecords += recordCount;
    }

    /** Gives the tracker the records up to that time, all of which must have come. Later ones stay here. */
    public void handOver(long throughNanos) {
        List<Held> due = takeThrough(throughNanos);
        due.sort(Comparator.comparingLong(Held::timeNanos));
        for (Held next : due) {
            switch (next.event) {
                case ProcessChange change -> tracker.change(change);
                case ContextSwitch change -> waits.switched(change);
                case StackSample sample
                when sample.event().name().equals(ContextSwitch.SAMPLED_EVENT) -> waits.stackOfSwitch(sample);
                default -> tracker.sample((StackSample) next.event);
            }
        }
        waits.caughtUp(throughNanos);
        tracker.caughtUp(throughNanos);
    }

    private synchronized List<Held> takeThrough(long throughNanos) {
        List<Held> due = new ArrayList<>(held.size());
        List<Held> later = new ArrayList<>();
        for (Held each : held) {
            (each.timeNanos <= throughNanos ? due : later).add(each);
            if (each.timeNanos <= throughNanos) heldBytes -= each.sizeBytes;
        }
        held = later;
        return due;
    }

    /** Counts the records that the kernel has lost, and those that did not fit here. */
    public synchronized long lostRecords() {
        return lostRecords;
    }
}
