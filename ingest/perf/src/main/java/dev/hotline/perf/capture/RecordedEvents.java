package dev.hotline.perf.capture;

import dev.hotline.perf.records.PerfData;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.perf.track.Tracker;
import dev.hotline.protocol.code.Kind;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** Gives a recording's changes to a {@link Tracker}, each before the first sample that follows it in time. */
final class RecordedEvents {
    private final PerfData recording;
    private final List<ProcessChange> changes;
    private final Tracker tracker;
    private int givenChangeCount;
    private long nextChangeNanos = Long.MIN_VALUE;

    private RecordedEvents(PerfData recording, Tracker tracker) {
        this.recording = recording;
        this.tracker = tracker;
        changes = recording.changes();
    }

    /** {@code samples} gets each sample once the tracker is ready for it. The tracker is closed at the end. */
    static void feed(PerfData recording, Tracker tracker, Consumer<StackSample> samples) throws IOException {
        RecordedEvents events = new RecordedEvents(recording, tracker);
        recording.forEachSample(sample -> {
            if (sample.timeNanos() >= events.nextChangeNanos) events.giveChangesThrough(sample.timeNanos());
            samples.accept(sample);
        });
        tracker.close();
    }

    private void giveChangesThrough(long timeNanos) {
        for (; givenChangeCount < changes.size(); givenChangeCount++) {
            ProcessChange change = changes.get(givenChangeCount);
            if (change.timeNanos() > timeNanos) break;
            if (matters(change)) tracker.change(change);
        }
        nextChangeNanos = givenChangeCount < changes.size()
                ? changes.get(givenChangeCount).timeNanos()
                : Long.MAX_VALUE;
        tracker.caughtUp(timeNanos - 1);
    }

    /** A process needs no code after its last sample or fork, and most brief processes have neither. */
    private boolean matters(ProcessChange change) {
        return change.timeNanos() <= recording.lastUseNanos(change.pid())
                || change instanceof ProcessChange.Exit
                || (change instanceof ProcessChange.Mapping mapping
                        && mapping.module().kind() == Kind.KERNEL);
    }
}
