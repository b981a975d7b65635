package dev.hotline.host.follow;

import static java.util.Objects.requireNonNull;

import dev.hotline.files.RecordedFiles;
import dev.hotline.host.linux.HeldFile;
import dev.hotline.host.linux.Proc;
import dev.hotline.model.Warning;
import dev.hotline.perf.capture.LiveCode;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.runtimes.classes.ClassFiles;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A program's samples, which wait here, in order, for their code and their symbols. */
final class SampleFeed {
    /** V8 may keep a function in its jitdump's buffer for good. */
    private static final long CODE_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(4);

    private static final long SYMBOLS_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** A sample or a mapping. */
    private record Queued(@Nullable StackSample sample, ProcessChange.@Nullable Mapping mapping) {}

    private record FileKey(MappedModule module, long inode) {}

    private final Program program;
    private final Proc proc;

    private final Destination destination;
    private final Consumer<Warning> warnings;
    private final LiveCode kernel;
    private final LiveCode code;
    private final RuntimeFeed runtime;
    private final Deque<Queued> queue = new ArrayDeque<>();
    private final Map<FileKey, Optional<Binary>> binaries = new HashMap<>();
    private @Nullable ProfiledProcess profiled;
    private @Nullable ProcessLabels labels;
    private int queuedSampleCount;
    private long sentThroughNanos;

    SampleFeed(Program program, LiveCode code, long startNanos, Destination destination, Follower.Context context) {
        this.program = program;
        this.code = code;
        this.destination = destination;
        proc = program.proc;
        kernel = context.kernel();
        warnings = context.warnings();
        SourceMaps maps = destination.options().usesSourceMaps()
                ? new SourceMaps(RecordedFiles.ofProcess(proc::resolve, Instant.now()), context.warnings())
                        .ofOneProcess(timeNanos -> Instant.now().minusNanos(System.nanoTime() - timeNanos))
                : SourceMaps.none();
        runtime = new RuntimeFeed(
                program.files,
                code,
                startNanos,
                maps,
                new ClassFiles(proc::resolve),
                destination.options().infers(),
                context.policy());
        code.placeWith(mapping -> binaryOf(mapping)
                .map(binary -> LiveSymbols.place(mapping, binary))
                .orElse(mapping));
    }

    void add(StackSample sample) {
        queue.add(new Queued(sample, null));
        queuedSampleCount++;
    }

    void add(ProcessChange.Mapping mapping) {
        queue.add(new Queued(null, mapping));
    }

    void dropQueued() {
        queue.removeIf(queued -> queued.sample != null);
        queuedSampleCount = 0;
    }

    boolean hasQueued() {
        return !queue.isEmpty();
    }

    /** For a program that ran before the profiling did, and has not been sampled. */
    void learnOfRunningProcess() throws IOException {
        if (program.lacksMappings && !proc.isGone()) readMappings();
    }

    /** What a child that is forked now starts with. */
    LiveCode codeAt(long timeNanos) {
        if (program.files.map != null) readMap();
        if (program.passesOnFiles()) {
            runtime.followInherited();
            for (boolean isBehind = true; isBehind; ) isBehind = readDumps(false);
        }
        LiveCode copy = code.copy();
        for (Queued queued : queue) {
            if (queued.mapping != null) copy.map(queued.mapping);
        }
        runtime.copyThrough(timeNanos, copy);
        return copy;
    }

    /** Sends the samples that need wait no longer. perf's records are all in up to that time. */
    void advance(long throughNanos, boolean codeIsFinal) throws IOException {
        if (program.lacksMappings && queuedSampleCount == 0) queue.clear();
        // Most brief processes end before they are sampled, and their files need no reading.
        if (codeIsFinal && labels == null && queuedSampleCount == 0) {
            queue.clear();
            return;
        }
        // Only the mappings show which of a dump's code is shared with this process.
        boolean needsMappings = queuedSampleCount > 0 || !program.files.dumps.isEmpty();
        if (needsMappings && program.lacksMappings && !program.isReplaced) readMappings();
        if (queuedSampleCount > 0) {
            if (labels == null)
                labels = destination
                        .names()
                        .of(
                                proc.pid(),
                                program.command,
                                proc.readOrAncestors(Proc::environment),
                                proc.readOrAncestors(each -> each.read("cgroup")));
            if (!program.isReplaced) {
                runtime.followInherited();
                readMap();
            }
        }
        for (boolean isBehind = true; isBehind; ) {
            isBehind = readDumps(codeIsFinal);
            send(throughNanos, codeIsFinal && !isBehind, isBehind);
        }
    }

