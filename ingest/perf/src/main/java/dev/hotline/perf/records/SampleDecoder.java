package dev.hotline.perf.records;

import static java.util.Objects.requireNonNull;

import dev.hotline.binaries.unwind.StackCopy;
import dev.hotline.producer.Event;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/**
 * Turns the records of a file or of a stream into samples: one for each event that a record weighs, each with its whole
 * stack. A thread may move between processors in the kernel, so its deferred frames can be read before or after the
 * samples that they belong to.
 */
final class SampleDecoder {
    /** A sample whose user frames are still to come. Its own stack may be empty. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Taken(int pid, int threadId, long timeNanos, Event event, long weight, long[] stack, boolean cut) {
        StackSample joinedTo(UserChain chain) {
            return with(chain.under(stack), cut || chain.isCut());
        }

        StackSample with(long[] addresses, boolean isCut) {
            long[] whole = addresses.length == 0 ? NO_ADDRESS.clone() : addresses;
            return new StackSample(pid, threadId, timeNanos, event, weight, whole, isCut);
        }
    }

    /** The stack of a sample that has neither an address nor a call chain. */
    private static final long[] NO_ADDRESS = {0};

    private final StackSample reused = StackSample.blank();
    private final PerfEvents events;
    private final SampleRecords records = new SampleRecords();
    private final Weights weights;
    private final Map<Long, List<Taken>> waitingByCookie = new LinkedHashMap<>();
    private final Map<Long, UserChain> chainsByCookie = new HashMap<>();
    private final PriorityQueue<UserChain> chainsByAge =
            new PriorityQueue<>(Comparator.comparingLong(UserChain::timeNanos));
    private Map<PerfEvent, Event> names = Map.of();
    private long abandonedCount;

    SampleDecoder(PerfEvents events) {
        this.events = events;
        weights = new Weights(events);
    }

    /**
     * A sample that {@code out} gets is valid only during that call. Throws {@link IndexOutOfBoundsException}, and gives
     * nothing, if the record is shorter than its fields.
     */
    void readSample(PerfRecord record, PerfEvent event, long timeNanos, Consumer<StackSample> out) {
        boolean cut = records.read(record, event) || event.lacksUserChain;
        StackCopy copy = event.stackMachine == null
                ? null
                : StackCopies.read(record, event, SampleRecords.chainEndAt(record, event));
        int pid = SampleRecords.pid(record, event);
        int threadId = SampleRecords.threadId(record, event);
        int depth = records.depth();
        for (int i = 0, count = weights.read(record, event); i < count; i++) {
            Event name = nameOf(weights.eventAt(i));
            if (records.cookie() != UserChain.NO_COOKIE) {
                long[] stack = Arrays.copyOf(records.addresses(), depth);
                joinOrHold(
                        new Taken(pid, threadId, timeNanos, name, weights.weightAt(i), stack, cut),
                        records.cookie(),
                        out);
                continue;
            }
            reused.setOrigin(pid, threadId, timeNanos);
            reused.setWeight(name, weights.weightAt(i));
            reused.setStack(depth == 0 ? NO_ADDRESS : records.addresses(), Math.max(depth, 1), cut);
            reused.setStackCopy(copy);
            out.accept(reused);
        }
    }

    /** An event may be declared after another's first sample. */
    private Event nameOf(PerfEvent event) {
        Event name = names.get(event);
        if (name != null) return name;
        names = events.named();
        return requireNonNull(names.get(event));
    }

    private void joinOrHold(Taken taken, long cookie, Consumer<StackSample> out) {
        UserChain chain = chainsByCookie.get(cookie);
        if (chain != null) out.accept(taken.joinedTo(chain));
        else waitingByCookie.computeIfAbsent(cookie, _ -> new ArrayList<>(1)).add(taken);
    }

    void add(UserChain chain, Consumer<StackSample> out) {
        chainsByCookie.put(chain.cookie(), chain);
        chainsByAge.add(chain);
        List<Taken> waiting = waitingByCookie.remove(chain.cookie());
        if (waiting != null) for (Taken taken : waiting) out.accept(taken.joinedTo(chain));
    }

    /** For when every sample from before that time has been read. A chain is never older than its samples. */
    void forgetChainsBefore(long timeNanos) {
        while (!chainsByAge.isEmpty() && chainsByAge.element().timeNanos() < timeNanos)
            chainsByCookie.remove(chainsByAge.remove().cookie());
    }

    /** Stops waiting for the chains of samples from before that time, and gives the samples that wait for them as cut. */
    void abandonTakenBefore(long timeNanos, Consumer<StackSample> out) {
        for (Iterator<List<Taken>> all = waitingByCookie.values().iterator(); all.hasNext(); ) {
            List<Taken> waiting = all.next();
            if (waiting.stream().allMatch(taken -> taken.timeNanos >= timeNanos)) continue;
            all.remove();
            abandonedCount += waiting.size();
            for (Taken taken : waiting) out.accept(taken.with(taken.stack, true));
        }
    }

    long abandonedCount() {
        return abandonedCount;
    }

    long unreadableWeightCount() {
        return weights.unreadableCount();
    }
}
