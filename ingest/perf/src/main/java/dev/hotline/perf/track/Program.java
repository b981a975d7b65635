package dev.hotline.perf.track;

import dev.hotline.perf.records.ProcessChange;
import dev.hotline.runtimes.names.JitRuntime;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is known of one program in one process, from its fork or exec until its next exec or its end. */
public final class Program {
    private static final int MAX_ANCESTORS = 4;

    private final int pid;
    private final List<Integer> ancestors;
    private final long startNanos;
    private final LiveCode code;
    private final LiveCode newestMappings;
    final ThreadNames threadNames;
    private String command;
    private @Nullable JitRuntime runtime;
    private int mappingsVersion;
    private boolean hasEnded;
    private boolean isReplaced;

    private Program(
            int pid, List<Integer> ancestors, long startNanos, String command, LiveCode code, LiveCode newestMappings) {
        this.pid = pid;
        this.ancestors = ancestors;
        this.startNanos = startNanos;
        this.command = command;
        threadNames = new ThreadNames(command);
        this.code = code;
        this.newestMappings = newestMappings;
    }

    /** A program whose start was not seen, because it ran before the profiling did or because perf lost the record. */
    static Program running(int pid) {
        return new Program(pid, List.of(), 0, "", new LiveCode(), new LiveCode());
    }

    Program after(ProcessChange.Fork fork) {
        List<Integer> lineage = Stream.concat(Stream.of(pid), ancestors.stream())
                .limit(MAX_ANCESTORS)
                .toList();
        Program child = new Program(fork.pid(), lineage, fork.timeNanos(), command, code.copy(), newestMappings.copy());
        child.runtime = runtime;
        return child;
    }

    Program after(ProcessChange.Exec exec) {
        return new Program(pid, ancestors, exec.timeNanos(), exec.command(), new LiveCode(), new LiveCode());
    }

    public int pid() {
        return pid;
    }

    /** The pids of the last few processes that it descends from by forks that were seen, its parent's first. */
    public List<Integer> ancestors() {
        return ancestors;
    }

    /** The time of its fork or exec, or 0 if that was not seen. */
    public long startNanos() {
        return startNanos;
    }

    /** Its mappings and generated code, as of the sample that is next to be sent. */
    public LiveCode code() {
        return code;
    }

    /** Empty until it is known. */
    public String command() {
        return command;
    }

    public void rename(String newCommand) {
        command = newCommand;
        threadNames.renameProcess(newCommand);
    }

    /** A thread that has not been named has the command's name. */
    public String threadName(int threadId) {
        return threadNames.of(threadId).text();
    }

    /** The runtime whose binary it has mapped, if any. */
    public @Nullable JitRuntime runtime() {
        return runtime;
    }

    /** Its mappings as of the latest event, which {@link #code} lags behind while samples wait. */
    LiveCode newestMappings() {
        return newestMappings;
    }

    /** Changes whenever an address may have passed into or out of a file's code. */
    int mappingsVersion() {
        return mappingsVersion;
    }

    /** Call it as soon as the mapping is known, even if it cannot be applied to the {@link #code} yet. */
    public void notice(ProcessChange.Mapping mapping) {
        ProcessChange.Mapping covered = newestMappings.mappingOf(mapping.address());
        if (!mapping.mayHoldGeneratedCode() || covered == null || !covered.mayHoldGeneratedCode()) mappingsVersion++;
        newestMappings.map(mapping);
        JitRuntime owner = JitRuntime.ofFile(mapping.module().path());
        if (owner != null) runtime = owner;
    }

    /** Whether no more events can come for it, and so its files will not grow. */
    public boolean hasEnded() {
        return hasEnded;
    }

    /** Whether it has ended because its pid now runs another program. */
    public boolean isReplaced() {
        return isReplaced;
    }

    void end(boolean byReplacement) {
        hasEnded = true;
        isReplaced = byReplacement;
    }
}
