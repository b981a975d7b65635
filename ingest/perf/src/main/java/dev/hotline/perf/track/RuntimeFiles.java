package dev.hotline.perf.track;

import dev.hotline.perf.records.ProcessChange;

/**
 * The files in which one program's runtime describes the code that it generates: jitdumps, logs and perf maps. They
 * lie in a capture's folder, or a live process is still writing them. Only the tracker's thread calls.
 *
 * <p>Where a method takes {@code unsentNanos}, no sample from that time on has been sent. Code that has no time of its
 * own, such as a perf map's, is dated then.
 */
public interface RuntimeFiles {
    /** From {@link #goneSinceNanos}, for a process that still runs. */
    long NOT_GONE = Long.MAX_VALUE;

    /** Finds the files of a program whose start was not seen. Every other program's follow from a fork or an exec. */
    interface Finder {
        RuntimeFiles ofRunning(Program program);
    }

    /** Finds what a child will inherit. The tracker then reads the files, and copies this program's code for the child. */
    default void prepareForFork(long unsentNanos) {}

    /** Tells the program of the mappings that it made before the profiling began, unless that has been done. */
    default void prepareForUnwinding() {}

    /** Also gives the child the code from before the fork that has been read for this program and not yet applied. */
    RuntimeFiles forkedAs(Program child);

    RuntimeFiles execedAs(Program next);

    /** Hears of each mapping, new name and opened dump as soon as its event comes. */
    default void notice(ProcessChange change) {}

    /** Whether all their code is known already, as a capture's is. A sample then has no reason to wait for them. */
    boolean areReadInFull();

    /** Looks for new files, and for whatever else must be learnt while the process is still there. */
    default void find(boolean samplesWait, long unsentNanos) {}

    /** Whether {@link #find} is worth calling again, even if the program has no new event. */
    default boolean expectsAnotherFile() {
        return false;
    }

    /**
     * Reads a bounded part of what is new in the files, and returns whether there is more.
     *
     * @param areFinal whether nothing more will be written to them
     */
    default boolean readMore(boolean areFinal, long unsentNanos) {
        return false;
    }

    /** Applies to the program's code every change up to that time that has been read. */
    void applyThrough(long timeNanos);

    /** A sample after this time may be in code that the files do not have, or do not have yet. */
    long completeThroughNanos();

    /** About how much heap the changes take that have been read and not yet applied. */
    default long waitingBytes() {
        return 0;
    }

    /** A time after which the process has no more samples, or {@link #NOT_GONE}. An exit may be of one thread only. */
    long goneSinceNanos();

    /** Called every few seconds while the program runs, to let go of the files that it has finished with. */
    default void tidy() {}

    /** Lets go of the files, because the program has ended or because the profiling has. */
    default void close() {}
}
