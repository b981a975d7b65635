package dev.hotline.host.follow;

import dev.hotline.model.Blindspot;
import dev.hotline.perf.records.StackSample;
import dev.hotline.perf.track.Program;
import dev.hotline.perf.track.StackStage;

/** The profilers that an agent has put into processes, as the tracker meets them. As a stage, it gives samples their frames. */
public interface Attachments extends StackStage {
    Attachments NONE = new Attachments() {};

    /** Whether another profiler counts that process's CPU time. */
    default boolean samplesCpuOf(int pid) {
        return false;
    }

    /** A later sample of that process may still get frames. */
    default long completeThroughNanos(int pid) {
        return Long.MAX_VALUE;
    }

    /** Whether it is to be cured by an attach. */
    default boolean cure(Blindspot blindspot) {
        return false;
    }

    @Override
    default StackSample rewrite(StackSample sample, Program program) {
        return sample;
    }
}
