package dev.hotline.bench;

import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.sink.RecordSink;
import dev.hotline.protocol.table.NativeTable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Processes that start, recompile their code and exit in real time, through the real client. One of each service never exits. */
public final class ChurningFleet {
    /** Epochs then last about half a minute, so a short run sees many of them end. */
    private static final Duration EPOCH_LIMIT = Duration.ofSeconds(37);

    private static final int SERVICES = 12;
    private static final int LIVE_PROCESSES = 96;
    private static final int ENTRIES = 300;
    private static final long TICK_MILLIS = 200;
    private static final int MEAN_LIFE_TICKS = 60;
    private static final int TICKS_PER_LOAD = 10;
    private static final int TICKS_PER_FLUSH = 10;

    private final List<Build> builds;
    private final SplittableRandom random;
    private final AtomicLong processCount = new AtomicLong();
    private final AtomicLong sampleCount = new AtomicLong();
    private volatile boolean flooding;
    private volatile boolean stopping;

    /** The services take turns to be each capture's program. */
    public ChurningFleet(List<Path> captures, long seed) throws IOException {
        List<Program> programs = new ArrayList<>();
        for (Path capture : captures) programs.add(new Program(Snapshot.of(capture)).resize(ENTRIES));
        builds = IntStream.range(0, SERVICES)
                .mapToObj(number -> new Build(programs.get(number % programs.size()), number))
                .toList();
        random = new SplittableRandom(seed);
    }

    public List<NativeTable> symbols() {
        return builds.stream()
                .flatMap(build -> build.symbols.stream())
                .distinct()
                .toList();
    }

    /** Until {@link #stop}, and then until the sink has acknowledged every record. */
    public void run(RecordSink sink) throws InterruptedException {
        long startNanos = System.nanoTime();
        long wallStartNanos = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
        try (HotlineProducer producer = HotlineProducer.builder()
                .blocking()
                .sharesLiveCode()
                .spread(2)
                .epochLimit(EPOCH_LIMIT)
                .writeTo(sink)) {
            IntFunction<SimulatedProcess> start = slot -> new SimulatedProcess(
                    builds.get(slot % SERVICES),
                    producer,
                    new ProcessLabels(
                            SimulatedService.nameOf(slot % SERVICES),
                            "1.0",
                            Map.of("host", "host-" + slot, "pid", Long.toString(processCount.incrementAndGet()))),
                    random.split(),
                    wallStartNanos);
            List<SimulatedProcess> processes = new ArrayList<>(
                    IntStream.range(0, LIVE_PROCESSES).mapToObj(start).toList());
            for (long tick = 1; !stopping; tick++) {
                for (int slot = 0; slot < LIVE_PROCESSES; slot++) {
                    if (slot >= SERVICES && random.nextInt(MEAN_LIFE_TICKS) == 0)
                        processes.set(slot, start.apply(slot)).exit();
                    if (flooding) processes.get(slot).recompile(System.nanoTime() - startNanos, 1);
                    else if (random.nextInt(TICKS_PER_LOAD) == 0)
                        processes.get(slot).recompile(System.nanoTime() - startNanos);
                    for (int core = 0; core < 2; core++) processes.get(slot).sample(System.nanoTime() - startNanos);
                    sampleCount.addAndGet(2);
                }
                // Sooner than the client would, so that every fault meets fresh batches.
                if (tick % TICKS_PER_FLUSH == 0) producer.flush(Duration.ZERO);
                Thread.sleep(TICK_MILLIS);
            }
        }
    }

    /** From now on each process brings a new table in every tick, so that a store must reclaim every few minutes. */
    public void floodWithTables() {
        flooding = true;
    }

    public void stop() {
        stopping = true;
    }

    public long processCount() {
        return processCount.get();
    }

    public long sampleCount() {
        return sampleCount.get();
    }
}
