package dev.hotline.host.perf;

import dev.hotline.host.linux.Errno;
import dev.hotline.host.linux.PerfCalls;
import dev.hotline.host.linux.Proc;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.EventAttribute;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Opens events on each of a target's threads, which the threads and processes that they start then inherit. That needs no
 * more rights than to be their user. Each has a period of its own, so one that runs for less than that is not sampled.
 */
final class FollowedThreads implements Reach {
    /** A thread can miss its events only by starting while its parent's are opened, and is found within this many steps. */
    private static final int STEPS_TO_SETTLE = 3;

    private final Target target;
    private final List<Channel> channels;
    private final LongConsumer describe;
    private final Consumer<Warning> warnings;
    private final List<OpenEvents> events = new ArrayList<>();
    /** The threads that have events, of their own or inherited. */
    private final Set<Integer> covered = ConcurrentHashMap.newKeySet();
    /** Those of them that are outside the cgroup. Their events stay, since threads within may have inherited them. */
    private final Set<Integer> strayed = ConcurrentHashMap.newKeySet();

    private Set<Integer> lastMisplaced = Set.of();
    private volatile boolean hasLostRecords;
    private volatile boolean isSettled;
    private int stepCount;
    private long endedNanos;

    /** {@code describe} is told of each process whose start was not seen. */
    FollowedThreads(Target target, List<Channel> channels, LongConsumer describe, Consumer<Warning> warnings) {
        this.target = target;
        this.channels = channels;
        this.describe = describe;
        this.warnings = warnings;
        isSettled = target instanceof Target.Command;
    }

    @Override
    public void start() throws Errno {
        List<Errno> refusals = follow(pidsByThread());
        // A descendant may be another user's, as under sudo, and the others are sampled all the same.
        if (!refusals.isEmpty() && (events.isEmpty() || !refusals.stream().allMatch(Errno::isForLackOfRights))) {
            close();
            throw refusals.getLast();
        }
        refusals.stream().limit(1).forEach(this::warnOf);
    }

    private Map<Integer, Long> pidsByThread() {
        Map<Integer, Long> pids = new HashMap<>();
        for (long pid : target.pids()) Proc.of((int) pid).threadIds().forEach(threadId -> pids.put(threadId, pid));
        return pids;
    }

    private List<Errno> follow(Map<Integer, Long> pidsByThread) {
        List<Errno> refusals = new ArrayList<>();
        Set<Long> pids = new HashSet<>();
        pidsByThread.forEach((threadId, pid) -> {
            covered.add(threadId);
            try {
                events.add(new OpenEvents(
                        channels,
                        (event, ring) -> PerfCalls.open(following(event), threadId, ring.processor, ring.descriptor)));
                pids.add(pid);
            } catch (Errno e) {
                // A thread that is ending can be refused in more ways than one.
                if (e.number != Errno.NO_SUCH_PROCESS && !Proc.of(threadId).isGone()) refusals.add(e);
            }
        });
        pids.forEach(describe::accept);
        return refusals;
    }

    private byte[] following(EventAttribute event) {
        return (target instanceof Target.Command ? event.startingAtExec() : event)
                .inherited()
                .toBytes(0);
    }

    private void warnOf(Errno refusal) {
        warnings.accept(Warning.of(
                Warning.Kind.LOSS, "some threads are not sampled, since " + Refusals.ofTarget(refusal, target)));
    }

    @Override
    public boolean update() throws IOException {
        if (!isSettled) followMisplaced();
        isSettled |= target instanceof Target.Processes && ++stepCount == STEPS_TO_SETTLE;
        BitSet ended = PerfCalls.poll(
                events.stream().mapToInt(OpenEvents::anyDescriptor).toArray(), 0);
        for (int index = ended.length() - 1; index >= 0; index = ended.previousSetBit(index - 1)) {
            try (OpenEvents spent = events.remove(index)) {
                endedNanos += spent.count();
            }
        }
        return !events.isEmpty() || target instanceof Target.Cgroup;
    }

    /** A thread must be misplaced in two steps running, since it shows in {@code /proc} a moment before its start is reported. */
    private void followMisplaced() {
        Map<Integer, Long> present = pidsByThread();
        // The lost records may be those of threads' starts, and a second set of events would count them twice.
        if (hasLostRecords) {
            present.forEach((threadId, pid) -> {
                if (mayHaveInherited(pid)) covered.add(threadId);
            });
        }
        hasLostRecords = false;
        covered.removeIf(threadId -> !present.containsKey(threadId) && !Files.exists(Path.of("/proc/" + threadId)));
        strayed.removeIf(threadId -> present.containsKey(threadId) || !covered.contains(threadId));
        Set<Integer> misplaced = new HashSet<>();
        present.keySet().stream()
                .filter(threadId -> !covered.contains(threadId))
                .forEach(misplaced::add);
        if (target instanceof Target.Cgroup)
            covered.stream().filter(threadId -> !present.containsKey(threadId)).forEach(misplaced::add);
        Map<Boolean, List<Integer>> settledByPresence = misplaced.stream()
                .filter(lastMisplaced::contains)
                .collect(Collectors.partitioningBy(present::containsKey));
        strayed.addAll(settledByPresence.getOrDefault(false, List.of()));
        present.keySet().retainAll(new HashSet<>(settledByPresence.getOrDefault(true, List.of())));
        follow(present).stream().limit(1).forEach(this::warnOf);
        lastMisplaced = misplaced;
    }

    private boolean mayHaveInherited(long pid) {
        return Stream.iterate(
                        ProcessHandle.of(pid), Optional::isPresent, process -> process.flatMap(ProcessHandle::parent))
                .anyMatch(
                        process -> covered.contains((int) process.orElseThrow().pid()));
    }

    @Override
    public long cpuNanos() throws Errno {
        long sumNanos = endedNanos;
        for (OpenEvents each : events) sumNanos += each.count();
        return sumNanos;
    }

    @Override
    public boolean includes(int pid, int threadId) {
        return !strayed.contains(threadId);
    }

    @Override
    public void threadStarted(int threadId, int parentThreadId) {
        if (isSettled) return;
        covered.add(threadId);
        if (strayed.contains(parentThreadId)) strayed.add(threadId);
    }

    @Override
    public void recordsWereLost() {
        hasLostRecords = true;
    }

    @Override
    public void close() {
        events.forEach(OpenEvents::close);
        events.clear();
    }
}