    /** A file that cannot be read must not keep the samples waiting. */
    private boolean readDumps(boolean areFinal) {
        try {
            return runtime.readDumps(areFinal, sentThroughNanos);
        } catch (IOException e) {
            warn(e);
            return false;
        }
    }

    private void readMap() {
        try {
            runtime.readMap(sentThroughNanos);
        } catch (IOException e) {
            warn(e);
        }
    }

    private void warn(IOException unreadable) {
        warnings.accept(program.describe(unreadable));
    }

    private void readMappings() throws IOException {
        program.lacksMappings = false;
        if (program.command.isEmpty()) program.command = proc.read("comm").strip();
        for (ProcessChange change : proc.mappings()) {
            if (change instanceof ProcessChange.Mapping mapping) {
                program.notice(mapping);
                code.map(mapping);
            } else if (change instanceof ProcessChange.JitDumpOpened opened) program.files.holdDump(opened);
        }
    }

    private void send(long throughNanos, boolean codeIsFinal, boolean isBehind) {
        for (Queued next = queue.peek(); next != null; queue.remove(), next = queue.peek()) {
            if (next.mapping != null) {
                runtime.applyThrough(next.mapping.timeNanos());
                code.map(next.mapping);
                continue;
            }
            StackSample sample = requireNonNull(next.sample);
            long waitedNanos = System.nanoTime() - sample.timeNanos();
            runtime.applyThrough(sample.timeNanos());
            boolean isConfirmed = sample.timeNanos() <= runtime.completeThroughNanos() || !mayBeInJitCode(sample);
            if (!isConfirmed && !codeIsFinal && (isBehind || waitedNanos < CODE_PATIENCE_NANOS)) return;
            if (!hasSymbols(sample) && waitedNanos < SYMBOLS_PATIENCE_NANOS) return;
            code.check(sample);
            sample.sendTo(profiled(), !isConfirmed);
            sentThroughNanos = sample.timeNanos() + 1;
            queuedSampleCount--;
        }
        runtime.applyThrough(throughNanos);
    }

    private boolean mayBeInJitCode(StackSample sample) {
        for (long address : sample.addresses()) {
            ProcessChange.Mapping mapping = code.mappingOf(address);
            if (address >= 0 && (mapping == null || mapping.module().path() == null)) return true;
        }
        return false;
    }

    private boolean hasSymbols(StackSample sample) {
        boolean all = true;
        for (long address : sample.addresses()) {
            ProcessChange.Mapping mapping = code.mappingOf(address);
            all &= destination
                    .symbols()
                    .isSettled(
                            mapping == null
                                    ? destination.symbols().kernelAt(address)
                                    : binaryOf(mapping).orElse(null));
        }
        return all;
    }

    private Optional<Binary> binaryOf(ProcessChange.Mapping mapping) {
        return binaries.computeIfAbsent(
                new FileKey(mapping.module(), mapping.inode()),
                _ -> Optional.ofNullable(destination.symbols().open(mapping, proc)));
    }

    private ProfiledProcess profiled() {
        if (profiled != null) return profiled;
        profiled = destination.producer().process(requireNonNull(labels), changes -> {
            kernel.replay(changes);
            code.replay(changes);
        });
        code.reportTo(profiled);
        return profiled;
    }

    /** Now and then, for a program that runs on. */
    List<Warning> tidy() throws IOException {
        for (HeldFile log : program.files.closedLogs()) runtime.forgetIfMatched(log);
        return runtime.warnings();
    }

    List<Warning> close() {
        if (profiled != null) profiled.close();
        return runtime.warnings();
    }
}
