package dev.hotline.bench;

import static java.util.Objects.requireNonNull;

import dev.hotline.producer.CodeSource;
import dev.hotline.producer.Event;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.producer.Sample;
import dev.hotline.protocol.code.Code;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Runs a build on 8 cores that are sampled at 19 Hz. Its JIT code lies in an order of its own, and keeps being compiled. */
final class SimulatedProcess {
    static final int BATCH_SAMPLES = 1520;
    static final long BATCH_NANOS = TimeUnit.SECONDS.toNanos(10);

    private static final Event CPU = new Event("cpu-clock", "nanoseconds");
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(1) / 19;
    private static final int CORES = 8;
    private static final int SAMPLES_PER_LOAD = BATCH_SAMPLES / 10;
    /** Nine in ten of V8's optimized tables are equal between two runs. */
    private static final int LOADS_PER_NEW_TABLE = 10;

    private static final long JIT_BASE = 1L << 52;
    private static final long WALL_START_NANOS = TimeUnit.DAYS.toNanos(20_000);

    private final Build build;
    private final Program program;
    private final SplittableRandom random;
    private final long shift;
    private final long[] addresses;
    /** The addresses that recompiled code has left, by their sizes. */
    private final NavigableMap<Long, Long> holes = new TreeMap<>();

    private final ProfiledProcess profiled;
    private long nextAddress;

    SimulatedProcess(Build build, HotlineProducer producer, ProcessLabels labels, SplittableRandom random) {
        this(build, producer, labels, random, WALL_START_NANOS);
    }

    /** {@code wallStartNanos} is the Unix time at which its clock reads 0. */
    SimulatedProcess(
            Build build, HotlineProducer producer, ProcessLabels labels, SplittableRandom random, long wallStartNanos) {
        this.build = build;
        this.random = random;
        program = build.program;
        shift = random.nextLong(1, 1L << 28) << 12;
        nextAddress = JIT_BASE + shift;
        addresses = new long[program.entries.size()];
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, addresses.length).boxed().toList());
        Collections.shuffle(order, random);
        for (int entry : order) addresses[entry] = allocate(sizeOf(entry));
        CodeSource opening = changes -> {
            build.replayFixed(this::shifted, changes);
            IntStream.range(0, addresses.length)
                    .boxed()
                    .sorted(Comparator.comparingLong(entry -> addresses[entry]))
                    .forEach(entry -> changes.load(0, addresses[entry], sizeOf(entry), build.entries.get(entry)));
        };
        profiled = producer.process(labels, opening, timeNanos -> wallStartNanos + timeNanos);
    }

    private long sizeOf(int entry) {
        return program.entries.get(entry).getSizeBytes();
    }

    /** The kernel stays where it is. */
    private long shifted(long address) {
        return address < 0 ? address : address + shift;
    }

    private long allocate(long sizeBytes) {
        Long holeBytes = holes.ceilingKey(sizeBytes);
        if (holeBytes != null) return requireNonNull(holes.remove(holeBytes));
        long address = nextAddress;
        nextAddress += (sizeBytes + 127) & -64;
        return address;
    }

    void runBatch(long startNanos) {
        long[] timesNanos = random.longs(BATCH_SAMPLES, startNanos, startNanos + BATCH_NANOS)
                .sorted()
                .toArray();
        for (int i = 0; i < BATCH_SAMPLES; i++) {
            if (i % SAMPLES_PER_LOAD == 1) recompile(timesNanos[i]);
            sample(timesNanos[i]);
        }
    }

    void recompile(long timeNanos) {
        recompile(timeNanos, LOADS_PER_NEW_TABLE);
    }

    void recompile(long timeNanos, int loadsPerNewTable) {
        if (program.sampledEntryCount == 0) return;
        int entry = random.nextInt(program.sampledEntryCount);
        long left = addresses[entry];
        addresses[entry] = allocate(sizeOf(entry));
        holes.put(sizeOf(entry), left);
        Code code = random.nextInt(loadsPerNewTable) == 0
                ? build.codeOf(program.entries.get(entry), random.nextInt(1, Integer.MAX_VALUE))
                : build.entries.get(entry);
        profiled.load(timeNanos, addresses[entry], sizeOf(entry), code);
    }

    void sample(long timeNanos) {
        Program.Stack drawn = program.stacks.get(random.nextInt(program.stacks.size()));
        long[] stack = new long[drawn.offsets().length];
        for (int depth = 0; depth < stack.length; depth++) {
            int entry = drawn.entries()[depth];
            long offset = drawn.offsets()[depth];
            stack[depth] = entry == Program.IN_A_FILE ? shifted(offset) : addresses[entry] + offset;
        }
        profiled.sample(Sample.of(CPU, timeNanos, PERIOD_NANOS, stack).onThread(1 + random.nextInt(CORES)));
    }

    void exit() {
        profiled.close();
    }
}
