package dev.hotline.host.perf;

import dev.hotline.host.linux.Errno;
import dev.hotline.host.linux.Libc;
import dev.hotline.host.linux.PerfCalls;
import dev.hotline.host.linux.Proc;
import dev.hotline.host.python.PythonFrames;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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

    /** For each processor. */
    private static final int SWITCH_STACKS_PER_SECOND = 1000;
    /** The records of 300,000 switches take as much room as this many copies of stacks. */
    private static final int SWITCHES_AS_STACKS_PER_SECOND = 500;

    private final Events events;
    private final HostClock clock;
    private final PerfStream.Listener listener;
    private final PythonFrames python;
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
            refusal = samplesWaits ? refusalOf(EventAttribute.SWITCH_STACKS) : null;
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
        long stacksPerSecond = events.hertz + (events.samplesWaits ? SWITCH_STACKS_PER_SECOND : 0L);
        python = new PythonFrames(
                events.main.period(), stacksPerSecond * Runtime.getRuntime().availableProcessors(), clock, warnings);
        try {
            rings = new Rings(uses(recording), python, clock);
        } catch (IOException e) {
            python.close();
            throw e;
        }
        try {
            if (events.main.samplesKernel() || events.samplesWaits)
                KernelMappings.records().forEach(rings::add);
            reach = reachOf(target, warnings);
            // Opening the events of many threads takes longer than a buffer lasts.
            rings.startEmptying();
            reach.start();
        } catch (IOException e) {
            guards.close();
            rings.close();
            python.close();
            throw e instanceof Errno refusal ? new IOException(Refusals.ofTarget(refusal, target), e) : e;
        }
        describeNewProcesses();
    }

    private List<Channel.Use> uses(@Nullable RecordingWriter recording) {
        Consumer<byte[]> main = new PerfStream(events.main, new Filter(events.main))::read;
        List<Channel.Use> uses = new ArrayList<>(List.of(new Channel.Use(
                events.main,
                events.samplesCpu ? events.hertz : 0,
                /* isThinned= */ false,
                programFor(events.main),
                recording == null ? main : main.andThen(recording::keepIfAboutProcess))));
        if (recording != null && events.samplesCpu) recording.declare(events.main);
        if (!events.samplesWaits) return uses;
        if (recording != null) recording.declare(EventAttribute.SWITCH_STACKS);
        for (EventAttribute event : List.of(EventAttribute.SWITCH_STACKS, EventAttribute.SWITCHES)) {
            boolean isOfStacks = event.equals(EventAttribute.SWITCH_STACKS);
            uses.add(new Channel.Use(
                    event,
                    isOfStacks ? SWITCH_STACKS_PER_SECOND : SWITCHES_AS_STACKS_PER_SECOND,
                    isOfStacks,
                    programFor(event),
                    new PerfStream(event, new Filter(event))::read));
        }
        return uses;
    }

    private int programFor(EventAttribute event) {
        return event.copiesStacks() ? python.program() : PerfCalls.NONE;
    }

    private Reach reachOf(Target target, Consumer<Warning> warnings) throws IOException {
        if (target instanceof Target.Host) return new WholeHost(rings.channels);
        if (target instanceof Target.Cgroup cgroup) {
            try {
                return new CgroupByProcessor(cgroup, rings.channels, undescribed::add, this::forgetWaitsOf);
            } catch (Errno e) {
                if (!e.isForLackOfRights())
                    warnings.accept(
                            Warning.about(
                                    Warning.Kind.SETUP,
                                    cgroup.folder(),
                                    "its threads are followed one by one, so brief ones are missed: " + e.getMessage()
                                            + ". Sampling by processor needs a cgroup in the hierarchy that has the perf_event controller."));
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

    /** Nothing tells when the threads of a process that has left the cgroup run again. */
    private void forgetWaitsOf(long pid) {
        if (events.samplesWaits && !Proc.of((int) pid).isGone())
            listener.switched(new ContextSwitch(clock.nowNanos(), (int) pid, 0, ContextSwitch.Kind.LOST));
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
            // It may have started just now. The tracker would then take the description for that of an earlier program
            // with
            // the same pid, and delete that program's files as the start is reported.
            rings.empty();
            if (mappings.isEmpty() || startStepsByPid.containsKey(process.pid())) continue;
            listener.change(new ProcessChange.Rename(0, process.pid(), command));
            for (int threadId : process.threadIds()) {
                String name = process.read("task/" + threadId + "/comm").strip();
                if (threadId != process.pid() && !name.isEmpty())
                    listener.change(new ProcessChange.ThreadName(0, process.pid(), threadId, name));
            }
            mappings.forEach(listener::change);
            mappings.forEach(python::notice);
        }
        undescribed.clear();
        python.catchUp();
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
            python.forgetEnded();
            return nowNanos - IN_FLIGHT_NANOS;
        }
        lastAccount = takeAccount();
        reach.close();
        rings.empty();
        python.close();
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
        return new CpuAccount(
                usedNanos, sampledNanos.get(), !events.main.samplesKernel(), reach instanceof FollowedThreads);
    }

    @Override
    public void close() {
        reach.close();
        guards.close();
        rings.close();
        python.close();
    }

    /** Takes note of what the sampler itself must know, and passes on what belongs to the target. */
    private final class Filter implements PerfStream.Listener {
        private final EventAttribute event;

        Filter(EventAttribute event) {
            this.event = event;
        }

        @Override
        public void change(ProcessChange change) {
            if (change instanceof ProcessChange.Fork || change instanceof ProcessChange.Exec)
                startStepsByPid.put(change.pid(), step);
            if (change instanceof ProcessChange.Fork fork) {

                // A processor's events are not inherited, and so are never swapped.
                if (reach instanceof FollowedThreads) guards.noticeParent(fork.parentPid());
            }
            python.notice(change);
            listener.change(change);
        }

        @Override
        public void sample(StackSample sample) {
            if (sample.pid() != 0 && event.equals(events.main)) sampledNanos.addAndGet(sample.weight());
            if (reach.includes(sample.pid(), sample.threadId())) python.take(sample, listener::sample);
        }

        @Override
        public void lost(long recordCount) {
            if (event.equals(events.main)) reach.recordsWereLost();
            // The stacks of switches are dropped on purpose, when there are many.
            if (!event.equals(EventAttribute.SWITCH_STACKS)) listener.lost(recordCount);
        }

        @Override
        public void switched(ContextSwitch change) {
            python.notice(change);
            boolean matters = switch (change.kind()) {
                case BLOCKED, PREEMPTED -> reach.includes(change.pid(), change.threadId());
                case RESUMED, EXITED -> true;
                case LOST -> event.equals(EventAttribute.SWITCHES);
            };
            if (events.samplesWaits && matters) listener.switched(change);
        }

        @Override
        public void threadStarted(int threadId, int parentThreadId) {
            reach.threadStarted(threadId, parentThreadId);
        }
    }
}
