package dev.hotline.perf.track;

import static java.util.Objects.requireNonNull;

import dev.hotline.binaries.unwind.StackCopy;
import dev.hotline.binaries.unwind.Unwinder;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Sends one program's samples in order. Each waits, for a limited time, until its code and its symbols are known. */
final class ProgramFeed {
    /** V8 may keep a function in its jitdump's buffer for as long as it runs. */
    private static final long CODE_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(4);

    private static final long SYMBOLS_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** What all the feeds of a tracker share. */
    record Shared(
            LongSupplier clockNanos,
            Binaries binaries,
            Unwinder unwinder,
            List<StackStage> stages,
            Output output,
            LiveCode kernel,
            Backlog.Budget budget) {}

    /** What a sample may wait for. */
    private enum Patience {
        /** The files have more to read, which comes next, so the sample waits for its code however old it is. */
        UNREAD_CODE,
        /** The same, but there is no room to wait for symbols as well. */
        UNREAD_CODE_ONLY,
        /** The runtime may still write its code. */
        UNWRITTEN_CODE,
        SYMBOLS_ONLY,
        NOTHING
    }

    final Program program;
    final RuntimeFiles files;

    /** Set once the process is found gone. The tracker ends the feed when it has had all events up to this time. */
    long goneSinceNanos = RuntimeFiles.NOT_GONE;

    private final Shared shared;
    private final Binaries.OfProgram binaries;
    private final Backlog backlog;
    private @Nullable ProgramStacks stacks;
    private @Nullable ProcessLabels labels;
    private @Nullable ProfiledProcess profiled;
    private long unsentNanos;

    ProgramFeed(Program program, RuntimeFiles files, Shared shared) {
        this.program = program;
        this.files = files;
        this.shared = shared;
        backlog = new Backlog(shared.budget);
        binaries = shared.binaries.of(program);
        program.code().placeWith(binaries::place);
    }

    /** The child gets all that this program had at the fork, even what still waits here behind a sample. */
    ProgramFeed forkedAs(ProcessChange.Fork fork) {
        files.prepareForFork(unsentNanos);
        // Even a child that only goes on to exec may be sampled first, with its parent's frames on its stack.
        if (isUpToDate()) files.applyThrough(fork.timeNanos());
        else readAndSend(fork.timeNanos(), /* mayWait= */ true, /* isFinal= */ false);
        Program child = program.after(fork);
        backlog.forEachMapping(child.code()::map);
        return new ProgramFeed(child, files.forkedAs(child), shared);
    }

    ProgramFeed execedAs(ProcessChange.Exec exec) {
        Program next = program.after(exec);
        return new ProgramFeed(next, files.execedAs(next), shared);
    }

    /** Whether a new event can be dealt with at once, because nothing from before it waits or is still to be read. */
    boolean isUpToDate() {
        return backlog.isEmpty() && files.areReadInFull();
    }

    void add(ProcessChange.Mapping mapping) {
        program.notice(mapping);
        if (isUpToDate()) apply(mapping);
        else backlog.add(mapping);
    }

    /** A copy of a stack is large and may hold secrets, so it is unwound before the sample waits for anything. */
    StackSample unwound(StackSample sample) {
        StackCopy copy = sample.stackCopy();
        if (copy == null) return sample;
        files.prepareForUnwinding();
        if (stacks == null) stacks = new ProgramStacks(program, binaries, shared.unwinder);
        return stacks.unwind(sample, copy);
    }

    /** Returns whether the sample has to wait. */
    boolean add(StackSample sample) {
        if (isUpToDate() && send(sample, Patience.SYMBOLS_ONLY)) return false;
        backlog.add(sample);
        return true;
    }

    /**
     * Reads what is new in the runtime's files, and sends the samples that need wait no longer.
     *
     * @param throughNanos all the program's events up to this time have been added
     * @param mayWait if not, the backlog is empty afterwards
     */
    void advance(long throughNanos, boolean mayWait) {
        if (isUpToDate()) return;
        boolean isFinal = program.hasEnded() || throughNanos == Tracker.ENDED;
        files.find(backlog.hasSamples(), unsentNanos);
        // Most brief processes end before they are sampled, and their files need no reading.
        if (isFinal && labels == null && !backlog.hasSamples()) {
            backlog.clear();
            return;
        }
        readAndSend(throughNanos, mayWait, isFinal);
    }

