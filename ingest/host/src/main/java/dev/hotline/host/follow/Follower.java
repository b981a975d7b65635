package dev.hotline.host.follow;

import dev.hotline.host.linux.Proc;
import dev.hotline.host.perf.Sampler;
import dev.hotline.model.Warning;
import dev.hotline.perf.capture.LiveCode;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.protocol.code.Kind;
import dev.hotline.runtimes.names.JitRuntime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps a {@link Program} for each process that perf tells of, until it has gone. One's failure costs no other anything. */
public final class Follower implements Timeline.Reader {
    /** What all programs share. */
    record Context(
            @Nullable Destination destination,
            LiveCode kernel,
            FilePolicy policy,
            FileHolders holders,
            Consumer<Warning> warnings) {}

    private interface Action {
        void run() throws IOException;
    }

    /** For a process's exit that perf has lost, and for files that grow while nothing is sampled. */
    private static final long SWEEP_NANOS = TimeUnit.SECONDS.toNanos(10);
    /** A file's date is by a coarse clock, and a process's start by a coarser one. */
    private static final Duration DATE_SLACK = Duration.ofSeconds(2);

    private final Context context;
    private final Map<Integer, Program> programs = new HashMap<>();
    private final Set<Program> active = new LinkedHashSet<>();
    private final Set<Program> mayHaveGone = new HashSet<>();
    private final Map<Program, Long> goneByNanos = new HashMap<>();
    /** Replaced or gone, with samples that still wait. */
    private final Set<Program> ended = new LinkedHashSet<>();

    private final List<ProcessChange.Mapping> newKernelMappings = new ArrayList<>();
    private final Set<JitRuntime> sampledRuntimes = EnumSet.noneOf(JitRuntime.class);
    private long nextSweepNanos = System.nanoTime() + SWEEP_NANOS;

    /** With no destination, it only looks after the runtimes' files. */
    public Follower(@Nullable Destination destination, FilePolicy policy, Consumer<Warning> warnings) {
        context = new Context(destination, LiveCode.ofKernel(), policy, new FileHolders(policy), warnings);
    }

    @Override
    public void change(ProcessChange change) {
        if (change instanceof ProcessChange.Mapping mapping && mapping.module().kind() == Kind.KERNEL) {
            newKernelMappings.add(mapping);
            return;
        }
        if (change instanceof ProcessChange.Exit) {
            if (programs.containsKey(change.pid())) mayHaveGone.add(programs.get(change.pid()));
            return;
        }
        if (change instanceof ProcessChange.Fork fork) {
            Program parent = programOf(fork.parentPid());
            // The child may be gone before it is sampled, and then has only what is known of its parent.
            if (parent.feed != null) attempt(parent, parent.feed::learnOfRunningProcess);
            attempt(parent, parent::holdMap);
            LiveCode code = parent.feed == null ? new LiveCode() : parent.feed.codeAt(fork.timeNanos());
            start(parent.proc.child(fork.pid()), parent.command, code, fork).inheritFrom(parent);
            return;
        }
        Program program = programOf(change.pid());
        attempt(program, () -> {
            switch (change) {
                case ProcessChange.Mapping mapping -> {
                    program.notice(mapping);
                    if (program.feed != null) program.feed.add(mapping);
                }

                case ProcessChange.Exec exec -> start(program.proc, exec.command(), new LiveCode(), exec);
                case ProcessChange.Rename rename -> {
                    program.command = rename.command();
                    // A name at time 0 describes a running process, and all its mappings follow.
                    if (rename.timeNanos() == 0) program.lacksMappings = false;
                }
                case ProcessChange.JitDumpOpened opened -> {
                    if (!program.files.holdDump(opened)) {
                        throw new IOException(
                                opened.recordedPath() + " has gone, or is not its own, so its JIT code is unresolved.");
                    }
                }
                case ProcessChange.Exit _, ProcessChange.Fork _, ProcessChange.ThreadName _ -> {}
            }
        });
        active.add(program);
    }

    @Override
    public void sample(StackSample sample) {
        // Pid 0 is the idle task.
        if (sample.pid() <= 0) return;
        Program program = programOf(sample.pid());
        if (program.feed != null) program.feed.add(sample);
        if (program.runtime != null) sampledRuntimes.add(program.runtime);
        active.add(program);
    }

