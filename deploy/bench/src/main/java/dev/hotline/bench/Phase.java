package dev.hotline.bench;

/** The parts of a fleet's traffic, in order. In each round of ten seconds, every process sends a batch. */
enum Phase {
    /** Only code: all that the processes have sent so far in their epochs. */
    OPENING(0),
    FIRST(1),
    WARM_UP(2),
    /** It starts half way through a window, so a flush of a minute holds two. */
    MEASURED(Phase.ROUNDS_PER_MINUTE * Integer.getInteger("hotline.minutes", 3)),
    /** For a resolver that has been restarted. */
    LAST(1);

    static final int ROUNDS_PER_MINUTE = 6;

    final int rounds;

    Phase(int rounds) {
        this.rounds = rounds;
    }

    long samplesOf(int processCount) {
        return (long) processCount * rounds * SimulatedProcess.BATCH_SAMPLES;
    }
}
