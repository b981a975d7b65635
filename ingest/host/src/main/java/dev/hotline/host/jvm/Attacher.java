package dev.hotline.host.jvm;

import dev.hotline.host.follow.Destination;
import dev.hotline.host.perf.Target;
import dev.hotline.model.Warning;
import dev.hotline.runtimes.hotspot.JvmDumpReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Loads agents into a target's JVMs as they appear, and follows what those write. For use by one thread. */
public final class Attacher {
    private interface Action {
        void run() throws IOException;
    }

    private final Target target;
    private final Sampling sampling;
    private final boolean loadsHotSpotAgent;
    private final Destination destination;
    private final Consumer<Warning> warnings;
    /** Each is tried once. */
    private final Set<ProcessHandle> tried = new HashSet<>();

    private final Map<ProcessHandle, FollowedJvm> followed = new HashMap<>();

    public Attacher(
            Target target,
            Sampling sampling,
            boolean loadsHotSpotAgent,
            Destination destination,
            Consumer<Warning> warnings) {
        this.target = target;
        this.sampling = sampling;
        this.loadsHotSpotAgent = loadsHotSpotAgent;
        this.destination = destination;
        this.warnings = warnings;
    }

    /** It may wait ten seconds for a JVM that does not answer. Returns false once the target has no process left for good. */
    public boolean step() {
        List<ProcessHandle> processes = target.pids().stream()
                .flatMap(pid -> ProcessHandle.of(pid).stream())
                .toList();
        tried.removeIf(process -> !process.isAlive());
        for (ProcessHandle process : processes) {
            if (tried.contains(process) || process.equals(ProcessHandle.current())) continue;
            Optional<Jvm> jvm = Jvm.of(process.pid());
            if (jvm.isPresent() && tried.add(process)) attempt(process, () -> attach(process, jvm.get()));
        }
        Map.copyOf(followed).forEach((process, jvm) -> {
            if (jvm.isGone()) followed.remove(process);
            attempt(process, followed.containsKey(process) ? jvm::poll : jvm::finish);
        });
        return !(target instanceof Target.Processes) || !processes.isEmpty() || !followed.isEmpty();
    }

    private void attach(ProcessHandle process, Jvm jvm) throws IOException {
        if (loadsHotSpotAgent && jvm.mapped(JvmDumpReader.FILE_NAME.pattern()).isEmpty())
            jvm.load(sampling.agents().hotSpotAgent(), "");
        followed.put(process, new FollowedJvm(jvm, sampling, destination, warnings));
        if (sampling.vmProfiles() && !jvm.wasGiven(JvmAgents.PROFILE_AGENT)) {
            warnings.accept(Warning.about(
                    Warning.Kind.SETUP,
                    "process " + process.pid(),
                    "it writes no profiles of its own. Start it with "
                            + String.join(" ", sampling.vmProfileOptions("/tmp")) + "."));
        }
        if (sampling.interruptsAnywhere() && !jvm.wasGiven("+DebugNonSafepoints")) {
            warnings.accept(Warning.about(
                    Warning.Kind.UNNAMED,
                    "process " + process.pid(),
                    "code that was compiled before the attach has positions only at safepoints, and"
                            + " cannot be told from later code, so all compiled code's own lines are "
                            + (destination.options().infers() ? "inferred" : "unknown")
                            + ". Start the JVM with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints."));
        }
    }

    /** Stops async-profiler wherever this started it. */
    public void finish() {
        followed.forEach((process, jvm) -> attempt(process, jvm::finish));
        followed.clear();
    }

    private void attempt(ProcessHandle process, Action action) {
        try {
            action.run();
        } catch (IOException | UncheckedIOException e) {
            if (process.isAlive())
                warnings.accept(
                        Warning.about(Warning.Kind.SETUP, "process " + process.pid(), String.valueOf(e.getMessage())));
        }
    }
}
