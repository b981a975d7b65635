package dev.hotline.host.perf;

import java.util.ArrayList;
import dev.hotline.host.linux.Errno;
import dev.hotline.host.linux.Libc;
import dev.hotline.host.linux.PerfCalls;
import dev.hotline.host.linux.Proc;
import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.ContextSwitch;
import dev.hotline.perf.records.EventAttribute;
import dev.hotline.perf.records.PerfStream;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.RecordingWriter;
import dev.hotline.perf.records.StackSample;
import dev.hotline.perf.track.Tracker;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Samples a target by perf events. One thread calls it, and its listener is also called by a thread of its own. */
public final class Sampler implements AutoCloseable {
    /** From {@link #drain}, once the sampler has ended and has handed over its last record. */
    public static final long ENDED = Tracker.ENDED;

    /** A record is timed a moment before it is whole in its buffer. */
    private static final long IN_FLIGHT_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final Events events;
    private final HostClock clock;
    private final PerfStream.Listener listener;
    private final Rings rings;
    private final ForkGuards guards = new ForkGuards();
    private final AtomicLong sampledNanos = new AtomicLong();
    /** The processes whose fork or exec was seen lately, each with the number of that step. */
    private final Map<Integer, Long> startStepsByPid = new ConcurrentHashMap<>();

    private final List<Long> undescribed = new ArrayList<>();
    private volatile long step;


    private final Reach reach;
    private CpuAccount lastAccount = CpuAccount.EMPTY;
    private boolean isStopped;
    private boolean hasEnded;

    /**
     * What the kernel is asked for, as far as it allows this user.
     *
     * @param main it gives the records about processes, and the samples of CPU time if those are wanted
     */
    public record Events(EventAttribute main, int hertz, boolean samplesCpu, boolean samplesWaits) {
        /** Tries them on our own process, and throws with the cure if they are refused. */
        public static Events permitted(int hertz, boolean samplesCpu, boolean samplesWaits) throws IOException {
            EventAttribute wanted = samplesCpu ? EventAttribute.cpuClock(hertz) : EventAttribute.PROCESSES;
            Errno refusal = refusalOf(wanted);
            if (refusal != null && refusal.number == Errno.INVALID) wanted = wanted.withoutBuildIds();
            if (refusalOf(wanted) != null) wanted = wanted.inUserCodeOnly();
            refusal = refusalOf(wanted);
            if (refusal != null) throw new IOException(Refusals.ofOwnProcess(refusal));
            refusal = samplesWaits ? refusalOf(EventAttribute.SWITCHES) : null;
            if (refusal != null) throw new IOException(Refusals.ofSwitches(refusal));
            return new Events(wanted, hertz, samplesCpu, samplesWaits);
        }

        private static @Nullable Errno refusalOf(EventAttribute event) {
            try {
                Libc.close(PerfCalls.open(event.disabled().toBytes(0), 0, PerfCalls.NONE, PerfCalls.NONE));
                return null;
            } catch (Errno e) {
                return e;
            }
        }
    }

    /** Returns once it samples. A {@code recording} is told of the events and the processes, but not of the samples. */
    public Sampler(
            Target target,
            Events events,
            HostClock clock,
            PerfStream.Listener listener,
            @Nullable RecordingWriter recording,
            Consumer<Warning> warnings)
            throws IOException {
        this.events = events;
        this.clock = clock;
        this.listener = listener;
        rings = new Rings(readers(recording), Math.max(events.hertz, events.samplesWaits ? EventAttribute.SWITCH_STACKS_PER_SECOND : 0));
        try {
            if (events.main.samplesKernel() || events.samplesWaits) KernelMappings.records().forEach(rings::add);
            reach = reachOf(target, warnings);
        } catch (IOException e) {
            guards.close();
            rings.close();
            throw e instanceof Errno refusal ? new IOException(Refusals.ofTarget(refusal, target), e) : e;
        }
        describeNewProcesses();
        rings.startEmptying();
    }

    private Map<EventAttribute, Consumer<byte[]>> readers(@Nullable RecordingWriter recording) {
        Map<EventAttribute, Consumer<byte[]>> readers = new LinkedHashMap<>();
        Consumer<byte[]> main = new PerfStream(events.main, new Filter())::read;
        readers.put(events.main, recording == null ? main : main.andThen(recording::keepIfAboutProcess));
        if (events.samplesWaits) readers.put(EventAttribute.SWITCHES, new PerfStream(EventAttribute.SWITCHES, new Filter())::read);
        if (recording != null && events.samplesCpu) recording.declare(events.main);
        if (recording != null && events.samplesWaits) recording.declare(EventAttribute.SWITCHES);
        return readers;
    }

