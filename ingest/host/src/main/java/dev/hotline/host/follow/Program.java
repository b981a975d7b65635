package dev.hotline.host.follow;

import dev.hotline.host.linux.HeldFile;
import dev.hotline.host.linux.Proc;
import dev.hotline.model.Warning;
import dev.hotline.perf.capture.LiveCode;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.runtimes.names.JitRuntime;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One program in one process, from its fork or exec. */
final class Program {
    final Proc proc;
    final WrittenFiles files;
    /** Null if samples go nowhere. */
    final @Nullable SampleFeed feed;

    String command;
    /** Whether it ran before the profiling did, and its mappings are still to be read. */
    boolean lacksMappings;
    /** Whether its pid is now another program's. */
    boolean isReplaced;

    @Nullable
    JitRuntime runtime;

    private boolean generatesCode;

    Program(Proc proc, String command, LiveCode code, long startNanos, Instant startedAt, Follower.Context context) {
        this.proc = proc;
        this.command = command;
        files = new WrittenFiles(proc, startedAt, context.policy(), context.holders());
        Destination destination = context.destination();
        feed = destination == null ? null : new SampleFeed(this, code, startNanos, destination, context);
    }

    void notice(ProcessChange.Mapping mapping) {
        generatesCode |= mapping.module().path() == null;
        JitRuntime owner = JitRuntime.ofFile(mapping.module().path());
        if (owner != null) runtime = owner;
    }

    /** Node.js and the JVM fork only to exec. A child that has to read its own mappings finds the files there. */
    boolean passesOnFiles() {
        return generatesCode && !lacksMappings && runtime != JitRuntime.NODE && runtime != JitRuntime.JVM;
    }

    void inheritFrom(Program parent) {
        lacksMappings = parent.lacksMappings;
        runtime = parent.runtime;
        generatesCode = parent.generatesCode;
        if (parent.passesOnFiles()) files.inheritFrom(parent.files);
    }

    /** While it lives, since a container's pid and root go with the process. */
    void holdMap() throws IOException {
        if (generatesCode && !isReplaced && files.map == null) files.findMap();
    }

    boolean hasQueued() {
        return feed != null && feed.hasQueued();
    }

    void advance(long throughNanos, boolean codeIsFinal) throws IOException {
        holdMap();
        if (feed != null) feed.advance(throughNanos, codeIsFinal);
    }

    /** Now and then, while it runs. Returns warnings. */
    List<Warning> tidy() throws IOException {
        if (feed != null) return feed.tidy();
        files.findAll();
        for (HeldFile log : files.closedLogs()) files.finishLog(log, true);
        return List.of();
    }

    List<Warning> close(boolean processEnded) throws IOException {
        List<Warning> warnings = feed == null ? List.of() : feed.close();
        files.finish(processEnded);
        return warnings;
    }

    Warning describe(Exception failure) {
        return Warning.about(
                Warning.Kind.DAMAGE, "process " + proc.pid(), files.withTrueName(String.valueOf(failure.getMessage())));
    }
}
