package dev.hotline.host.perf;

import dev.hotline.perf.records.EventAttribute;
import java.util.List;
import java.util.function.Consumer;

/** One event, with a buffer of its own on each processor. */
record Channel(Use use, List<Ring> rings) {
    /**
     * @param recordsPerSecond how many large records a processor may write, which decides the size of its buffer
     * @param isThinned whether more than that are not wanted. Its events are then turned off for a while.
     * @param program the BPF program that runs at each of its samples, or -1
     */
    record Use(EventAttribute event, int recordsPerSecond, boolean isThinned, int program, Consumer<byte[]> reader) {}
}