    public boolean hasSampled(JitRuntime runtime) {
        return sampledRuntimes.contains(runtime);
    }

    private Program programOf(int pid) {
        return programs.computeIfAbsent(pid, _ -> {
            Instant startedAt = ProcessHandle.of(pid)
                    .flatMap(process -> process.info().startInstant())
                    .orElseGet(Instant::now);
            Program program = new Program(Proc.of(pid), "", new LiveCode(), 0, startedAt.minus(DATE_SLACK), context);
            program.lacksMappings = true;
            return program;
        });
    }

    private Program start(Proc proc, String command, LiveCode code, ProcessChange start) {
        Instant startedAt = Instant.now().minusNanos(System.nanoTime() - start.timeNanos());
        Program program = new Program(proc, command, code, start.timeNanos(), startedAt.minus(DATE_SLACK), context);
        Program replaced = programs.put(proc.pid(), program);
        if (replaced != null) {
            replaced.isReplaced = true;
            ended.add(replaced);
            // The map that it held may have been written after the exec, and is removed as it ends.
            if (replaced.files.map != null) attempt(program, program.files::findMap);
        }
        return program;
    }

    @Override
    public void caughtUp(long timeNanos) {
        if (context.destination != null)
            context.destination.symbols().placeKernel(newKernelMappings).forEach(context.kernel::map);
        newKernelMappings.clear();
        boolean sweeps = System.nanoTime() - nextSweepNanos >= 0 || timeNanos == Sampler.ENDED;
        if (sweeps) {
            nextSweepNanos = System.nanoTime() + SWEEP_NANOS;
            mayHaveGone.addAll(programs.values());
            active.addAll(programs.values());
        }
        noticeExits(timeNanos);
        active.removeAll(ended);
        for (Program program : active) attempt(program, () -> program.advance(timeNanos, timeNanos == Sampler.ENDED));
        if (sweeps)
            active.forEach(program -> attempt(program, () -> program.tidy().forEach(context.warnings)));
        active.removeIf(program -> !program.hasQueued());
        for (Program program : List.copyOf(ended)) {
            boolean advanced = attempt(program, () -> {
                // After an exec, a perf map under its pid is the next program's.
                if (program.isReplaced) program.files.findLogs();
                else program.files.findAll();
                program.advance(timeNanos, true);
            });
            if (!advanced || !program.hasQueued()) close(program, true);
        }
    }

    /** A process's last samples are in only after the step in which it is found gone. */
    private void noticeExits(long timeNanos) {
        for (Program program : mayHaveGone) {
            if (!program.isReplaced && program.proc.isGone()) goneByNanos.putIfAbsent(program, System.nanoTime());
        }
        mayHaveGone.clear();
        goneByNanos.forEach((program, goneNanos) -> {
            if (goneNanos <= timeNanos && programs.remove(program.proc.pid(), program)) ended.add(program);
        });
        goneByNanos.values().removeIf(goneNanos -> goneNanos <= timeNanos);
    }

    private void close(Program program, boolean processEnded) {
        ended.remove(program);
        attempt(program, () -> program.close(processEnded).forEach(context.warnings));
    }

    private boolean attempt(Program program, Action action) {
        try {
            action.run();
            return true;
        } catch (IOException | UncheckedIOException | InvalidPathException e) {
            context.warnings.accept(program.describe(e));
            return false;
        } catch (RuntimeException e) {
            context.warnings.accept(Warning.about(
                    Warning.Kind.LOSS,
                    "process " + program.proc.pid(),
                    "its waiting samples are dropped, after a fault in Hotline: " + e));
            if (program.feed != null) program.feed.dropQueued();
            return false;
        }
    }

    /** After perf's end: waits for the symbols that the last samples need, and lets go of all. */
    public void finish() throws InterruptedException {
        while (!active.isEmpty() || !ended.isEmpty()) {
            Thread.sleep(100);
            caughtUp(Sampler.ENDED);
        }
        for (Program program : programs.values()) {
            attempt(program, program.files::findAll);
            close(program, false);
        }
        programs.clear();
    }
}
