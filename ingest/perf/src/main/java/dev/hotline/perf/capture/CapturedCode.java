package dev.hotline.perf.capture;

import dev.hotline.perf.records.PerfData;
import dev.hotline.perf.track.Program;
import dev.hotline.perf.track.RuntimeFiles;
import dev.hotline.runtimes.perfmap.PerfMapReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One program's share of a capture's dumps and perf maps, which have all been read before its first sample. */
final class CapturedCode implements RuntimeFiles {
    /** For one pass over the recording. */
    static final class InCapture implements Finder {
        private final PerfData recording;
        private final CapturedFiles files;

        /** These outlast an exec, since the dumps under a pid may be those of its later program. */
        private final Map<Integer, List<DumpCursor>> ownDumpsByPid = new HashMap<>();

        InCapture(PerfData recording, CapturedFiles files) {
            this.recording = recording;
            this.files = files;
        }

        @Override
        public RuntimeFiles ofRunning(Program program) {
            return new CapturedCode(program, files.dumpsInheritedBy(program.pid()), this);
        }

        private List<DumpCursor> dumpsOpenedBy(int pid) {
            return ownDumpsByPid.computeIfAbsent(pid, files::dumpsOpenedBy);
        }
    }

    private final Program program;
    private final InCapture capture;
    private final DumpCursor[] dumps;

    /** No dump has a change before this time, so most samples need no look at them. */
    private long nextChangeNanos = Long.MIN_VALUE;

    private CapturedCode(Program program, List<DumpCursor> inherited, InCapture capture) {
        this.program = program;
        this.capture = capture;
        dumps = Stream.concat(inherited.stream(), capture.dumpsOpenedBy(program.pid()).stream())
                .toArray(DumpCursor[]::new);
        for (PerfMapReader.Range range : capture.files.mapOf(program.pid()))
            program.code().loadUntimed(0, range);
    }

    @Override
    public RuntimeFiles forkedAs(Program child) {
        return ofStarted(
                child, Stream.of(dumps).map(dump -> dump.forkedAs(child.pid())).toList());
    }

    @Override
    public RuntimeFiles execedAs(Program next) {
        return ofStarted(next, List.of());
    }

    /** Code from before the program's start is that of an earlier program with the same pid. */
    private CapturedCode ofStarted(Program started, List<DumpCursor> inherited) {
        for (DumpCursor own : capture.dumpsOpenedBy(started.pid())) own.skipThrough(started.startNanos());
        return new CapturedCode(started, inherited, capture);
    }

    @Override
    public boolean areReadInFull() {
        return true;
    }

    @Override
    public void applyThrough(long timeNanos) {
        while (nextChangeNanos <= timeNanos) {
            DumpCursor earliest = earliest();
            nextChangeNanos = earliest == null ? DumpCursor.AT_END : earliest.nextNanos();
            if (earliest == null || nextChangeNanos == DumpCursor.AT_END || nextChangeNanos > timeNanos) return;
            earliest.applyNext(program.code());
        }
    }

    private @Nullable DumpCursor earliest() {
        DumpCursor earliest = null;
        for (DumpCursor dump : dumps) {
            if (earliest == null || dump.nextNanos() < earliest.nextNanos()) earliest = dump;
        }
        return earliest;
    }

    @Override
    public long completeThroughNanos() {
        long throughNanos = Long.MAX_VALUE;
        for (DumpCursor dump : dumps) throughNanos = Math.min(throughNanos, dump.completeThroughNanos(program.code()));
        return throughNanos;
    }

    @Override
    public long goneSinceNanos() {
        return capture.recording.lastUseNanos(program.pid());
    }
}
