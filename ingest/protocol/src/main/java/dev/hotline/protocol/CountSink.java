package dev.hotline.protocol;

import dev.hotline.model.Coverage;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.protocol.wire.MethodProfile;
import java.util.List;

/** Takes what a resolver flushes: on its way to Kafka, or into a result in memory. */
public interface CountSink {
    void line(LineRow row);

    void stacks(Series series, MergedStacks stacks);

    /** Comes beside the rows of an event of CPU time. */
    default void coverage(Series series, List<Coverage> processes) {}

    /** A row that a reader's filter held back. It still shows that its snapshot was taken, and had nothing that passes. */
    default void filteredOut(LineRow row) {}

    /** VM profiles go straight to their readers; no resolver reads them. */
    default void vmProfile(MethodProfile snapshot) {}
}
