package dev.hotline.host.python;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.host.bpf.BpfRing;
import dev.hotline.host.linux.BpfCalls;
import dev.hotline.host.linux.BpfCalls.MapType;
import dev.hotline.host.linux.Libc;
import dev.hotline.host.linux.Proc;
import dev.hotline.perf.records.StackSample;
import dev.hotline.runtimes.cpython.CodeEntries;
import dev.hotline.runtimes.cpython.Layout;
import dev.hotline.runtimes.cpython.PythonStack;
import dev.hotline.runtimes.cpython.RawFrames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/** Has the {@link FramePrograms} take each sample's frames, and pairs their records with the samples by thread and time. */
final class InstantFrames implements FrameSource {
    private static final int MAX_PROCESSES = 8192;
    private static final int MAX_LAYOUTS = 32;

    /** The two are made in one interrupt, a few microseconds apart. Which is timed first depends on the kernel. */
    private static final long MAX_APART_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

    /** A record whose sample has not come by then has lost it. */
    private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final int USUAL_RECORD_BYTES = 2048;

    final int entryProgram;
    final BpfRing ring;
    private final List<Integer> descriptors = new ArrayList<>();
    private final FramePrograms programs;
    private final List<Layout> layouts = new ArrayList<>();
    private final Map<Integer, PythonProcess> byPid = new HashMap<>();
    private final Map<Integer, NavigableMap<Long, PythonStack>> waitingByThread = new HashMap<>();
    private final Set<Integer> unknownPids = new HashSet<>();
    private long latestNanos;

    /** Throws if the kernel refuses. The buffer holds about a second of samples. */
    InstantFrames(long samplesPerSecond) throws IOException {
        ring = new BpfRing(
                Math.clamp(Long.highestOneBit(2 * samplesPerSecond * USUAL_RECORD_BYTES), 256 << 10, 16 << 20));
        try {
            programs = new FramePrograms(
                    keep(BpfCalls.createMap(MapType.HASH, FramePrograms.PROCESS_BYTES, MAX_PROCESSES)),
                    keep(BpfCalls.createMap(MapType.PROGRAMS, Integer.BYTES, 2 * MAX_LAYOUTS)),
                    keep(BpfCalls.createMap(MapType.ARRAY_FOR_EACH_PROCESSOR, FramePrograms.RECORD_BYTES, 1)),
                    keep(BpfCalls.createMap(MapType.ARRAY, Long.BYTES, FramePrograms.SLOT_COUNT)),
                    ring.descriptor);
            entryProgram = keep(BpfCalls.load(programs.entry(PidNamespace.of(Proc.self()))));
        } catch (IOException e) {
            descriptors.forEach(Libc::close);
            ring.close();
            throw e;
        }
    }

    private int keep(int descriptor) {
        descriptors.add(descriptor);
        return descriptor;
    }

    @Override
    public CodeEntries.Way way() {
        return CodeEntries.Way.AT_THE_SAMPLE;
    }

    @Override
    public void add(PythonProcess process) throws IOException {
        PidNamespace namespace = PidNamespace.of(process.proc);
        byte[] facts = new byte[FramePrograms.PROCESS_BYTES];
        ByteBuffer.wrap(facts)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(FramePrograms.PROCESS_RUNTIME, process.interpreter.runtimeAddress())
                .putLong(FramePrograms.PROCESS_NAMESPACE_DEVICE, namespace.device())
                .putLong(FramePrograms.PROCESS_NAMESPACE_INODE, namespace.inode())
                .putInt(FramePrograms.PROCESS_FINDER, finderOf(process.layout));
        BpfCalls.put(programs.processes(), process.proc.pid(), facts);
        byPid.put(process.proc.pid(), process);
    }

    /** Loads the layout's programs if it is new. */
    int finderOf(Layout layout) throws IOException {
        if (!layouts.contains(layout)) {
            int index = 2 * layouts.size();
            install(index, programs.finder(layout, index));
            install(index + 1, programs.walker(layout, index + 1));
            layouts.add(layout);
        }
        return 2 * layouts.indexOf(layout);
    }

    private void install(int index, long[] instructions) throws IOException {
        int program = BpfCalls.load(instructions);
        try {
            BpfCalls.put(
                    programs.programs(),
                    index,
                    ByteBuffer.allocate(Integer.BYTES)
                            .order(ByteOrder.LITTLE_ENDIAN)
                            .putInt(program)
                            .array());
        } finally {
            Libc.close(program);
        }
    }

    @Override
    public void remove(PythonProcess process) {
        BpfCalls.remove(programs.processes(), process.proc.pid());
        byPid.remove(process.proc.pid());
    }

    @Override
    public void take(StackSample sample, PythonProcess process, Consumer<StackSample> out) {
        ring.read(this::resolve);
        NavigableMap<Long, PythonStack> waiting = waitingByThread.get(sample.threadId());
        long timeNanos = sample.timeNanos();
        if (waiting != null) {
            long before = requireNonNullElse(waiting.floorKey(timeNanos), 0L);
            long after = requireNonNullElse(waiting.ceilingKey(timeNanos), Long.MAX_VALUE);
            long nearest = timeNanos - before < after - timeNanos ? before : after;
            PythonStack stack = Math.abs(nearest - timeNanos) <= MAX_APART_NANOS ? waiting.remove(nearest) : null;
            if (stack != null && sample.stackCopy() != null) sample.setPythonStack(stack);
        }
        out.accept(sample);
    }

    /** New code objects are read here, at once. */
    private void resolve(ByteBuffer record) {
        int pid = record.getInt(FramePrograms.PID);
        PythonProcess process = byPid.get(pid);
        if (process == null) {
            unknownPids.add(pid);
            return;
        }
        if (record.getInt(FramePrograms.COUNT) == 0) return;
        PythonStack stack =
                RawFrames.resolve(record.position(FramePrograms.FRAMES), process.code, process.interpreter.code());
        if (record.getInt(FramePrograms.IS_CUT) != 0) stack.markCut();
        latestNanos = record.getLong(FramePrograms.TIME);
        waitingByThread
                .computeIfAbsent(record.getInt(FramePrograms.THREAD_ID), _ -> new TreeMap<>())
                .put(latestNanos, stack);
    }

    @Override
    public void catchUp(IntConsumer sampledPids) {
        long oldestNanos = latestNanos - MAX_WAIT_NANOS;
        waitingByThread.values().removeIf(waiting -> {
            waiting.headMap(oldestNanos).clear();
            return waiting.isEmpty();
        });
        ring.read(this::resolve);
        unknownPids.forEach(sampledPids::accept);
        unknownPids.clear();
    }

    @Override
    public void close() {
        descriptors.forEach(Libc::close);
        ring.close();
    }
}
