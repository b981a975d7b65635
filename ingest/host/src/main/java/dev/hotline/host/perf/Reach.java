package dev.hotline.host.perf;

import java.io.IOException;

/** Keeps events open on all of a {@link Target}, as that changes. */
interface Reach extends AutoCloseable {
    /** Opens the events that are not open yet, once their buffers are being emptied. */
    default void start() throws IOException {}

    /** Called at each step, after the buffers were emptied. Returns false once nothing is left to sample, for good. */
    boolean update() throws IOException;

    /** The CPU time that the kernel has counted for the target since the start. */
    long cpuNanos() throws IOException;

    /** This and the next two are called while a buffer is read, which any thread may do. */
    default boolean includes(int pid, int threadId) {
        return true;
    }

    default void threadStarted(int threadId, int parentThreadId) {}

    default void recordsWereLost() {}

    @Override
    void close();
}
