package dev.hotline.bench.soak;

import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.bench.soak.CommandNode.Moment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A command that is started again once it has ended, as by a supervisor. For one thread at a time. */
final class Supervised implements AutoCloseable {
    static final int SIGKILL = 9;
    static final int SIGTERM = 15;

    private static final int SIGSTOP = 19;

    private final String name;
    private final Path folder;
    private final boolean cachesClasses;
    private final IntFunction<List<String>> argumentsOfRun;
    private final List<ProcessHandle> children = new ArrayList<>();
    private @Nullable ScratchFolder temporary;
    private @Nullable Node node;
    private int runCount;

    /** With {@code cachesClasses}, the first orderly end takes some seconds more, and later starts half as long. */
    Supervised(String name, Path folder, boolean cachesClasses, IntFunction<List<String>> argumentsOfRun) {
        this.name = name;
        this.folder = folder;
        this.cachesClasses = cachesClasses;
        this.argumentsOfRun = argumentsOfRun;
    }

    void start() throws IOException {
        // A JVM that is killed as it starts may leave a native library that it has unpacked.
        if (temporary != null) temporary.close();
        temporary = ScratchFolder.in(folder);
        runCount++;
        note("run " + runCount);
        List<String> flags =
                new ArrayList<>(List.of("-Djava.io.tmpdir=" + temporary.path(), "-Dhotline.home=" + Soak.HOME));
        if (cachesClasses)
            flags.addAll(
                    List.of("-XX:+AutoCreateSharedArchive", "-XX:SharedArchiveFile=" + folder.resolve(name + ".jsa")));
        node = new Node(log(), flags, CommandNode.class, argumentsOfRun.apply(runCount));
    }

    String name() {
        return name;
    }

    int runCount() {
        return runCount;
    }

    Path log() {
        return folder.resolve(name + ".log");
    }

    /** Among the command's own words. */
    void note(String text) throws IOException {
        Files.writeString(
                log(),
                "harness: " + Soak.seconds() + " s: " + text + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    Node node() {
        if (node == null) throw new IllegalStateException(name + " is not started");
        return node;
    }

    void checkAlive() throws IOException {
        node().checkAlive();
    }

    /** Returns once it has ended. */
    void end(int signal, Moment moment) throws IOException, InterruptedException {
        node().handle().descendants().forEach(children::add);
        node().tell(moment + " " + signal);
        Patience.await(() -> {}, name + " to end at the moment " + moment, node()::hasEnded);
    }

    void awaitFrozen(Moment moment) throws IOException, InterruptedException {
        node().tell(moment + " " + SIGSTOP);
        Patience.await(this::checkAlive, name + " to freeze at the moment " + moment, node()::isFrozen);
    }

    void freeze(Moment moment, Duration time) throws IOException, InterruptedException {
        awaitFrozen(moment);
        node().freezeFor(time);
    }

    /** Of the runs that have ended, as an agent's perf. */
    boolean hasLeftChildren() {
        // An orphan that has ended has no command, though nothing may have reaped it.
        return children.stream()
                .anyMatch(child -> child.isAlive() && child.info().command().isPresent());
    }

    @Override
    public void close() throws IOException {
        if (node != null) {
            node.handle().descendants().forEach(children::add);
            node.kill();
        }
        children.forEach(ProcessHandle::destroyForcibly);
        if (temporary != null) temporary.close();
    }
}
