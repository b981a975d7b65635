package dev.hotline.bench;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Limits;
import dev.hotline.model.Usage;
import dev.hotline.producer.CodeSource;
import dev.hotline.producer.Event;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.wire.Label;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs a build on 8 cores that are sampled at 19 Hz. Its JIT code lies in an order of its own, and keeps being compiled. */
final class SimulatedProcess {
    private static final List<List<Label>> THREAD_NAMES = Stream.of("main", "worker")
            .map(name -> Labels.toWire(Map.of(Usage.THREAD_NAME, name)))
            .toList();

    static final int BATCH_SAMPLES = 1520;
    static final long BATCH_NANOS = TimeUnit.SECONDS.toNanos(10);

    /**
     * Samples of this event stand for the rest of an epoch, which is an hour long, and are dropped on their way. They have
     * the client send all the code that any sample could need, as it would over that hour.
     */
    static final Event REST_OF_EPOCH = new Event("rest-of-epoch", "count");

    static final Event CPU = new Event("cpu-clock", "nanoseconds");
    static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(1) / 19;
    private static final int CORES = 8;
    private static final int SAMPLES_PER_LOAD = BATCH_SAMPLES / 10;
    /** Nine in ten of V8's optimized tables are equal between two runs. */
    private static final int LOADS_PER_NEW_TABLE = 10;

    private static final long JIT_BASE = 1L << 52;
    private static final long NOT_LOADED = 0;
    static final long WALL_START_NANOS = TimeUnit.DAYS.toNanos(20_000);

    private final Build build;
    private final Program program;
    private final SplittableRandom random;
    private final long shift;
    private final long[] addresses;
    private final long[] stack = new long[Limits.MAX_STACK_DEPTH];
    /** The addresses that recompiled code has left, by their sizes. */
    private final NavigableMap<Long, Long> holes = new TreeMap<>();

    private final ProfiledProcess profiled;
    private long nextAddress;
    private boolean coversEpoch;

    SimulatedProcess(Build build, HotlineProducer producer, ProcessLabels labels, SplittableRandom random) {
        this(build, producer, labels, random, WALL_START_NANOS);
    }

    /** {@code wallStartNanos} is the Unix time at which its clock reads 0. */
    SimulatedProcess(
            Build build, HotlineProducer producer, ProcessLabels labels, SplittableRandom random, long wallStartNanos) {
        this(build, producer, labels, random, wallStartNanos, shuffled(build.entries.size(), random));
    }

    private SimulatedProcess(
            Build build,
            HotlineProducer producer,
            ProcessLabels labels,
            SplittableRandom random,
            long wallStartNanos,
            IntStream compiledEntries) {
        this.build = build;
        this.random = random;
        program = build.program;
        shift = random.nextLong(1, 1L << 28) << 12;
        nextAddress = JIT_BASE + shift;
        addresses = new long[program.entries.size()];
        compiledEntries.forEach(entry -> {
            if (addresses[entry] == NOT_LOADED) addresses[entry] = allocate(sizeOf(entry));
        });
        CodeSource opening = changes -> {
            build.replayFixed(this::shifted, changes);
            IntStream.range(0, addresses.length)
                    .filter(entry -> addresses[entry] != NOT_LOADED)
                    .boxed()
                    .sorted(Comparator.comparingLong(entry -> addresses[entry]))
                    .forEach(entry -> changes.load(0, addresses[entry], sizeOf(entry), build.codeIn(shift, entry)));
        };
        profiled = producer.process(labels, opening, timeNanos -> wallStartNanos + timeNanos);
    }

    private static IntStream shuffled(int count, SplittableRandom random) {
        List<Integer> order = new ArrayList<>(IntStream.range(0, count).boxed().toList());
        Collections.shuffle(order, random);
        return order.stream().mapToInt(entry -> entry);
    }

    /** A process that lives for half a batch's time. It compiles what its samples land in, and one other entry for each sample. */
    static void runBriefly(
            Build build, HotlineProducer producer, ProcessLabels labels, SplittableRandom random, long startNanos) {
        List<Program.Stack> stacks = random.ints(BATCH_SAMPLES / 2, 0, build.program.stacks.size())
                .mapToObj(build.program.stacks::get)
                .toList();
        IntStream entries = IntStream.concat(
                stacks.stream().flatMapToInt(drawn -> IntStream.of(drawn.entries())),
                build.entries.isEmpty() ? IntStream.empty() : random.ints(stacks.size(), 0, build.entries.size()));
        SimulatedProcess process = new SimulatedProcess(
                build, producer, labels, random, WALL_START_NANOS, entries.filter(entry -> entry != Program.IN_A_FILE));
        long[] timesNanos = process.timesOf(stacks.size(), startNanos);
        for (int i = 0; i < timesNanos.length; i++) process.sample(CPU, timesNanos[i], stacks.get(i));
        process.exit();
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

    /** From now on, see {@link #REST_OF_EPOCH}. */
    void coverEpoch(long timeNanos) {
        coversEpoch = true;
        for (Program.Stack covering : build.coveringStacks) sample(REST_OF_EPOCH, timeNanos, covering);
    }

    private long[] timesOf(int sampleCount, long startNanos) {
        return random.longs(sampleCount, startNanos, startNanos + BATCH_NANOS * sampleCount / BATCH_SAMPLES)
                .sorted()
                .toArray();
    }

    void runBatch(long startNanos) {
        long[] timesNanos = timesOf(BATCH_SAMPLES, startNanos);
        for (int i = 0; i < BATCH_SAMPLES; i++) {
            if (i % SAMPLES_PER_LOAD == 1) recompile(timesNanos[i]);
            sample(timesNanos[i]);
        }
    }

    void recompile(long timeNanos) {
        recompile(timeNanos, LOADS_PER_NEW_TABLE);
    }

    void recompile(long timeNanos, int loadsPerNewTable) {
        if (!program.compiles) return;
        int entry = random.nextInt(program.sampledEntryCount);
        long left = addresses[entry];
        addresses[entry] = allocate(sizeOf(entry));
        holes.put(sizeOf(entry), left);
        Code code = random.nextInt(loadsPerNewTable) == 0
                ? build.codeOf(program.entries.get(entry), random.nextInt(1, Integer.MAX_VALUE))
                : build.codeIn(shift, entry);
        profiled.load(timeNanos, addresses[entry], sizeOf(entry), code);
        if (coversEpoch) sample(REST_OF_EPOCH, timeNanos, new Program.Stack(new int[] {entry}, new long[1]));
    }

    void sample(long timeNanos) {
        sample(CPU, timeNanos, program.stacks.get(random.nextInt(program.stacks.size())));
    }

    private void sample(Event event, long timeNanos, Program.Stack drawn) {
        int[] entries = drawn.entries();
        long[] offsets = drawn.offsets();
        for (int depth = 0; depth < entries.length; depth++) {
            int entry = entries[depth];
            stack[depth] = entry == Program.IN_A_FILE ? shifted(offsets[depth]) : addresses[entry] + offsets[depth];
        }
        long weight = program.kind == FleetKind.EVERYDAY
                ? random.nextLong(PERIOD_NANOS / 2, PERIOD_NANOS * 3 / 2)
                : PERIOD_NANOS;
        int thread = 1 + random.nextInt(CORES);
        List<Label> labels =
                build.program.kind == FleetKind.EVERYDAY ? THREAD_NAMES.get(Math.min(thread - 1, 1)) : List.of();
        profiled.sample(event, timeNanos, weight, thread, labels, 0, stack, entries.length);
    }

    void exit() {
        profiled.close();
    }
}
