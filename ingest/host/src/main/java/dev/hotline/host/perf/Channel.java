package dev.hotline.host.perf;

import dev.hotline.perf.records.EventAttribute;
import java.util.List;
import java.util.function.Consumer;

/** One event, the buffers that it is written to, and what reads its records. A flood of one event then costs no other a record. */
record Channel(EventAttribute event, List<Ring> rings, Consumer<byte[]> reader) {}
