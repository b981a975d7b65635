package dev.hotline.host.python;

import dev.hotline.host.linux.Errno;
import dev.hotline.host.linux.PerfCalls;
import dev.hotline.host.linux.Proc;
import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.ContextSwitch;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.runtimes.cpython.CodeEntries;
import dev.hotline.runtimes.cpython.Layout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Finds the Pythons among the sampled processes, and gives their samples Python's frames. It stands between the kernel's
 * buffers and the tracker, since code objects must be read while they live. Any thread may call.
 *
 * <p>Records come out of order here. So they only say which processes to look at, and {@code /proc} says what those are now.
 */
public final class PythonFrames implements AutoCloseable {
    private static final int MAX_LOOKED_AT = 1 << 16;

    private final FrameSource source;
    private final CodeEntries entries;
    private final Consumer<Warning> warnings;
    private final Interpreters interpreters = new Interpreters();
    private final Map<Integer, PythonProcess> processes = new HashMap<>();

    /** Those of which every later change is known to show in a record. */
    private final Set<Integer> lookedAt = new HashSet<>();

    private final Set<Integer> due = new HashSet<>();

    /** Their memory may be another's, as a child of vfork has its parent's until it execs. */
    private final Set<Integer> doubted = new HashSet<>();

    private boolean isClosed;

    public PythonFrames(long periodNanos, long samplesPerSecond, HostClock clock, Consumer<Warning> warnings) {
        this.warnings = warnings;
        FrameSource chosen;
        try {
            chosen = new InstantFrames(samplesPerSecond);
        } catch (IOException refused) {
            chosen = new PolledFrames(periodNanos, clock, this);
        }
        source = chosen;
        entries = new CodeEntries(source.way());
    }

    /** For every event that copies stacks, or {@link PerfCalls#NONE}. */
    public int program() {
        return source instanceof InstantFrames instant ? instant.entryProgram : PerfCalls.NONE;
    }

    /** It becomes readable when the buffers should be emptied at once. It may be {@link PerfCalls#NONE}. */
    public int wakeDescriptor() {
        return source instanceof InstantFrames instant ? instant.ring.descriptor : PerfCalls.NONE;
    }

    /** {@code emptyBuffers} gives false once the sampling has ended. */
    public void start(BooleanSupplier emptyBuffers) {
        if (!(source instanceof PolledFrames polled)) return;
        Thread.ofPlatform().daemon().name("hotline-python").start(() -> {
            try {
                polled.poll(emptyBuffers);
            } catch (Errno e) {
                warnings.accept(Warning.of(
                        Warning.Kind.UNNAMED,
                        "Python's frames cannot be read, since " + e.getMessage() + ". Raise `ulimit -l`."));
                close();
            }
        });
    }

    public synchronized void notice(ProcessChange change) {
        int pid = change.pid();
        switch (change) {
            case ProcessChange.Mapping mapping -> {
                if (Interpreters.mayHoldOne(mapping)) due.add(pid);
            }
            case ProcessChange.Fork fork -> {
                lookedAt.remove(pid);
                if (processes.containsKey(fork.parentPid())) due.add(pid);
                if (processes.containsKey(pid)) doubted.add(pid);
            }
            case ProcessChange.Exec _ -> {
                if (processes.containsKey(pid)) doubted.add(pid);
            }
            case ProcessChange.Exit _ -> {
                if (processes.containsKey(pid)) due.add(pid);
            }
            default -> {}
        }
    }

    public synchronized void notice(ContextSwitch change) {
        if (change.kind() == ContextSwitch.Kind.EXITED && source instanceof PolledFrames polled)
            polled.threadEnded(change.threadId(), change.timeNanos());
    }

    /** The sample goes to {@code out}, perhaps later and on another thread. */
    public synchronized void take(StackSample sample, Consumer<StackSample> out) {
        PythonProcess process = processes.get(sample.pid());
        if (process != null) {
            source.take(sample, process, out);
        } else {
            noticeSampled(sample.pid());
            out.accept(sample);
        }
    }

    private void noticeSampled(int pid) {
        if (pid > 0 && !lookedAt.contains(pid)) due.add(pid);
    }

    /** After each pass over the kernel's buffers. */
    public synchronized void catchUp() {
        if (isClosed) return;
        source.catchUp(this::noticeSampled);
        if (lookedAt.size() > MAX_LOOKED_AT) lookedAt.clear();
        due.addAll(doubted);
        due.forEach(this::lookAt);
        due.clear();
        doubted.clear();
    }

    /** A process still has its memory when its exit is reported, so this must be called now and then. */
    public synchronized void forgetEnded() {
        processes.forEach((pid, process) -> {
            if (!process.isRunning() || !Files.exists(Path.of("/proc/" + pid))) doubted.add(pid);
        });
    }

    private void lookAt(int pid) {
        PythonProcess known = processes.get(pid);
        if (known != null && known.isRunning() && !doubted.contains(pid)) return;
        if (known != null) forget(known);
        lookedAt.add(pid);
        Proc proc = Proc.of(pid);
        Interpreters.Found found = interpreters.in(proc);
        Layout layout = found == null ? null : found.layout();
        if (found == null || layout == null) return;
        PythonProcess process = null;
        try {
            process = new PythonProcess(proc, found, layout, entries);
            source.add(process);
            processes.put(pid, process);
        } catch (IOException e) {
            if (process != null) process.close();
            // Memory that may not be read is told of with the rest of what cannot be seen.
            if (process != null && !proc.isGone())
                warnings.accept(Warning.about(
                        Warning.Kind.UNNAMED, "process " + pid, "its Python frames are not taken: " + e.getMessage()));
        }
    }

    private void forget(PythonProcess process) {
        source.remove(process);
        process.close();
        processes.remove(process.proc.pid());
    }

    /** It passes on the samples that it still holds. Later ones pass through unchanged. */
    @Override
    public synchronized void close() {
        if (isClosed) return;
        isClosed = true;
        Map.copyOf(processes).values().forEach(this::forget);
        source.close();
    }
}
