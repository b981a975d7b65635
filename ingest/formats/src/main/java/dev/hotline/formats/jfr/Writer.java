package dev.hotline.formats.jfr;

import dev.hotline.formats.jfr.chunk.Chunk;

/** Who wrote a chunk. One file may have chunks of the JDK and of a profiler, and they mean different things by one event. */
enum Writer {
    JDK,
    ASYNC_PROFILER,
    DATADOG;

    static Writer of(Chunk chunk) {
        if (!chunk.hasTypeStartingWith("profiler.")) return JDK;
        // Datadog's profiler began as async-profiler, and keeps some of its types.
        return chunk.type("datadog.ExecutionSample") == null ? ASYNC_PROFILER : DATADOG;
    }
}
