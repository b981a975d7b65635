package dev.hotline.perf.capture;

import dev.hotline.perf.records.PerfData;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.producer.CodeSource;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.protocol.code.Kind;
import dev.hotline.runtimes.names.JitRuntime;
import dev.hotline.runtimes.perfmap.PerfMapReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** One pass of a capture into a producer: samples, and between them what happened to their processes, in order of time. */
final class Replay {
    /** One program in one process, from its fork or exec. */
    private final class Program {
        final int pid;
        final LiveCode code;
        final List<DumpCursor> dumps;
        final Int2ObjectHashMap<String> threadNames = new Int2ObjectHashMap<>();
        String command;

        @Nullable
        JitRuntime runtime;

        @Nullable
        ProfiledProcess profiled;

        Program(int pid, LiveCode code, String command, List<DumpCursor> inherited) {
            this.pid = pid;
            this.code = code;
            this.command = command;
            dumps = new ArrayList<>(inherited);
            dumps.addAll(ownDumpsByPid.computeIfAbsent(pid, runtimeFiles::dumpsOpenedBy));
            for (PerfMapReader.Range range : runtimeFiles.mapOf(pid)) code.loadUntimed(0, range);
        }

        Program forkedAs(int childPid) {
            List<DumpCursor> inherited =
                    dumps.stream().map(dump -> dump.forkedAs(childPid)).toList();
            Program child = new Program(childPid, code.copy(), command, inherited);
            child.runtime = runtime;
            return child;
        }

        void catchUpTo(long timeNanos) {
            while (true) {
                DumpCursor earliest = null;
                for (DumpCursor dump : dumps) {
                    if (earliest == null || dump.nextNanos() < earliest.nextNanos()) earliest = dump;
                }
                if (earliest == null || earliest.nextNanos() > Math.min(timeNanos, Long.MAX_VALUE - 1)) return;
                earliest.applyNext(code);
            }
        }

        boolean mayLackCodeAt(long timeNanos) {
            for (DumpCursor dump : dumps) {
                if (dump.isIncompleteAt(timeNanos, code)) return true;
            }
            return false;
        }

        ProfiledProcess profiled() {
            if (profiled != null) return profiled;

            CodeSource source = changes -> {
                kernel.replay(changes);
                code.replay(changes);
            };
            profiled = producer.process(
                    Capture.labelsOfProcess(labels, pid, command),
                    source,
                    timeNanos -> timeNanos + wallMinusClockNanos);
            code.reportTo(profiled);
            return profiled;
        }
    }

    private record Ending(long afterNanos, Program program) {}

    private final PerfData recording;
    private final RuntimeFiles runtimeFiles;
    private final NativeSymbols symbols;
    private final SampleFilter filter;
    private final HotlineProducer producer;
    private final ProcessLabels labels;
    private final long wallMinusClockNanos;
    private final Runnable onSample;
    private final LiveCode kernel = LiveCode.ofKernel();
    private final Int2ObjectHashMap<Program> programs = new Int2ObjectHashMap<>();
    /** These outlast an exec, since a pid's dumps may be those of its later program. */
    private final Map<Integer, List<DumpCursor>> ownDumpsByPid = new HashMap<>();

    private final PriorityQueue<Ending> endings = new PriorityQueue<>(Comparator.comparingLong(Ending::afterNanos));
    private final UnnamedCode unnamed = new UnnamedCode();
    /** Counted only where threads are filtered. */
    final Map<Integer, Long> samplesByThread = new HashMap<>();

    private int appliedProcessChanges;

    Replay(
            PerfData recording,
            RuntimeFiles runtimeFiles,
            NativeSymbols symbols,
            SampleFilter filter,
            HotlineProducer producer,
            ProcessLabels labels,
            long wallMinusClockNanos,
            Runnable onSample) {
        this.recording = recording;
        this.runtimeFiles = runtimeFiles;
        this.symbols = symbols;
        this.filter = filter;
        this.producer = producer;
        this.labels = labels;
        this.wallMinusClockNanos = wallMinusClockNanos;
        this.onSample = onSample;
    }

