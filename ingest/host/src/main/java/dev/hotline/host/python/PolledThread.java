package dev.hotline.host.python;

import dev.hotline.host.linux.Errno;
import dev.hotline.host.linux.Proc;
import dev.hotline.host.linux.Switches;
import dev.hotline.perf.records.StackSample;
import dev.hotline.runtimes.cpython.PythonStack;
import dev.hotline.runtimes.cpython.RawFrames;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A Python thread, with the CPU time that it has used since its frames were last read. */
final class PolledThread implements AutoCloseable {
    private static final int PROCESSOR_FIELD = 36;

    final PythonProcess process;
    final int threadId;
    private final int ownThreadId;
    private final Switches switches;
    private long state;

    /** The newest sample that has no frames yet. It stands for the weight of all such. */
    private @Nullable StackSample held;

    private Consumer<StackSample> out = _ -> {};
    private long heldWeight;
    long heldSinceNanos;

    PolledThread(PythonProcess process, int threadId) throws Errno {
        this.process = process;
        this.threadId = threadId;
        switches = new Switches(threadId, 1);
        ownThreadId = Proc.of(threadId).ownPid().orElse(threadId);
    }

    /** It may be wrong for a moment, since the thread runs on. */
    boolean runsPython() {
        state = RawFrames.findThread(
                process.layout, process.memory, process.interpreter.runtimeAddress(), ownThreadId, state);
        return state != 0;
    }

    void hold(StackSample sample, Consumer<StackSample> receiver) {
        if (held == null) heldSinceNanos = sample.timeNanos();
        held = sample;
        heldWeight += sample.weight();
        out = receiver;
    }

    boolean holdsSample() {
        return held != null;
    }

    /** Where it seems to be running, or -1. */
    int processor() {
        Switches.Switch last = switches.last();
        if (last != null) return last.arrives() ? last.processor() : -1;
        String stat = process.proc.read("task/" + threadId + "/stat");
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
        return fields.length > PROCESSOR_FIELD && fields[0].equals("R")
                ? Integer.parseInt(fields[PROCESSOR_FIELD])
                : -1;
    }

    /**
     * Reads its frames if it was running until the reader's own arrival took its processor. A thread that waits for any other
     * reason, as after a sleep, would show where it waits and not where it works.
     */
    void readIfDisplacedBy(Switches.Switch arrival, long maxGapNanos, long nowNanos) {
        Switches.Switch last = switches.last();
        if (held == null || last == null || !last.isPreempted() || last.processor() != arrival.processor()) return;
        if (last.timeNanos() > arrival.timeNanos() || arrival.timeNanos() - last.timeNanos() > maxGapNanos) return;
        PythonStack stack = runsPython()
                ? RawFrames.read(process.layout, process.memory, state, process.code, process.interpreter.code())
                : null;
        // Another processor has taken the thread up, so the stack may be torn.
        if (switches.count() != last.count()) return;
        if (stack == null || stack.depth() == 0) {
            send(held, nowNanos);
            return;
        }
        long[] addresses = new long[stack.depth()];
        Arrays.setAll(addresses, stack::address);
        StackSample sample = held.withStack(addresses, addresses.length, stack.isCut());
        sample.setCodeEntries(stack.entries());
        send(sample, nowNanos);
    }

    /** The time then goes to the address of its newest sample, in a stack that counts as cut. */
    void giveUp(long timeNanos) {
        if (held == null) return;
        send(held.withStack(new long[] {held.address(0)}, 1, true), Math.max(timeNanos, held.timeNanos()));
    }

    private void send(StackSample sample, long timeNanos) {
        out.accept(sample.as(sample.event(), timeNanos, heldWeight));
        held = null;
        heldWeight = 0;
    }

    @Override
    public void close() {
        switches.close();
    }
}
