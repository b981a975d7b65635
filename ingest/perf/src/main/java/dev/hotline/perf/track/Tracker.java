package dev.hotline.perf.track;

import dev.hotline.binaries.unwind.Unwinder;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.protocol.code.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Follows processes through their forks, execs and exits, and sends each sample after the code that it ran in. It
 * serves a recording and a running perf alike: a recording is a stream that has ended, so nothing in it has to wait.
 *
 * <p>One thread gives it events in order of time, calls {@link #caughtUp} now and then, and closes it at the end.
 *
 * <p>When the samples that wait fill their budget, the program with the most sends its own without waiting any longer.
 * They may then be unconfirmed or lack symbols, but none is dropped.
 */
public final class Tracker implements AutoCloseable {
    /** The time to catch up to once no event can follow. */
    public static final long ENDED = Long.MAX_VALUE;

    /** The order matters: a stage that adds frames must come before one that looks at them. */
    public static final List<StackStage> STAGES = List.of(new VirtualThreadCut());

    /** At 19 Hz, this holds the stacks of about 200 busy cores while they wait half a minute for symbols. */
    public static final long MAX_WAITING_BYTES = 32 << 20;

    /** How often every program is looked at, since perf may lose an exit, and files grow while nothing is sampled. */
    private static final long SWEEP_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final RuntimeFiles.Finder runtimeFiles;
    private final ProgramFeed.Shared shared;
    private final Int2ObjectHashMap<ProgramFeed> feedsByPid = new Int2ObjectHashMap<>();
    private final List<ProcessChange.Mapping> unplacedKernel = new ArrayList<>();

    /** The feeds that the next {@link #caughtUp} must advance. One whose program has ended stays until it is closed. */
    private final Set<ProgramFeed> due = new LinkedHashSet<>();

    private final Set<ProgramFeed> mayHaveGone = new LinkedHashSet<>();
    private final PriorityQueue<ProgramFeed> gone =
            new PriorityQueue<>(Comparator.comparingLong(feed -> feed.goneSinceNanos));

    /** Samples come in runs from one process, so this spares most of them a look-up. */
    private @Nullable ProgramFeed lastUsed;

    private long nextSweepNanos;

    /** {@code clockNanos} tells the present time on the clock of the events. */
    public Tracker(LongSupplier clockNanos, RuntimeFiles.Finder runtimeFiles, Binaries binaries, Output output) {
        this(clockNanos, runtimeFiles, binaries, output, STAGES, MAX_WAITING_BYTES);
    }

    public Tracker(
            LongSupplier clockNanos,
            RuntimeFiles.Finder runtimeFiles,
            Binaries binaries,
            Output output,
            List<StackStage> stages,
            long maxWaitingBytes) {
        this.runtimeFiles = runtimeFiles;
        shared = new ProgramFeed.Shared(
                clockNanos,
                binaries,
                new Unwinder(),
                stages,
                output,
                LiveCode.ofKernel(),
                new Backlog.Budget(maxWaitingBytes));
        nextSweepNanos = clockNanos.getAsLong() + SWEEP_NANOS;
    }

    public void change(ProcessChange change) {
        switch (change) {
            case ProcessChange.Mapping mapping
            when mapping.module().kind() == Kind.KERNEL -> unplacedKernel.add(mapping);
            case ProcessChange.Exit _ -> {
                ProgramFeed feed = feedsByPid.get(change.pid());
                if (feed != null) mayHaveGone.add(feed);
            }
            default -> {
                ProgramFeed feed = feedOf(change instanceof ProcessChange.Fork fork ? fork.parentPid() : change.pid());
                attempt(feed, () -> apply(change, feed));
                if (!feed.isUpToDate()) due.add(feed);
                keepWithinBudget(change.timeNanos());
            }
        }
    }

    private void apply(ProcessChange change, ProgramFeed feed) {
        switch (change) {
            case ProcessChange.Fork fork -> start(feed.forkedAs(fork));
            case ProcessChange.Exec exec -> start(feed.execedAs(exec));
            case ProcessChange.Mapping mapping -> feed.add(mapping);
            case ProcessChange.Rename rename -> feed.program.rename(rename.command());
            case ProcessChange.ThreadName thread ->
                feed.program.threadNames.put(thread.threadId(), ThreadNames.Name.of(thread.name()));
            case ProcessChange.ThreadStart thread ->
                feed.program.threadNames.put(thread.threadId(), feed.program.threadNames.of(thread.parentThreadId()));
            case ProcessChange.JitDumpOpened _, ProcessChange.Exit _ -> {}
        }
        feed.files.notice(change);
    }

    /** The sample with its frames in place of any copy of its stack. The result is valid until the next call to the tracker. */
    public StackSample unwound(StackSample sample) {
        ProgramFeed feed = feedOf(sample.pid());
        try {
            return feed.unwound(sample);
        } catch (RuntimeException fault) {
            recover(feed, fault);
            return sample.withStack(sample.addresses(), sample.depth(), true);
        }
    }

    /** Whether a process with that pid has had an event, and has not been found gone. */
    boolean follows(int pid) {
        return feedsByPid.containsKey(pid);
    }

    public void sample(StackSample taken) {
        if (!unplacedKernel.isEmpty()) placeKernel();
        StackSample sample = taken.stackCopy() == null ? taken : unwound(taken);
        ProgramFeed feed = feedOf(sample.pid());
        sample.setLabels(feed.program.threadNames.of(sample.threadId()).labels());
        try {
            if (!shared.output().wants(sample, feed.program) || !feed.add(sample)) return;
        } catch (RuntimeException fault) {
            recover(feed, fault);
        }
        due.add(feed);
        keepWithinBudget(sample.timeNanos());
    }

    private ProgramFeed feedOf(int pid) {
        ProgramFeed feed = lastUsed;
        if (feed != null && feed.program.pid() == pid && !feed.program.hasEnded()) return feed;
        feed = feedsByPid.get(pid);
        if (feed == null) {
            Program program = Program.running(pid);
            feed = new ProgramFeed(program, runtimeFiles.ofRunning(program), shared);
            feedsByPid.put(pid, feed);
        }
        lastUsed = feed;
        return feed;
    }

    private void start(ProgramFeed feed) {
        if (feed.files.expectsAnotherFile()) due.add(feed);
        ProgramFeed replaced = feedsByPid.put(feed.program.pid(), feed);
        if (replaced == null) return;
        replaced.program.end(/* byReplacement= */ true);
        due.add(replaced);
    }

    private void placeKernel() {
        for (ProcessChange.Mapping placed : shared.binaries().placeKernel(List.copyOf(unplacedKernel))) {
            shared.kernel().map(placed);
            for (ProgramFeed feed : feedsByPid.values()) attempt(feed, () -> feed.reportKernel(placed));
        }
        unplacedKernel.clear();
    }

    private void keepWithinBudget(long throughNanos) {
        while (!shared.budget().hasRoomFor(0)) {
            if (!unplacedKernel.isEmpty()) placeKernel();
            ProgramFeed fullest = Collections.max(due, Comparator.comparingLong(ProgramFeed::backlogBytes));
            attempt(fullest, () -> fullest.advance(throughNanos, /* mayWait= */ false));
        }
    }

    /** Says that every event up to that time has been given, and sends the samples that need wait no longer. */
    public void caughtUp(long throughNanos) {
        if (!unplacedKernel.isEmpty()) placeKernel();
        long nowNanos = shared.clockNanos().getAsLong();
        boolean sweeps = nowNanos - nextSweepNanos >= 0 || throughNanos == ENDED;
        if (sweeps) {
            nextSweepNanos = nowNanos + SWEEP_NANOS;
            for (ProgramFeed feed : feedsByPid.values()) {
                mayHaveGone.add(feed);
                due.add(feed);
            }
        }
        endThoseGone(throughNanos);
        due.removeIf(feed -> !step(feed, throughNanos, sweeps));
    }

    /** Samples follow even the last thread's exit, so a program ends only when the events have passed its going. */
    private void endThoseGone(long throughNanos) {
        for (ProgramFeed feed : mayHaveGone) {
            if (feed.program.hasEnded() || feed.goneSinceNanos != RuntimeFiles.NOT_GONE) continue;
            feed.goneSinceNanos = feed.files.goneSinceNanos();
            if (feed.goneSinceNanos != RuntimeFiles.NOT_GONE) gone.add(feed);
        }
        mayHaveGone.clear();
        while (!gone.isEmpty() && gone.element().goneSinceNanos <= throughNanos) {
            ProgramFeed feed = gone.remove();
            if (feed.program.hasEnded()) continue;
            feedsByPid.remove(feed.program.pid());
            feed.program.end(/* byReplacement= */ false);
            due.add(feed);
        }
    }

    /** Returns whether the program has more to do in the next step. */
    private boolean step(ProgramFeed feed, long throughNanos, boolean sweeps) {
        attempt(feed, () -> feed.advance(throughNanos, /* mayWait= */ true));
        boolean hasEnded = feed.program.hasEnded();
        if (sweeps && !hasEnded) attempt(feed, feed.files::tidy);
        if (feed.backlogBytes() > 0) return true;
        if (hasEnded) attempt(feed, feed::close);
        return !hasEnded && feed.files.expectsAnotherFile();
    }

    private void attempt(ProgramFeed feed, Runnable action) {
        try {
            action.run();
        } catch (RuntimeException fault) {
            recover(feed, fault);
        }
    }

    private void recover(ProgramFeed feed, RuntimeException fault) {
        shared.output().failed(feed.program, fault);
        feed.dropSamples();
    }

    /** About how much heap the samples and mappings take that wait. After {@link #ENDED}, they wait only for symbols. */
    public long waitingBytes() {
        return shared.budget().usedBytes();
    }

    /** Closes every program. Samples that still wait are dropped, so catch up to {@link #ENDED} until none does. */
    @Override
    public void close() {
        for (ProgramFeed feed : feedsByPid.values()) due.add(feed);
        feedsByPid.clear();
        for (ProgramFeed feed : due) attempt(feed, feed::close);
        due.clear();
    }
}
