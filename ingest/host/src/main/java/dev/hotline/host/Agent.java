package dev.hotline.host;

import dev.hotline.host.follow.Destination;
import dev.hotline.host.follow.FilePolicy;
import dev.hotline.host.follow.LiveRun;
import dev.hotline.host.jvm.Attacher;
import dev.hotline.host.jvm.Sampling;
import dev.hotline.host.node.NodeAttacher;
import dev.hotline.host.perf.CpuAccount;
import dev.hotline.host.perf.Sampler;
import dev.hotline.host.perf.Target;
import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Profiles running processes until they end or it is stopped. */
public final class Agent {
    private static final long STEP_MILLIS = 1000;
    private static final long ACCOUNT_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int ACCOUNTS_PER_REPORT = 6;
    /** Half of the time that a supervisor allows. The rest is for sending the last samples. */
    private static final Duration SYMBOLS_PATIENCE_ON_STOP = Duration.ofSeconds(15);

    private final Destination destination;
    private final HostClock clock;
    private final Consumer<Warning> warnings;
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final Semaphore earlySteps = new Semaphore(0);
    private volatile CpuAccount account = CpuAccount.EMPTY;
    private volatile long lostRecords;
    private volatile long lastStepNanos;

    public Agent(Destination destination, HostClock clock, Consumer<Warning> warnings) {
        this.destination = destination;
        this.clock = clock;
        this.warnings = warnings;
        lastStepNanos = clock.nowNanos();
    }

    public static Target processes(List<Long> pids) throws IOException {
        for (long pid : pids) {
            if (ProcessHandle.of(pid).isEmpty()) throw new IOException("there is no process " + pid + ".");
        }
        return new Target.Processes(pids);
    }

    /** By its folder, or by the path that {@code /proc/PID/cgroup} shows. */
    public static Target cgroup(String path) throws IOException {
        return Stream.concat(
                        Stream.of(Path.of(path)),
                        Stream.of("", "unified", "systemd").map(root -> Path.of("/sys/fs/cgroup", root, path)))
                .filter(folder -> Files.exists(folder.resolve("cgroup.procs")))
                .findFirst()
                .map(Target.Cgroup::new)
                .orElseThrow(() -> new IOException(
                        path + ": there is no such cgroup. Give its folder, or its path under /sys/fs/cgroup."));
    }

    /**
     * What the user lets it put into processes.
     *
     * @param nodeScripts the folder of the scripts for Node.js, or null to leave that alone
     */
    public record Consent(boolean attachesJvms, @Nullable Path nodeScripts) {}

    /** The budget is for each jitdump or log. With no budget, no file is shrunk or deleted. */
    public void run(Target target, Sampling sampling, Consent consent, OptionalLong fileBudgetBytes, Runnable onStart)
            throws IOException, InterruptedException {
        Sampler.Events events = perfEventsFor(sampling);
        NodeAttacher nodes = consent.nodeScripts == null
                ? null
                : new NodeAttacher(
                        target,
                        consent.nodeScripts,
                        sampling.hertz(),
                        proc -> LiveRun.sourceMapsOf(proc, destination.options(), clock, warnings),
                        warnings);
        Attacher jvms = new Attacher(target, sampling, consent.attachesJvms, destination, warnings);
        try (Attachers attachers = new Attachers(jvms, nodes, stopped)) {
            try {
                if (events != null) {
                    followPerf(target, events, attachers, fileBudgetBytes, onStart);
                } else {
                    onStart.run();
                    attachers.followJvms(this::noteStep);
                }
            } finally {
                stop();
            }
        }
    }

    /** Null if only JVMs are sampled. Beside async-profiler, perf events sample the other processes if they may. */
    private Sampler.@Nullable Events perfEventsFor(Sampling sampling) throws IOException {
        Sampling ofOthers = sampling.preferringPerf(true);
        try {
            return ofOthers.usesPerf() ? ofOthers.perfEvents() : null;
        } catch (IOException refused) {
            if (sampling.usesPerf()) throw refused;
            warnings.accept(Warning.of(Warning.Kind.SETUP, "only JVMs are sampled: " + refused.getMessage()));
            return null;
        }
    }

    private void followPerf(
            Target target, Sampler.Events events, Attachers attachers, OptionalLong fileBudgetBytes, Runnable onStart)
            throws IOException, InterruptedException {
        FilePolicy policy = fileBudgetBytes.isEmpty()
                ? (_, _, _, _) -> {}
                : new BoundedFiles(fileBudgetBytes.getAsLong(), warnings);
        LiveRun run = new LiveRun(destination, null, policy, attachers, clock, warnings, earlySteps::release);
        try (Sampler perf = run.startSampling(target, events)) {
            attachers.start();
            onStart.run();
            boolean hasToldOfMissedTime = false;
            long accountNanos = clock.nowNanos();
            for (int accountCount = 0; run.step(perf); ) {
                noteStep();
                lostRecords = run.lostRecords();
                if (stopped.getCount() > 0 && earlySteps.tryAcquire(STEP_MILLIS, TimeUnit.MILLISECONDS))
                    earlySteps.drainPermits();
                if (stopped.getCount() == 0) perf.stop();
                attachers.poll();
                if (clock.nowNanos() - accountNanos < ACCOUNT_NANOS) continue;
                accountNanos = clock.nowNanos();
                account = perf.account();
                if (++accountCount % ACCOUNTS_PER_REPORT == 0) {
                    run.reportLoss();
                    // The metrics tell of it from then on.
                    if (!hasToldOfMissedTime) hasToldOfMissedTime = tellOfMissedTime();
                }
            }
            run.finish();
            run.reportLoss();
            account = perf.account();
            tellOfMissedTime();
        }
    }

    private boolean tellOfMissedTime() {
        Warning warning = account.warning();
        if (warning != null) warnings.accept(warning);
        return warning != null;
    }

    /** It is up to ten seconds old. Any thread may ask. */
    public CpuAccount account() {
        return account;
    }

    private void noteStep() {
        lastStepNanos = clock.nowNanos();
    }

    /** From any thread. */
    public Duration sinceLastStep() {
        return Duration.ofNanos(clock.nowNanos() - lastStepNanos);
    }

    /** How many records the kernel has lost. Any thread may ask. */
    public long lostRecords() {
        return lostRecords;
    }

    /** From any thread. */
    public void stop() {
        destination.symbols().waitAtMost(SYMBOLS_PATIENCE_ON_STOP);
        stopped.countDown();
        earlySteps.release();
    }
}
