package dev.hotline.host;

import dev.hotline.host.follow.Attachments;
import dev.hotline.host.jvm.Attacher;
import dev.hotline.host.node.NodeAttacher;
import dev.hotline.model.Blindspot;
import dev.hotline.perf.records.StackSample;
import dev.hotline.perf.track.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Attaches to a target's JVMs and Node.js processes, each kind on a thread of its own, since an attach can take seconds. */
final class Attachers implements Attachments, AutoCloseable {
    private static final long STEP_MILLIS = 3000;

    private interface Work {
        void run() throws InterruptedException;
    }

    private final Attacher jvms;
    private final @Nullable NodeAttacher nodes;
    private final CountDownLatch stopped;
    private final List<FutureTask<Boolean>> tasks = new ArrayList<>();

    /** It chooses the present JVMs' samplers at once. The threads end when {@code stopped} is released. */
    Attachers(Attacher jvms, @Nullable NodeAttacher nodes, CountDownLatch stopped) {
        this.jvms = jvms;
        this.nodes = nodes;
        this.stopped = stopped;
        if (jvms.isNeeded()) jvms.choose();
    }

    void start() {
        if (jvms.isNeeded()) start("hotline-jvms", () -> followJvms(() -> {}));
        if (nodes == null) return;
        start("hotline-nodes", () -> {
            do {
                nodes.attachToNew(() -> stopped.getCount() == 0);
            } while (!stopped.await(STEP_MILLIS, TimeUnit.MILLISECONDS));
        });
    }

    private void start(String name, Work work) {
        FutureTask<Boolean> task = new FutureTask<>(() -> {
            work.run();
            return true;
        });
        tasks.add(task);
        Thread.ofPlatform().daemon().name(name).start(task);
    }

    void followJvms(Runnable onStep) throws InterruptedException {
        try {
            while (jvms.step() && !stopped.await(STEP_MILLIS, TimeUnit.MILLISECONDS)) onStep.run();
        } finally {
            jvms.finish();
        }
    }

    /** Before each of the tracker's steps. */
    void poll() {
        for (FutureTask<Boolean> task : tasks) {
            if (task.state() == Future.State.FAILED) throw new IllegalStateException(task.exceptionNow());
        }
        if (nodes != null) nodes.poll();
    }

    @Override
    public boolean samplesCpuOf(int pid) {
        return jvms.samplesCpuOf(pid);
    }

    @Override
    public long completeThroughNanos(int pid) {
        return nodes == null ? Long.MAX_VALUE : nodes.completeThroughNanos(pid);
    }

    @Override
    public boolean cure(Blindspot blindspot) {
        return blindspot == Blindspot.JAVA ? jvms.namesCode() : blindspot == Blindspot.JAVASCRIPT && nodes != null;
    }

    @Override
    public StackSample rewrite(StackSample sample, Program program) {
        return nodes == null ? sample : nodes.rewrite(sample, program);
    }

    /** Returns once the threads have undone their work. */
    @Override
    public void close() {
        try (nodes) {
            for (FutureTask<Boolean> task : tasks) task.get();
        } catch (ExecutionException e) {
            throw new IllegalStateException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
