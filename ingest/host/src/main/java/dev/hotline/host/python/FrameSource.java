package dev.hotline.host.python;

import dev.hotline.perf.records.StackSample;
import dev.hotline.runtimes.cpython.CodeEntries;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/** A way to get the Python frames of samples. Its callers take turns. */
interface FrameSource extends AutoCloseable {
    CodeEntries.Way way();

    void add(PythonProcess process) throws IOException;

    /** It passes on any samples that it still holds of that process. */
    void remove(PythonProcess process);

    /** The sample goes to {@code out}, with its frames if they can be had, and perhaps later. */
    void take(StackSample sample, PythonProcess process, Consumer<StackSample> out);

    /** After each pass over the kernel's buffers. It may name processes that have been sampled and that it does not know. */
    void catchUp(IntConsumer sampledPids);

    @Override
    void close();
}
