package dev.hotline.perf;

import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.perf.track.Binaries;
import dev.hotline.perf.track.LiveCode;
import dev.hotline.perf.track.Program;
import dev.hotline.perf.track.RuntimeFiles;
import dev.hotline.protocol.code.Kind;
import dev.hotline.runtimes.jitdump.JitChange;
import dev.hotline.runtimes.names.VmStubs;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A host whose clock, runtimes and binaries do what a test says. */
final class ScriptedHost implements RuntimeFiles.Finder, Binaries {
    static final int CODE_BYTES = 16;
    static final String FAULTY_PATH = "/lib/unplaceable";

    long nowNanos;
    boolean hasSymbols = true;
    int changesPerRead = Integer.MAX_VALUE;

    /** The runtimes of these processes have written all their code up to that time. All others are up to date. */
    final Map<Integer, Long> flushedThroughNanos = new HashMap<>();

    final Set<Integer> gonePids = new HashSet<>();
    final Set<Integer> faultyPids = new HashSet<>();

    /** Each program whose files were let go, as {@code PID COMMAND ended} or {@code PID COMMAND running}. */
    final List<String> closed = new ArrayList<>();

    final List<String> placedPaths = new ArrayList<>();

    /** The most changes of one dump that were read and not yet applied. */
    int mostUnapplied;

    private final Map<Integer, List<JitChange>> dumpsByPid = new HashMap<>();

    void writeLoad(int pid, long timeNanos, long address, String name) {
        dumpOf(pid).add(new JitChange.Load(timeNanos, address, CODE_BYTES, VmStubs.named(name, Kind.STUB)));
    }

    private List<JitChange> dumpOf(int pid) {
        return dumpsByPid.computeIfAbsent(pid, _ -> new ArrayList<>());
    }

    @Override
    public RuntimeFiles ofRunning(Program program) {
        return new Dump(program);
    }

    @Override
    public List<ProcessChange.Mapping> placeKernel(List<ProcessChange.Mapping> mappings) {
        return mappings;
    }

    @Override
    public OfProgram of(Program program) {
        return new OfProgram() {
            @Override
            public ProcessChange.Mapping place(ProcessChange.Mapping mapping) {
                if (FAULTY_PATH.equals(mapping.module().path())) throw new IllegalStateException("a planted fault");
                placedPaths.add(String.valueOf(mapping.module().path()));
                return mapping;
            }

            @Override
            public boolean haveSymbolsFor(StackSample sample) {
                return hasSymbols;
            }
        };
    }

    private final class Dump implements RuntimeFiles {
        private final Program program;
        private final Deque<JitChange> unapplied = new ArrayDeque<>();
        private int readCount;
        private long completeThroughNanos;

        Dump(Program program) {
            this.program = program;
        }

        @Override
        public RuntimeFiles forkedAs(Program child) {
            LiveCode code = child.code();
            unapplied.stream()
                    .filter(change -> change.time() <= child.startNanos())
                    .forEach(code::apply);
            return new Dump(child);
        }

        @Override
        public RuntimeFiles execedAs(Program next) {
            return new Dump(next);
        }

        @Override
        public boolean areReadInFull() {
            return false;
        }

        @Override
        public boolean readMore(boolean areFinal, long unsentNanos) {
            if (faultyPids.contains(program.pid())) throw new IllegalStateException("a planted fault");
            List<JitChange> dump = dumpOf(program.pid());
            for (int count = 0; count < changesPerRead && readCount < dump.size(); count++) {
                JitChange change = dump.get(readCount++);
                if (change.time() >= program.startNanos()) unapplied.add(change);
                completeThroughNanos = change.time();
                mostUnapplied = Math.max(mostUnapplied, unapplied.size());
            }
            if (readCount < dump.size()) return true;
            completeThroughNanos = flushedThroughNanos.getOrDefault(program.pid(), nowNanos);
            return false;
        }

        @Override
        public void applyThrough(long timeNanos) {
            while (!unapplied.isEmpty() && unapplied.element().time() <= timeNanos)
                program.code().apply(unapplied.remove());
        }

        @Override
        public long completeThroughNanos() {
            return completeThroughNanos;
        }

        @Override
        public long waitingBytes() {
            return 1000L * unapplied.size();
        }

        @Override
        public long goneSinceNanos() {
            return gonePids.contains(program.pid()) ? nowNanos : NOT_GONE;
        }

        @Override
        public void close() {
            closed.add(program.pid() + " " + program.command() + (program.hasEnded() ? " ended" : " running"));
        }
    }
}
