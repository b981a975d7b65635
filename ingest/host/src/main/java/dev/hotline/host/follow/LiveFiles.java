package dev.hotline.host.follow;

import dev.hotline.host.linux.HeldFile;
import dev.hotline.host.linux.Proc;
import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.track.Program;
import dev.hotline.perf.track.RuntimeFiles;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.runtimes.classes.ClassFiles;
import dev.hotline.runtimes.names.JitRuntime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The files that a live program's runtime is writing, and what {@code /proc} tells of it. A file that cannot be read
 * gets a warning, and keeps no sample waiting.
 */
final class LiveFiles implements RuntimeFiles {
    /** A file's date comes from a coarse clock, and a process's start from a coarser one. */
    private static final Duration DATE_SLACK = Duration.ofSeconds(2);

    /** Finds the files of this host's processes. */
    static final class OnHost implements Finder {
        private final @Nullable JitOptions options;
        private final FilePolicy policy;
        private final Attachments attachments;
        private final FileHolders holders;
        private final HostClock clock;
        private final Consumer<Warning> warnings;
        private final Set<JitRuntime> seenRuntimes = EnumSet.noneOf(JitRuntime.class);

        /** With no options, files are held and handed to the policy, but not read. */
        OnHost(
                @Nullable JitOptions options,
                FilePolicy policy,
                Attachments attachments,
                HostClock clock,
                Consumer<Warning> warnings) {
            this.attachments = attachments;
            this.options = options;
            this.policy = policy;
            this.clock = clock;
            this.warnings = warnings;
            holders = new FileHolders(policy);
        }

        @Override
        public RuntimeFiles ofRunning(Program program) {
            Instant startedAt = Proc.of(program.pid()).startedAt().orElseGet(clock.wall()::instant);
            LiveFiles files = new LiveFiles(program, startedAt, this);
            files.lacksMappings = true;
            return files;
        }

        boolean hasSeen(JitRuntime runtime) {
            return seenRuntimes.contains(runtime);
        }
    }

    private interface Action {
        void run() throws IOException;
    }

    private final Program program;
    private final OnHost host;
    private final Proc proc;
    private final WrittenFiles written;

    /** Null if the files are not read. */
    private final @Nullable RuntimeFeed feed;

    /** Whether it ran before the profiling did, and its mappings are still to be read from {@code /proc}. */
    private boolean lacksMappings;

    private boolean generatesCode;
    private boolean hasFoundLastFiles;

    private LiveFiles(Program program, Instant startedAt, OnHost host) {
        this.program = program;
        this.host = host;
        proc = procOf(program);
        written = new WrittenFiles(proc, startedAt.minus(DATE_SLACK), host.policy, host.holders);
        JitOptions options = host.options;
        feed = options == null
                ? null
                : new RuntimeFeed(
                        written,
                        program,
                        LiveRun.sourceMapsOf(proc, options, host.clock, host.warnings),
                        new ClassFiles(proc::resolve),
                        options.infers(),
                        host.policy,
                        host.clock);
    }

    static Proc procOf(Program program) {
        return new Proc(program.pid(), program.ancestors());
    }

    private LiveFiles ofStarted(Program started) {
        return new LiveFiles(started, host.clock.dateOf(started.startNanos()), host);
    }

    @Override
    public void prepareForFork(long unsentNanos) {
        // The child may be gone before it is sampled, and then has only what is known of its parent.
        if (feed != null && lacksMappings && !proc.isGone()) attempt(this::readMappings);
        attempt(this::holdMap);
        if (feed == null) return;
        if (written.map != null) attempt(() -> feed.readMap(unsentNanos));
        if (passesOnFiles()) feed.followInherited();
    }

    /** Node.js and the JVM fork only to exec. A child that has to read its own mappings finds the files among those. */
    private boolean passesOnFiles() {
        JitRuntime runtime = program.runtime();
        return generatesCode && !lacksMappings && runtime != JitRuntime.NODE && runtime != JitRuntime.JVM;
    }

    @Override
    public void prepareForUnwinding() {
        if (lacksMappings) attempt(this::readMappings);
    }

    @Override
    public RuntimeFiles forkedAs(Program child) {
        if (feed != null) feed.copyThrough(child.startNanos(), child.code());
        LiveFiles files = ofStarted(child);
        files.lacksMappings = lacksMappings;
        files.generatesCode = generatesCode;
        if (passesOnFiles()) files.written.inheritFrom(written);
        return files;
    }

    @Override
    public RuntimeFiles execedAs(Program next) {
        LiveFiles files = ofStarted(next);
        // The map that this program holds may have been written after the exec, and may be deleted when this is closed.
        if (written.map != null) files.attempt(files.written::findMap);
        return files;
    }

