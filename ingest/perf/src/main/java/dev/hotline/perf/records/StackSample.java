package dev.hotline.perf.records;

import dev.hotline.binaries.unwind.StackCopy;
import dev.hotline.producer.Event;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.protocol.wire.Label;
import dev.hotline.protocol.wire.SampleFlag;
import dev.hotline.runtimes.CodeEntry;
import dev.hotline.runtimes.cpython.PythonStack;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One sample of one event, with its addresses from the innermost outwards.
 *
 * <p>{@link PerfData} fills the same few objects again and again, so its listener must {@link #copy} a sample to keep
 * it past the call. Those from a {@link PerfStream} are the listener's own.
 */
public final class StackSample {
    private int pid;
    private int threadId;
    private long timeNanos;
    private Event event;
    private long weight;
    private long[] addresses;
    private int depth;
    private boolean isCut;
    private @Nullable StackCopy stackCopy;
    private @Nullable PythonStack pythonStack;
    private List<CodeEntry> codeEntries = List.of();
    private List<Label> labels = List.of();

    /** The sample keeps the array, which needs at least one address. */
    public StackSample(
            int pid, int threadId, long timeNanos, Event event, long weight, long[] addresses, boolean isCut) {
        this.pid = pid;
        this.threadId = threadId;
        this.timeNanos = timeNanos;
        this.event = event;
        this.weight = weight;
        this.addresses = addresses;
        this.isCut = isCut;
        depth = addresses.length;
    }

    /** An object to fill. */
    static StackSample blank() {
        return new StackSample(0, 0, 0, new Event("none", ""), 0, new long[1], false);
    }

    void setOrigin(int newPid, int newThreadId, long newTimeNanos) {
        pid = newPid;
        threadId = newThreadId;
        timeNanos = newTimeNanos;
    }

    void setWeight(Event newEvent, long newWeight) {
        event = newEvent;
        weight = newWeight;
    }

    /** The sample uses the array itself, and not a copy. */
    void setStack(long[] newAddresses, int newDepth, boolean newIsCut) {
        addresses = newAddresses;
        depth = newDepth;
        isCut = newIsCut;
    }

    void setStackCopy(@Nullable StackCopy copy) {
        stackCopy = copy;
    }

    /** The same sample with other frames, and with no copy of its stack. It uses the array itself. */
    public StackSample withStack(long[] newAddresses, int newDepth, boolean newIsCut) {
        StackSample other = new StackSample(pid, threadId, timeNanos, event, weight, newAddresses, newIsCut);
        other.depth = newDepth;
        other.codeEntries = codeEntries;
        other.labels = labels;
        return other;
    }

    /** The same stack, as a sample of another time or event. */
    public StackSample as(Event newEvent, long newTimeNanos, long newWeight) {
        StackSample other = copy();
        other.timeNanos = newTimeNanos;
        other.setWeight(newEvent, newWeight);
        return other;
    }

    /** Frames of the same instant, which are to take the interpreter's place once the stack is unwound. */
    public void setPythonStack(PythonStack stack) {
        pythonStack = stack;
        codeEntries = stack.entries();
    }

    public @Nullable PythonStack pythonStack() {
        return pythonStack;
    }

    public void setLabels(List<Label> newLabels) {
        labels = newLabels;
    }

    public void setCodeEntries(List<CodeEntry> entries) {
        codeEntries = entries;
    }

    /** What its made-up addresses lie in. No file tells of that code, so the sample brings it along. */
    public List<CodeEntry> codeEntries() {
        return codeEntries;
    }

    /** Copies the other into this object, and into its own array if that is long enough. */
    void copyFrom(StackSample other) {
        setOrigin(other.pid, other.threadId, other.timeNanos);
        setWeight(other.event, other.weight);
        setStack(addresses.length < other.depth ? new long[other.depth] : addresses, other.depth, other.isCut);
        System.arraycopy(other.addresses, 0, addresses, 0, depth);
        stackCopy = other.stackCopy == null ? null : other.stackCopy.detached();
    }

    public StackSample copy() {
        StackSample copy = withStack(addresses(), depth, isCut);
        copy.stackCopy = stackCopy == null ? null : stackCopy.detached();
        copy.pythonStack = pythonStack;
        return copy;
    }

    public int pid() {
        return pid;
    }

    public int threadId() {
        return threadId;
    }

    public long timeNanos() {
        return timeNanos;
    }

    public Event event() {
        return event;
    }

    public long weight() {
        return weight;
    }

    /** 1 or more. */
    public int depth() {
        return depth;
    }

    /** Frame 0 is the innermost. */
    public long address(int frame) {
        return addresses[frame];
    }

    /** A new array on each call. {@link #address} makes none. */
    public long[] addresses() {
        return Arrays.copyOf(addresses, depth);
    }

    /** Whether outer frames are missing. */
    public boolean isCut() {
        return isCut;
    }

    /** Null unless the program's frames are still to be found in it. */
    public @Nullable StackCopy stackCopy() {
        return stackCopy;
    }

    public void markCut() {
        isCut = true;
    }

    /** About what it takes on the heap. */
    public long heapBytes() {
        return 80
                + (long) Long.BYTES * (addresses.length + codeEntries.size())
                + (stackCopy == null ? 0 : stackCopy.heapBytes());
    }

    /** Adds it to the process's batch, and makes no object for it. */
    public void sendTo(ProfiledProcess process, boolean isUnconfirmed) {
        int flags = (isCut ? SampleFlag.SAMPLE_FLAG_CUT_VALUE : 0)
                | (isUnconfirmed ? SampleFlag.SAMPLE_FLAG_UNCONFIRMED_VALUE : 0);
        process.sample(event, timeNanos, weight, threadId, labels, flags, addresses, depth);
    }
}