    /** Reads the files a piece at a time and applies each piece, so that a large dump is never in the heap at once. */
    private void readAndSend(long throughNanos, boolean mayWait, boolean isFinal) {
        for (boolean hasUnread = true; hasUnread; ) {
            hasUnread = files.readMore(isFinal, unsentNanos);
            Patience usual = isFinal ? Patience.SYMBOLS_ONLY : Patience.UNWRITTEN_CODE;
            sendBacklog(throughNanos, hasUnread ? Patience.UNREAD_CODE : mayWait ? usual : Patience.NOTHING);
            // Code piles up behind a sample that waits, since it cannot be applied before that sample is sent.
            if (!shared.budget.hasRoomFor(files.waitingBytes()) && files.waitingBytes() > 0)
                sendBacklog(throughNanos, hasUnread ? Patience.UNREAD_CODE_ONLY : Patience.NOTHING);
        }
    }

    private void sendBacklog(long throughNanos, Patience patience) {
        for (Backlog.Entry next = backlog.first(); next != null; backlog.removeFirst(), next = backlog.first()) {
            if (next.mapping() != null) apply(next.mapping());
            else if (!send(requireNonNull(next.sample()), patience)) return;
        }
        files.applyThrough(throughNanos);
    }

    private void apply(ProcessChange.Mapping mapping) {
        files.applyThrough(mapping.timeNanos());
        program.code().map(mapping);
    }

    /** Returns false if the sample has to wait. Every sample passes here, so the usual case allocates nothing. */
    private boolean send(StackSample taken, Patience patience) {
        if (labels == null) labels = shared.output.labelsOf(program);
        files.applyThrough(taken.timeNanos());
        StackSample sample = taken;
        for (int i = 0; i < shared.stages.size(); i++)
            sample = shared.stages.get(i).rewrite(sample, program);
        boolean isConfirmed = isConfirmed(sample);
        if (!isConfirmed && mayWaitForCode(sample, patience)) return false;
        // Asking is what starts the work on a binary, so it is done even for a sample that cannot wait.
        if (!binaries.haveSymbolsFor(sample) && mayWaitForSymbols(sample, patience)) return false;
        if (!sample.codeEntries().isEmpty()) program.code().loadMadeUp(sample.timeNanos(), sample.codeEntries());
        sample.sendTo(profiled(labels), !isConfirmed);
        unsentNanos = sample.timeNanos() + 1;
        shared.output.sent(sample, program);
        return true;
    }

    /** A sample is unconfirmed if the files may lack code of its time, and one of its frames could be in such code. */
    private boolean isConfirmed(StackSample sample) {
        if (sample.timeNanos() <= files.completeThroughNanos()) return true;
        for (int frame = 0; frame < sample.depth(); frame++) {
            if (program.code().mayBeGenerated(sample.address(frame))) return false;
        }
        return true;
    }

    private boolean mayWaitForCode(StackSample sample, Patience patience) {
        return patience == Patience.UNREAD_CODE
                || patience == Patience.UNREAD_CODE_ONLY
                || (patience == Patience.UNWRITTEN_CODE && ageNanos(sample) < CODE_PATIENCE_NANOS);
    }

    private boolean mayWaitForSymbols(StackSample sample, Patience patience) {
        return patience != Patience.NOTHING
                && patience != Patience.UNREAD_CODE_ONLY
                && ageNanos(sample) < SYMBOLS_PATIENCE_NANOS;
    }

    private long ageNanos(StackSample sample) {
        return shared.clockNanos.getAsLong() - sample.timeNanos();
    }

    private ProfiledProcess profiled(ProcessLabels chosen) {
        if (profiled != null) return profiled;
        profiled = shared.output.open(chosen, changes -> {
            shared.kernel.replay(changes);
            program.code().replay(changes);
        });
        program.code().reportTo(profiled);
        return profiled;
    }

    /** A program that has sent nothing yet gets the kernel's mappings when its first epoch opens. */
    void reportKernel(ProcessChange.Mapping mapping) {
        if (profiled == null) return;
        profiled.map(
                mapping.timeNanos(), mapping.address(), mapping.sizeBytes(), mapping.module(), mapping.moduleOffset());
    }

    long backlogBytes() {
        return backlog.sizeBytes();
    }

    /** After a fault. The mappings are applied, since later samples need them. */
    void dropSamples() {
        for (Backlog.Entry next = backlog.first(); next != null; next = backlog.first()) {
            backlog.removeFirst();
            try {
                if (next.mapping() != null) program.code().map(next.mapping());
            } catch (RuntimeException again) {
                // The fault may have been this very mapping's, and must not reach the other programs.
                shared.output.failed(program, again);
            }
        }
    }

    void close() {
        backlog.clear();
        try {
            if (profiled != null) profiled.close();
        } finally {
            files.close();
        }
    }
}
