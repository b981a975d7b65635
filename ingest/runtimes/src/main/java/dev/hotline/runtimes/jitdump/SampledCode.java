package dev.hotline.runtimes.jitdump;

/** Which code needs a table. Once a recording has ended, it shows that most of a JIT's code was never sampled. */
public interface SampledCode {
    /** For a process that still runs, whose samples are still to come. */
    SampledCode ALL = (_, _) -> true;

    /** It may be true of a range that has no frame, and is never false of one that has. */
    boolean mayHaveFramesIn(long firstAddress, long lastAddress);
}
