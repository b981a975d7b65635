package dev.hotline.perf.track;

import dev.hotline.perf.records.StackSample;

/**
 * A step that may rewrite an unwound stack before it is sent. Stages run in order, each on the result of the one before, and
 * the tracker then decides by the rewritten frames whether the sample must wait for code or symbols.
 */
public interface StackStage {
    /**
     * Returns the sample itself, or a new one if the frames change. The program's code is that of the sample's time. A
     * sample that has to wait is given again later, with its original frames, when more of that code may be known. The
     * given object may be reused after the call, so a stage must not keep it.
     */
    StackSample rewrite(StackSample sample, Program program);
}
