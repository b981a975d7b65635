package dev.hotline.perf.records;

import dev.hotline.producer.Event;
import dev.hotline.protocol.event.Measure;

/** A thread has left a processor or come back to one, or something else has ended what was known of its wait. */
public record ContextSwitch(long timeNanos, int pid, int threadId, Kind kind) {
    /** The time that threads were blocked, up to when they ran again. */
    public static final Event OFF_CPU = new Event("off-cpu", Measure.NANOSECONDS, Measure.TIME);

    /** The time that threads waited for a core, after one was taken from them. */
    public static final Event PREEMPTED = new Event("preempted", Measure.NANOSECONDS, Measure.TIME).asSecondary();

    /** The samples of this event are the stacks with which threads left. */
    public static final String SAMPLED_EVENT = "context-switches";

    public enum Kind {
        BLOCKED,
        PREEMPTED,
        RESUMED,
        EXITED,
        /** The waits in progress cannot be timed: those of one process, or with the pid 0, those of all. */
        LOST
    }
}
