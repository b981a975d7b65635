package dev.hotline.protocol;

import dev.hotline.model.Amount;
import dev.hotline.model.Coverage;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Provenance;
import dev.hotline.model.Series;
import dev.hotline.model.Usage;
import dev.hotline.protocol.wire.MethodProfile;
import java.util.List;

/** Takes what a resolver flushes: on its way to Kafka, or into a result in memory. */
public interface CountSink {
    void line(LineRow row);

    void stacks(Series series, MergedStacks stacks);

    /** Comes beside the rows of an event of CPU time. */
    default void coverage(Series series, List<Coverage> processes) {}

    /** Comes beside the rows of an event that adds up over time. */
    default void usage(Series series, List<Usage> busiest) {}

    /** Comes beside the rows of batches that were read from Kafka. */
    default void provenance(Series series, List<Provenance> sources) {}

    /** From a replay alone: the samples of each second of the window. */
    default void seconds(Series series, List<Amount> amounts) {}

    /** A row that a reader's filter held back. It still shows that its snapshot was taken, and had nothing that passes. */
    default void filteredOut(LineRow row) {}

    /** VM profiles go straight to their readers; no resolver reads them. */
    default void vmProfile(MethodProfile snapshot) {}
}