    private Reach reachOf(Target target, Consumer<Warning> warnings) throws IOException {
        if (target instanceof Target.Host) return new WholeHost(rings.channels);
        if (target instanceof Target.Cgroup cgroup) {
            try {
                return new CgroupByProcessor(cgroup, rings.channels, undescribed::add);
            } catch (Errno _) {
                // This user may not watch processors, or the folder is in a hierarchy that perf events do not know.
            }
        }
        return new FollowedThreads(
                target,
                rings.channels,
                pid -> {
                    guards.guard((int) pid);
                    if (!(target instanceof Target.Command)) undescribed.add(pid);
                },
                warnings);
    }

    /**
     * For processes that ran before their events did. One may fork and end before its records are read, and one that is never
     * sampled must still have its files looked after.
     */
    private void describeNewProcesses() {
        for (long pid : undescribed) {
            if (startStepsByPid.containsKey((int) pid)) continue;
            Proc process = Proc.of((int) pid);
            String command = process.read("comm").strip();
            List<ProcessChange> mappings = process.mappings();
            // If it has just started a program, its own records tell of that, and this would pass for an earlier program.
            rings.empty();
            if (mappings.isEmpty() || startStepsByPid.containsKey(process.pid())) continue;
            listener.change(new ProcessChange.Rename(0, process.pid(), command));
            mappings.forEach(listener::change);
        }
        undescribed.clear();
        long endedStep = step;
        step = endedStep + 1;
        startStepsByPid.values().removeIf(startStep -> startStep < endedStep);
    }

    /** Gives the listener every record up to the time that it returns, and some later ones. */
    public long drain() throws IOException {
        if (hasEnded) return ENDED;
        long nowNanos = clock.nowNanos();
        rings.empty();
        hasEnded = isStopped || !reach.update();
        describeNewProcesses();
        if (!hasEnded) {
            guards.guardParents();
            return nowNanos - IN_FLIGHT_NANOS;
        }
        lastAccount = takeAccount();
        reach.close();
        rings.empty();
        return clock.nowNanos();
    }

    /** It then hands over what it has left, and ends. */
    public void stop() {
        isStopped = true;
    }

    /** Since the start. It takes a system call for each event. */
    public CpuAccount account() throws IOException {
        return hasEnded ? lastAccount : takeAccount();
    }

    private CpuAccount takeAccount() throws IOException {
        if (!events.samplesCpu) return CpuAccount.EMPTY;
        long usedNanos = reach.cpuNanos();
        rings.empty();
        return new CpuAccount(usedNanos, sampledNanos.get(), !events.main.samplesKernel(), reach instanceof FollowedThreads);
    }

    @Override
    public void close() {
        reach.close();
        guards.close();
        rings.close();
    }

    /** Takes note of what the sampler itself must know, and passes on what belongs to the target. */
    private final class Filter implements PerfStream.Listener {
        @Override
        public void change(ProcessChange change) {
            if (change instanceof ProcessChange.Fork || change instanceof ProcessChange.Exec) startStepsByPid.put(change.pid(), step);
            if (change instanceof ProcessChange.Fork fork) {
                
                // A processor's events are not inherited, and so are never swapped.
                if (reach instanceof FollowedThreads) guards.noticeParent(fork.parentPid());
            }
            listener.change(change);
        }

        @Override
        public void sample(StackSample sample) {
            if (sample.pid() != 0 && sample.event().name().equals(events.main.name())) sampledNanos.addAndGet(sample.weight());
            if (reach.includes(sample.pid(), sample.threadId())) listener.sample(sample);
        }

        @Override
        public void lost(long recordCount) {
            reach.recordsWereLost();
            listener.lost(recordCount);
        }

        @Override
        public void switched(ContextSwitch change) {
            if (events.samplesWaits && reach.includes(change.pid(), change.threadId())) listener.switched(change);
        }

        @Override
        public void threadStarted(int threadId, int parentThreadId) {
            reach.threadStarted(threadId, parentThreadId);
        }
    }
}
