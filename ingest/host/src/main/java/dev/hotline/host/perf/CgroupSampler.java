package dev.hotline.host.perf;

import dev.hotline.host.linux.Proc;
import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.PerfStream;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Samples a cgroup's processes by their pids, since perf's own way needs the right to watch the whole host. Children
 * are inherited. For a process that comes or goes in another way, a new perf takes over at one instant.
 */
final class CgroupSampler implements Sampler {
    private final Target.Cgroup cgroup;
    private final int hertz;
    private final HostClock clock;
    private final Consumer<Warning> warnings;
    private final Set<Long> covered = new HashSet<>();
    private Set<Long> lastMisplaced = Set.of();
    private @Nullable Perf perf;
    private long takeOverNanos = Long.MIN_VALUE;
    private boolean isStopped;

    CgroupSampler(
            Target.Cgroup cgroup, int hertz, HostClock clock, PerfStream.Listener listener, Consumer<Warning> warnings)
            throws IOException {
        this.cgroup = cgroup;
        this.hertz = hertz;
        this.clock = clock;
        this.warnings = warnings;
        Perf.checkInstalled();
        takeOver(listener);
    }

    @Override
    public long drain(PerfStream.Listener listener) throws IOException {
        long throughNanos = perf == null ? ENDED : perf.drain(between(takeOverNanos, ENDED, listener));
        if (isStopped) return throughNanos;
        if (throughNanos == ENDED) {
            close();
            throughNanos = clock.nowNanos();
        }
        Set<Long> members = cgroup.members();
        covered.removeIf(
                pid -> !members.contains(pid) && Proc.of(pid.intValue()).isGone());
        Set<Long> misplaced = Stream.concat(members.stream(), covered.stream())
                .filter(pid -> members.contains(pid) != covered.contains(pid))
                .collect(Collectors.toSet());
        // A process must be misplaced in two steps running. A child joins the cgroup a moment before perf reports its
        // fork, and a brief visitor such as a health check is not worth a new perf.
        if (!Collections.disjoint(misplaced, lastMisplaced) || (perf == null && !members.isEmpty())) {
            try {
                takeOver(listener);
            } catch (IOException e) {
                warnings.accept(Warning.about(
                        Warning.Kind.LOSS,
                        cgroup.folder(),
                        "not all its processes are sampled yet: " + e.getMessage()));
            }
        }
        lastMisplaced = misplaced;
        return throughNanos;
    }

    private void takeOver(PerfStream.Listener listener) throws IOException {
        Set<Long> members = cgroup.members();
        boolean isFirst = takeOverNanos == Long.MIN_VALUE;
        Perf next;
        try {
            // The kernel's mappings come first, and are wanted once.
            next = members.isEmpty()
                    ? null
                    : Perf.start(
                            new Target.Processes(List.copyOf(members)),
                            hertz,
                            clock,
                            isFirst ? listener : between(ENDED, ENDED, listener),
                            OutputStream.nullOutputStream());
        } catch (IOException e) {
            if (cgroup.members().containsAll(members)) throw e;
            return;
        }
        if (!isFirst)
            members.stream().filter(pid -> !covered.contains(pid)).forEach(pid -> Perf.describe(pid, listener));
        long nowNanos = clock.nowNanos();
        if (perf != null) perf.drainLast(between(takeOverNanos, nowNanos, listener));
        close();
        perf = next;
        covered.addAll(members);
        if (next != null) takeOverNanos = isFirst ? 0 : nowNanos;
    }

    private PerfStream.Listener between(long afterNanos, long throughNanos, PerfStream.Listener listener) {
        LongPredicate isWithin = timeNanos -> timeNanos > afterNanos && timeNanos <= throughNanos;
        return new PerfStream.Listener() {
            @Override
            public void change(ProcessChange change) {
                if (change instanceof ProcessChange.Fork) covered.add((long) change.pid());
                if (isWithin.test(change.timeNanos())) listener.change(change);
            }

            @Override
            public void sample(StackSample sample) {
                if (isWithin.test(sample.timeNanos())) listener.sample(sample);
            }

            @Override
            public void lost(long recordCount) {
                listener.lost(recordCount);
            }

            @Override
            public boolean wantsSamples() {
                return listener.wantsSamples();
            }
        };
    }

    @Override
    public void stop() {
        isStopped = true;
        if (perf != null) perf.stop();
    }

    @Override
    public @Nullable String failure() {
        return null;
    }

    @Override
    public void close() {
        if (perf != null) perf.close();
        perf = null;
        covered.clear();
    }
}
