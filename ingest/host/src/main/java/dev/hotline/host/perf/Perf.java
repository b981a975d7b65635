package dev.hotline.host.perf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.host.linux.Proc;
import dev.hotline.host.linux.Programs;
import dev.hotline.model.HostClock;
import dev.hotline.perf.records.PerfStream;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.track.Timeline;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A running {@code perf record}. */
public final class Perf implements Sampler {

    private static final Path PARANOID = Path.of("/proc/sys/kernel/perf_event_paranoid");
    private static final byte[] PING = "ping\n".getBytes(UTF_8);
    private static final int MAX_MESSAGE_BYTES = 8192;
    /**
     * perf refuses a set of flags before it writes anything. An older perf or kernel lacks the first two flags. For a
     * user who may not sample the kernel, perf leaves out its samples but still asks for its stacks, which a newer
     * kernel denies.
     */
    private static final List<List<String>> FLAGS_TO_TRY = List.of(
            List.of("--buildid-mmap", "--synth=no"),
            List.of("--buildid-mmap", "--synth=no", "--user-callchains"),
            List.of(),
            List.of("--user-callchains"));

    private final Target.OfPerf target;
    private final HostClock clock;
    private final Process process;
    private final PerfStream stream;
    private final CompletableFuture<String> messages;
    private final ForkGuards guards = new ForkGuards();

    private Perf(Target.OfPerf target, List<String> command, HostClock clock, OutputStream copy) throws IOException {
        this.target = target;
        this.clock = clock;
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("DEBUGINFOD_URLS", "");
        process = builder.start();
        stream = new PerfStream(process.getInputStream(), copy);
        messages = CompletableFuture.supplyAsync(
                this::readMessages,
                task -> Thread.ofPlatform().daemon().name("perf-messages").start(task));
    }

    /** Returns once it samples. {@code copy} gets the recording as a perf.data. */
    public static Perf start(
            Target.OfPerf target, int hertz, HostClock clock, PerfStream.Listener listener, OutputStream copy)
            throws IOException {
        checkInstalled();
        String message = "";
        for (List<String> flags : FLAGS_TO_TRY) {
            Perf perf = new Perf(target, command(target, hertz, flags), clock, copy);
            if (perf.ask(listener)) {
                if (target instanceof Target.Processes(List<Long> pids)) {
                    pids.forEach(pid -> perf.guards.guard(pid.intValue()));
                    pids.forEach(pid -> describe(pid, listener));
                }
                return perf;
            }
            perf.close();
            message = perf.messages();
        }
        throw new IOException(explain(message, target));
    }

    /** Samples a process of its own for a moment, and throws with the cure if that fails. */
    public static void check() throws IOException {
        Process idle = new ProcessBuilder("cat").start();
        try {
            start(
                            new Target.Processes(List.of(idle.pid())),
                            1,
                            HostClock.system(),
                            Timeline.withoutSamples(),
                            OutputStream.nullOutputStream())
                    .close();
        } finally {
            idle.destroy();
        }
    }

    /**
     * For a process that ran before perf did. It may fork and end before its records are read, and one that is never
     * sampled must still have its files looked after.
     */
    static void describe(long pid, PerfStream.Listener listener) {
        Proc process = Proc.of((int) pid);
        String command = process.read("comm").strip();
        List<ProcessChange> mappings = process.mappings();
        if (mappings.isEmpty()) return;
        listener.change(new ProcessChange.Rename(0, process.pid(), command));
        mappings.forEach(listener::change);
    }

    static void checkInstalled() throws IOException {
        if (Programs.find("perf", System.getenv()).isPresent()) return;
        throw new IOException(
                "Linux perf is not on the PATH. Install it: `apt install linux-perf` on Debian, `apt install linux-tools-$(uname -r)` on Ubuntu, or `dnf install perf` on Fedora.");
    }