    /** Returns the samples in generated code that no file names. */
    UnnamedCode run() throws IOException {
        recording.forEachSample(this::sample);
        List.copyOf(programs.values()).forEach(this::end);
        return unnamed;
    }

    private void sample(StackSample read) {
        int pid = read.pid();
        long timeNanos = read.timeNanos();
        List<ProcessChange> changes = recording.changes();
        while (appliedProcessChanges < changes.size()
                && changes.get(appliedProcessChanges).timeNanos() <= timeNanos) {
            apply(changes.get(appliedProcessChanges++));
        }
        while (!endings.isEmpty() && endings.element().afterNanos < timeNanos) end(endings.remove().program);
        Program program = programAt(pid, timeNanos);
        onSample.run();
        if (!filter.threads().isEmpty()) samplesByThread.merge(read.threadId(), 1L, Long::sum);
        if (!filter.allowsTime(timeNanos - recording.firstSampleNanos())
                || !filter.allowsProcess(pid, program.command)
                || !filter.allowsThread(
                        pid, read.threadId(), program.threadNames.getOrDefault(read.threadId(), program.command)))
            return;
        long leaf = read.address(0);
        if (program.code.lacksNamesFor(leaf)) unnamed.add(pid, program.runtime, leaf);
        program.code.check(read);
        read.sendTo(program.profiled(), program.mayLackCodeAt(timeNanos));
    }

    private void apply(ProcessChange change) {
        int pid = change.pid();
        long timeNanos = change.timeNanos();
        if (change instanceof ProcessChange.Mapping mapping && mapping.module().kind() == Kind.KERNEL) {
            mapKernel(symbols.placed(mapping));
            return;
        }
        if (timeNanos > recording.lastUseNanos(pid) && !programs.containsKey(pid)) return;
        Program program = programAt(pid, timeNanos);
        switch (change) {
            case ProcessChange.Mapping mapping -> {
                program.code.map(symbols.placed(mapping));
                JitRuntime runtime = JitRuntime.ofFile(mapping.module().path());
                if (runtime != null) program.runtime = runtime;
            }
            case ProcessChange.Fork fork -> {
                Program parent = programAt(fork.parentPid(), timeNanos);
                end(program);
                programs.put(pid, parent.forkedAs(pid));
            }
            case ProcessChange.Exec exec -> {
                end(program);
                programs.put(pid, new Program(pid, new LiveCode(), exec.command(), List.of()));
            }
            case ProcessChange.Rename rename -> program.command = rename.command();
            // Other threads may run on, and samples follow even the last one's exit.
            case ProcessChange.Exit _ -> endings.add(new Ending(recording.lastUseNanos(pid), program));
            case ProcessChange.ThreadName thread -> program.threadNames.put(thread.threadId(), thread.name());
            case ProcessChange.JitDumpOpened _ -> {}
        }
    }

    private void mapKernel(ProcessChange.Mapping mapping) {
        kernel.map(mapping);
        for (Program program : programs.values()) {
            if (program.profiled == null) continue;
            program.profiled.map(
                    mapping.timeNanos(),
                    mapping.address(),
                    mapping.sizeBytes(),
                    mapping.module(),
                    mapping.moduleOffset());
        }
    }

    private Program programAt(int pid, long timeNanos) {
        Program program = programs.get(pid);
        if (program == null) {
            program = new Program(pid, new LiveCode(), "", runtimeFiles.dumpsInheritedBy(pid));
            programs.put(pid, program);
        }
        program.catchUpTo(timeNanos);
        return program;
    }

    private void end(Program program) {
        if (program.profiled != null) program.profiled.close();
        programs.remove(Integer.valueOf(program.pid), program);
    }
}
