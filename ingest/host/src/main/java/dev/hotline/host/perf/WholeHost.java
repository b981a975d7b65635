package dev.hotline.host.perf;

import dev.hotline.host.linux.PerfCalls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Samples all that runs on each processor. */
final class WholeHost implements Reach {
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final long startNanos = busyNanos();
    private final OpenEvents events;

    WholeHost(List<Channel> channels) throws IOException {
        events = new OpenEvents(
                channels,
                (event, ring) -> PerfCalls.open(event.toBytes(0), PerfCalls.NONE, ring.processor, ring.descriptor));
    }

    @Override
    public boolean update() {
        return true;
    }

    /** A processor's own clock would count its idle time too. */
    @Override
    public long cpuNanos() throws IOException {
        return busyNanos() - startNanos;
    }

    /** The first line is {@code cpu USER NICE SYSTEM IDLE ...}, in ticks. */
    private static long busyNanos() throws IOException {
        String[] fields = Files.readAllLines(Path.of("/proc/stat")).getFirst().split(" +", -1);
        return TICK_NANOS
                * IntStream.rangeClosed(1, 3)
                        .mapToLong(at -> Long.parseLong(fields[at]))
                        .sum();
    }

    @Override
    public void close() {
        events.close();
    }
}
