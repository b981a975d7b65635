package dev.hotline.protocol.replay;

import dev.hotline.protocol.CountSink;

/** Resolves the records of a plan, on the calling thread. An interrupt cancels it. */
public interface Replayer {
    /**
     * Gives the sink the selected samples' counts, under the selection's labels.
     *
     * @param onRecord runs after each of {@link ReplayPlan#recordCount}
     * @return how many samples the batches that it found have in the selection's windows, selected or not
     * @throws ReplayException if Kafka has dropped the records or will not give them, or past a limit
     */
    long run(ReplayPlan plan, CountSink sink, Runnable onRecord);
}