    @Override
    public void notice(ProcessChange change) {
        if (change instanceof ProcessChange.Mapping mapping) noticeMapping(mapping);
        // A name at time 0 starts the description of a running process, and all its mappings follow.
        if (change instanceof ProcessChange.Rename && change.timeNanos() == 0) lacksMappings = false;
        if (change instanceof ProcessChange.JitDumpOpened opened) {
            attempt(() -> {
                if (!written.holdDump(opened))
                    throw new IOException(
                            opened.recordedPath() + " has gone, or is not its own, so its JIT code is unresolved.");
            });
        }
    }

    private void noticeMapping(ProcessChange.Mapping mapping) {
        generatesCode |= mapping.module().path() == null;
        JitRuntime runtime = program.runtime();
        if (runtime != null) host.seenRuntimes.add(runtime);
    }

    @Override
    public boolean areReadInFull() {
        return false;
    }

    @Override
    public void find(boolean samplesWait, long unsentNanos) {
        attempt(program.hasEnded() ? this::findLastFiles : this::holdMap);
        // After an exec, all that /proc shows is the next program's.
        if (feed == null || program.isReplaced()) return;
        // Only the mappings show which of a dump's code is shared with this process.
        if (lacksMappings && (samplesWait || !written.dumps.isEmpty())) attempt(this::readMappings);
        if (!samplesWait) return;
        feed.followInherited();
        attempt(() -> feed.readMap(unsentNanos));
    }

    /** No event tells of a perf map. Where samples are followed, each one prompts a look for it. */
    @Override
    public boolean expectsAnotherFile() {
        return feed == null && mayGetMap();
    }

    private boolean mayGetMap() {
        return generatesCode && written.map == null;
    }

    /** The map must be found while the process lives, since its pid and its root in a container go with it. */
    private void holdMap() throws IOException {
        if (mayGetMap()) written.findMap();
    }

    private void findLastFiles() throws IOException {
        hasFoundLastFiles = true;
        // After an exec, a perf map under this pid is the next program's.
        if (program.isReplaced()) written.findLogs();
        else written.findAll();
    }

    private void readMappings() throws IOException {
        lacksMappings = false;
        if (program.command().isEmpty()) program.rename(proc.read("comm").strip());
        for (ProcessChange change : proc.mappings()) {
            if (change instanceof ProcessChange.Mapping mapping) {
                program.notice(mapping);
                noticeMapping(mapping);
                program.code().map(mapping);
            } else if (change instanceof ProcessChange.JitDumpOpened opened) written.holdDump(opened);
        }
    }

    @Override
    public boolean readMore(boolean areFinal, long unsentNanos) {
        try {
            return feed != null && feed.readDumps(areFinal, unsentNanos);
        } catch (IOException | UncheckedIOException | InvalidPathException e) {
            warn(e);
            return false;
        }
    }

    @Override
    public void applyThrough(long timeNanos) {
        if (feed != null) feed.applyThrough(timeNanos);
    }

    @Override
    public long completeThroughNanos() {
        return feed == null
                ? Long.MAX_VALUE
                : Math.min(feed.completeThroughNanos(), host.attachments.completeThroughNanos(program.pid()));
    }

    @Override
    public long waitingBytes() {
        return feed == null ? 0 : feed.queuedBytes();
    }

    @Override
    public long goneSinceNanos() {
        // The clock is read second, since the process may be sampled until the moment at which it is found gone.
        return proc.isGone() ? host.clock.nowNanos() : NOT_GONE;
    }

    @Override
    public void tidy() {
        attempt(() -> {
            if (feed == null) written.findAll();
            for (HeldFile log : written.closedLogs()) {
                if (feed == null) written.finishLog(log, true);
                else feed.forgetIfMatched(log);
            }
        });
        if (feed != null) feed.warnings().forEach(host.warnings);
    }

    @Override
    public void close() {
        if (!hasFoundLastFiles) attempt(this::findLastFiles);
        if (feed != null) feed.warnings().forEach(host.warnings);
        attempt(() -> written.finish(program.hasEnded()));
    }

    private void attempt(Action action) {
        try {
            action.run();
        } catch (IOException | UncheckedIOException | InvalidPathException e) {
            warn(e);
        }
    }

    private void warn(Exception failure) {
        host.warnings.accept(Warning.about(
                Warning.Kind.DAMAGE,
                "process " + proc.pid(),
                written.withTrueName(String.valueOf(failure.getMessage()))));
    }
}
