package dev.hotline.host.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.host.linux.Proc;
import dev.hotline.host.perf.Target;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.StackSample;
import dev.hotline.perf.track.Program;
import dev.hotline.protocol.event.Measure;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Starts V8's profiler in a target's Node.js processes as they appear. One thread attaches, and the tracker's does the rest. */
public final class NodeAttacher implements AutoCloseable {
    private static final Duration VISIT_PATIENCE = Duration.ofSeconds(10);

    /** A visit lasts for as long as its Node.js is blocked, and each is a JVM. */
    private static final int MAX_UNFINISHED_VISITS = 4;

    private final Target target;
    private final Path scripts;
    private final int hertz;
    private final Function<Proc, SourceMaps> sourceMaps;
    private final Consumer<Warning> warnings;
    private final Set<ProcessHandle> tried = ConcurrentHashMap.newKeySet();
    private final Map<Integer, AttachedNode> attached = new ConcurrentHashMap<>();
    private final List<Process> visits = new ArrayList<>();

    public NodeAttacher(
            Target target, Path scripts, int hertz, Function<Proc, SourceMaps> sourceMaps, Consumer<Warning> warnings) {
        this.target = target;
        this.scripts = scripts;
        this.hertz = hertz;
        this.sourceMaps = sourceMaps;
        this.warnings = warnings;
    }

    /** One at a time, since all their inspectors have one port. */
    public void attachToNew(BooleanSupplier isStopped) throws InterruptedException {
        tried.removeIf(process -> !process.isAlive());
        for (ProcessHandle process : target.others()) {
            visits.removeIf(visit -> !visit.isAlive());
            if (isStopped.getAsBoolean() || visits.size() == MAX_UNFINISHED_VISITS) return;
            NodeProcess node = new NodeProcess(Proc.of((int) process.pid()));
            if (tried.contains(process) || !node.runsNode() || !node.isSettled()) continue;
            tried.add(process);
            if (node.namesItsCode()) continue;
            String refusal = node.whyNotAttachable();
            try {
                if (refusal == null) refusal = attach(process, node.proc());
            } catch (IOException e) {
                refusal = e.getMessage();
            }
            if (refusal != null && process.isAlive())
                warnings.accept(Warning.about(
                        Warning.Kind.SETUP,
                        "process " + process.pid(),
                        "Node.js is not attached to: " + refusal + "."));
        }
    }

    /** Returns why it has failed, or null. */
    private @Nullable String attach(ProcessHandle process, Proc proc) throws IOException, InterruptedException {
        AttachedNode node = new AttachedNode(process, sourceMaps.apply(proc));
        attached.put(proc.pid(), node);
        boolean mayRun = false;
        try {
            Process visit = node.visit(node.expression(scripts, hertz));
            visits.add(visit);
            mayRun = !visit.waitFor(VISIT_PATIENCE) || visit.exitValue() == 0;
            if (mayRun) return null;
            if (visit.exitValue() == InspectorVisit.REFUSED)
                return visit.inputReader(UTF_8).readLine();
            var _ = node.visit(null).waitFor(VISIT_PATIENCE);
            return "the agent's helper ended with status " + visit.exitValue()
                    + ". Another network namespace needs root, and util-linux's nsenter";
        } finally {
            if (!mayRun) drop(node);
        }
    }

    private void drop(AttachedNode node) {
        synchronized (node) {
            if (attached.remove((int) node.process.pid(), node)) node.close();
        }
    }

    /** Before each of the tracker's steps. One that has ended is kept for a step, for its last samples. */
    public void poll() {
        for (AttachedNode node : attached.values()) {
            synchronized (node) {
                try {
                    if (!attached.containsValue(node)) continue;
                    if (node.hasEnded) drop(node);
                    else if (!node.poll()) {
                        drop(node);
                        tried.remove(node.process);
                    }
                    node.hasEnded = !node.process.isAlive();
                } catch (IOException e) {
                    drop(node);
                    warnings.accept(Warning.about(
                            Warning.Kind.DAMAGE, "process " + node.process.pid(), String.valueOf(e.getMessage())));
                }
            }
        }
    }

    /** Samples wait for a first profile too, since it may cover them. */
    public long completeThroughNanos(int pid) {
        AttachedNode node = attached.get(pid);
        return node == null ? Long.MAX_VALUE : node.stacks.lastNanos();
    }

    /** Only the main thread's CPU time is known to V8's profiler. */
    public StackSample rewrite(StackSample sample, Program program) {
        AttachedNode node = sample.threadId() == sample.pid() ? attached.get(sample.pid()) : null;
        return node == null || sample.event().measure() != Measure.CPU_TIME
                ? sample
                : node.stacks.rewrite(sample, program.code());
    }

    /** Each profiler stops as it finishes its present profile. */
    @Override
    public void close() {
        attached.values().forEach(this::drop);
    }
}