    /** perf reads commands from its input, and answers between its records. Its own session keeps Ctrl-C from it. */
    private static List<String> command(Target.OfPerf target, int hertz, List<String> flags) {
        List<String> command = new ArrayList<>(List.of(
                "setsid",
                "perf",
                "record",
                "-o",
                "-",
                "--control",
                "fd:0,1",
                "-k",
                "mono",
                "-g",
                "--no-bpf-event",
                "-F",
                Integer.toString(hertz)));
        command.addAll(flags);
        command.addAll(
                switch (target) {
                    case Target.Processes(List<Long> pids) ->
                        List.of(
                                "-e",
                                "cpu-clock",
                                "-p",
                                pids.stream().map(Object::toString).collect(Collectors.joining(",")));

                    case Target.Host() -> List.of("-e", "cpu-clock", "-a");
                });
        return command;
    }

    private static String explain(String message, Target.OfPerf target) throws IOException {
        if (message.contains("not found for kernel"))
            return "this perf is only a wrapper. Install the real one: `apt install linux-tools-$(uname -r)`.";
        if (!Pattern.compile("(?i)paranoid|permission|not permitted|No such file or directory\\) for event")
                .matcher(message)
                .find()) {
            return "perf could not start, and needs to be 5.12 or later. It says: " + firstLineOf(message);
        }
        String level = Files.exists(PARANOID) ? Files.readString(PARANOID).strip() : "missing";
        int needed = target instanceof Target.Processes ? 2 : 0;
        return "perf is not permitted to sample, and kernel.perf_event_paranoid is " + level + ". "
                + (level.matches("\\d+") && Integer.parseInt(level) > needed
                        ? "Run `sudo sysctl kernel.perf_event_paranoid=" + Math.min(needed, 1) + "`, or run as root."
                        : "Run as root, or give perf the right: `sudo setcap cap_perfmon+ep $(command -v perf)`.")
                + " In a container, add `--cap-add PERFMON`, or `--security-opt seccomp=unconfined`.";
    }

    private static String firstLineOf(String message) {
        return message.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.equals("Error:"))
                .findFirst()
                .orElse("nothing");
    }

    @Override
    public long drain(PerfStream.Listener listener) throws IOException {
        long nowNanos = clock.nowNanos();
        // The host's events are each processor's, and no process inherits them.
        PerfStream.Listener noticing = target instanceof Target.Processes ? guards.noticingForks(listener) : listener;
        // perf answers first and empties its buffers next, so only a second answer shows that it has.
        for (int round = 0; round < 2; round++) {
            if (!ask(noticing)) return ENDED;
        }
        guards.guardParents();
        return stream.settle(nowNanos, listener);
    }

    /** As {@link #drain}, but nothing is held back for a later call. */
    void drainLast(PerfStream.Listener listener) throws IOException {
        drain(listener);
        stream.finish(listener);
    }

    private boolean ask(PerfStream.Listener listener) throws IOException {
        try {
            process.getOutputStream().write(PING);
            process.getOutputStream().flush();
        } catch (IOException _) {
            // It has ended, and its last records are still to be read.
        }
        return stream.readToAnswer(listener);
    }

    @Override
    public void stop() {
        process.toHandle().destroy();
    }

    @Override
    public @Nullable String failure() {
        if (target instanceof Target.Processes(List<Long> pids)
                && pids.stream().allMatch(pid -> Proc.of(pid.intValue()).isGone())) return null;
        return "perf ended with status " + process.onExit().join().exitValue() + ". It says: "
                + firstLineOf(messages());
    }

    private String messages() {
        return messages.join();
    }

    private String readMessages() {
        try (InputStream in = process.getErrorStream()) {
            String first = new String(in.readNBytes(MAX_MESSAGE_BYTES), UTF_8);
            in.transferTo(OutputStream.nullOutputStream());
            return first;
        } catch (IOException closed) {
            return "";
        }
    }

    @Override
    public void close() {
        guards.close();
        process.toHandle().destroyForcibly();
        process.onExit().join();
        messages.join();
        // This closes its pipes.
        process.destroy();
    }
}
