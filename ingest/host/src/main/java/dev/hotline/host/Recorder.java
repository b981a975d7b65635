package dev.hotline.host;

import dev.hotline.binaries.kernel.ThisBoot;
import dev.hotline.host.follow.Attachments;
import dev.hotline.host.follow.Destination;
import dev.hotline.host.follow.LiveRun;
import dev.hotline.host.follow.Recording;
import dev.hotline.host.jvm.CaptureFeed;
import dev.hotline.host.jvm.OutlivingJvms;
import dev.hotline.host.jvm.Sampling;
import dev.hotline.host.linux.Libc;
import dev.hotline.host.linux.Proc;
import dev.hotline.host.linux.Signals;
import dev.hotline.host.perf.Sampler;
import dev.hotline.host.perf.Target;
import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.runtimes.names.JitRuntime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a command under perf events, or with async-profiler in its JVMs, and leaves a capture.
 *
 * @param nodePreload the script that turns on V8's log
 * @param destination where the samples also go while it runs
 */
public record Recorder(
        Sampling sampling,
        Path nodePreload,
        @Nullable Destination destination,
        HostClock clock,
        Consumer<Warning> warnings) {
    private static final long STEP_MILLIS = 100;
    /** Once this file has gone, the preload knows that its process has outlived the recording. */
    private static final String RUNNING = "running";

    /** Returns the command's exit status, or 128 plus the signal that ended it. */
    public int record(List<String> command, Map<String, String> environment, Path capture)
            throws IOException, InterruptedException {
        // The events must be open before the command's first instruction, so a shell stops itself until they are.
        String script = (sampling.usesPerf() ? "kill -STOP $$; " : "") + "exec -- \"$@\"";
        RuntimeFlags flags = new RuntimeFlags(nodePreload, command, environment);
        List<String> started = sampling.usesPerf() ? flags.startedCommand() : command;
        ProcessBuilder builder =
                new ProcessBuilder(Stream.concat(Stream.of("bash", "-c", script, "hotline"), started.stream())
                        .toList());
        // A variable that is left alone keeps its bytes, even if they are not UTF-8.
        Map<String, String> wanted = variablesOf(flags, capture);
        builder.environment().keySet().retainAll(wanted.keySet());
        wanted.forEach((name, value) -> {
            if (!value.equals(builder.environment().get(name)))
                builder.environment().put(name, value);
        });
        Path running = Files.createFile(capture.resolve(RUNNING));
        Process child = builder.inheritIO().start();
        try (CaptureFeed _ =
                destination == null ? null : new CaptureFeed(capture, destination, command, environment, warnings)) {
            int status = sampling.usesPerf() ? follow(child, capture, flags) : await(child);
            OutlivingJvms.stopProfilers(capture, warnings);
            return status;
        } finally {
            child.destroyForcibly();
            Files.deleteIfExists(running);
        }
    }

    private static int await(Process child) throws InterruptedException {
        try (Signals _ = new Signals(child)) {
            return child.waitFor();
        }
    }

    private int follow(Process child, Path capture, RuntimeFlags flags) throws IOException, InterruptedException {
        CollectedFiles files = new CollectedFiles(capture, flags);
        while (child.isAlive() && !Proc.of((int) child.pid()).status("State").contains("T")) Thread.sleep(1);
        try (Recording recording = new Recording(
                name -> CollectedFiles.createPrivate(capture.resolve(name)), ThisBoot.hostName(), clock)) {
            follow(
                    child,
                    files,
                    new LiveRun(destination, recording, files, Attachments.NONE, clock, warnings, () -> {}),
                    flags);
        }
        return child.exitValue();
    }

    private void follow(Process child, CollectedFiles files, LiveRun run, RuntimeFlags flags)
            throws IOException, InterruptedException {
        Sampler sampler = run.startSampling(new Target.Command(child.pid()), sampling.perfEvents());
        try (Signals _ = new Signals(child)) {
            try (sampler) {
                Libc.kill(child.pid(), Libc.SIGCONT);
                while (run.step(sampler)) {
                    files.takeMarked();
                    if (child.waitFor(STEP_MILLIS, TimeUnit.MILLISECONDS)) sampler.stop();
                }
                if (!child.waitFor(1, TimeUnit.SECONDS))
                    warnings.accept(
                            Warning.of(
                                    Warning.Kind.SETUP,
                                    "the command runs on unprofiled, since the kernel stops sampling a program that gains rights, as sudo does. Run Hotline itself under sudo."));
                Warning missed = sampler.account().warning();
                if (missed != null) warnings.accept(missed);
            } finally {
                // Whatever has failed here, the command runs to its end.

                child.waitFor();
                run.finish();
                // The recording has its own warning, but none for what was only lost on the way to Kafka.
                if (destination != null) run.reportLoss();
            }
        }
        if (run.hasSeen(JitRuntime.NODE) && !flags.reachNode()) {
            warnings.accept(Warning.of(
                    Warning.Kind.SETUP,
                    "JavaScript has no names, since Node.js tells of its code only through files in the working folder, and this one cannot be written to. Record `node` itself, or start it through "
                            + flags.privateFiles() + "."));
        }
    }

    /** Runtimes get their flags through variables, which also reach those that a script or a tool starts. */
    private Map<String, String> variablesOf(RuntimeFlags flags, Path capture) throws IOException {
        Map<String, String> variables = new HashMap<>(flags.callersEnvironment());
        String javaOptions = sampling.javaOptions(capture);
        if (!javaOptions.isEmpty()) variables.merge("JAVA_TOOL_OPTIONS", javaOptions, (own, ours) -> ours + " " + own);
        if (sampling.usesPerf()) flags.addTo(variables, capture);
        return variables;
    }
}
