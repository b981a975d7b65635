package dev.hotline.host.follow;

import dev.hotline.host.jvm.Jvm;
import dev.hotline.host.linux.Proc;
import dev.hotline.host.linux.ProcessMemory;
import dev.hotline.host.node.NodeProcess;
import dev.hotline.host.python.Interpreters;
import dev.hotline.model.Blindspot;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.runtimes.names.JitRuntime;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tells what cannot be seen in a running process, unless something is attached to it. It changes nothing there. */
public final class Blindspots {
    private final Interpreters interpreters = new Interpreters();

    /** The runtime whose binary it has mapped, if any. */
    public static @Nullable JitRuntime runtimeOf(Proc process) {
        return process.mappings().stream()
                .map(change -> change instanceof ProcessChange.Mapping mapping
                        ? JitRuntime.ofFile(mapping.module().path())
                        : null)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** Null if all can be seen, or if the process has gone. */
    public @Nullable Blindspot in(Proc process, JitRuntime runtime) {
        Blindspot found = switch (runtime) {
            case NODE -> inNode(new NodeProcess(process));
            case JVM ->
                Jvm.hasHotSpotAgent(process) || process.hasJitFiles()
                        ? null
                        : Jvm.refusesAttach(process) ? Blindspot.JAVA_CLOSED : Blindspot.JAVA;
            case PYTHON -> inPython(process);
            case ERLANG -> process.wasGiven("JPperf") || process.hasJitFiles() ? null : Blindspot.ERLANG;
            case DOTNET -> process.wasGiven("PerfMapEnabled") ? null : Blindspot.DOTNET;
            case PHP -> process.wasGiven("jit_debug") || process.hasJitFiles() ? null : Blindspot.PHP;
        };
        // What is read of a process that has ended, or has gone on to another program, shows no flags.
        return found == null || runtimeOf(process) == null ? null : found;
    }

    private static @Nullable Blindspot inNode(NodeProcess node) {
        if (node.namesItsCode()) return null;
        return node.whyNotAttachable() == null ? Blindspot.JAVASCRIPT : Blindspot.JAVASCRIPT_CLOSED;
    }

    private @Nullable Blindspot inPython(Proc process) {
        Interpreters.Found found = interpreters.in(process);
        if (found == null) return null;
        if (found.layout() == null) return Blindspot.PYTHON_VERSION;
        try (ProcessMemory _ = new ProcessMemory(process)) {
            return null;
        } catch (IOException refused) {
            return Blindspot.PYTHON_MEMORY;
        }
    }
}
