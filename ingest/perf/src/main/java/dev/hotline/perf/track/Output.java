package dev.hotline.perf.track;

import dev.hotline.perf.records.StackSample;
import dev.hotline.producer.CodeSource;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;

/** Where a tracker's samples go, and under which labels. */
public interface Output {
    /** For a tracker that is only asked to unwind stacks. */
    Output NONE = new Output() {
        @Override
        public ProcessLabels labelsOf(Program program) {
            throw new IllegalStateException("this tracker takes no samples");
        }

        @Override
        public ProfiledProcess open(ProcessLabels labels, CodeSource code) {
            throw new IllegalStateException("this tracker takes no samples");
        }
    };

    /** Asked once for each sample, as soon as it has come and has been unwound. */
    default boolean wants(StackSample sample, Program program) {
        return true;
    }

    /** Asked once for each program, before its first sample has waited, since a live process may be gone after that. */
    ProcessLabels labelsOf(Program program);

    ProfiledProcess open(ProcessLabels labels, CodeSource code);

    /** Hears of each sample once it is sent, while the program's code is still that of the sample's time. */
    default void sent(StackSample sample, Program program) {}

    /** If this returns, the program's waiting samples are dropped and all other programs go on. */
    default void failed(Program program, RuntimeException fault) {
        throw fault;
    }
}
