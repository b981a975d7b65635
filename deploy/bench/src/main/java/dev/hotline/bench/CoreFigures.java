package dev.hotline.bench;

import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.protocol.BadRecordException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Set;

/** The resolver's core on a fleet. Times are the CPU time of all this JVM's threads. */
final class CoreFigures {
    private CoreFigures() {}

    /** From compressed records to encoded lines and stacks. Returns what the measured minutes took. */
    static Timed print(Fleet fleet, int threadCount, Output output)
            throws IOException, BadRecordException, InterruptedException {
        try (ScratchFolder store = ScratchFolder.in(Machine.SHARED_MEMORY);
                Core core = new Core(fleet, store.path(), threadCount)) {
            double codeSeconds = core.run(Phase.OPENING, new Output(Set.of())).cpuSeconds();
            core.run(Phase.FIRST, new Output(Set.of()));
            core.run(Phase.WARM_UP, new Output(Set.of()));
            Timed measured = core.run(Phase.MEASURED, output);
            double nanos = 1e9 * measured.cpuSeconds() / fleet.samplesOf(Phase.MEASURED);
            System.gc();
            Benchmarks.print(
                    "Core, %,d processes, %d thread(s): %.0f ns a sample, or %,.0f a second, after %.1f s for their code; %,d rows and %,d nodes flushed, in %,d MiB; %,d MiB of heap kept, and %,d of store",
                    fleet.processCount(),
                    threadCount,
                    nanos,
                    1e9 / nanos,
                    codeSeconds,
                    output.rowCount,
                    output.nodeCount,
                    output.sizeBytes >> 20,
                    ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20,
                    core.storeBytes() >> 20);
            return measured;
        }
    }
}
