package dev.hotline.producer;

/** Internal, and free to change: hears of an epoch's raw changes and addresses, which benchmarks need and no record has. */
public interface EpochObserver extends CodeChanges {
    /** The stack is innermost first, and only lent. */
    void sample(Event event, long timeNanos, long weight, int threadId, long[] stack, int depth);
}
