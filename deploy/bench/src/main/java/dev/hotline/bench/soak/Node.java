package dev.hotline.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A process that the harness has started. It reads orders from its input, and ends when that does. */
final class Node {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Process process;
    private final Path log;
    private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();

    Node(Path log, List<String> flags, Class<?> main, List<String> arguments) throws IOException {
        this(log, jvm(flags, main, arguments));
    }

    Node(Path log, ProcessBuilder command) throws IOException {
        this.log = log;
        command.environment().keySet().removeIf(name -> name.startsWith("HOTLINE_"));
        command.environment().put("DEBUGINFOD_URLS", "");
        process = command.redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
        Thread.ofPlatform().daemon().start(() -> process.inputReader().lines().forEach(answers::add));
    }

    private static ProcessBuilder jvm(List<String> flags, Class<?> main, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + Soak.HOME.resolve("deploy/jvm.options"),
                // Most live for seconds, and many share a few cores.
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xmx512m",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(flags);
        command.add(main.getName());
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    /** In the node itself: takes orders until the harness is gone. */
    static void obey(Consumer<String> orders) {
        Thread.ofPlatform().daemon().start(() -> {
            new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(orders);
            Runtime.getRuntime().halt(1);
        });
    }

    void tell(String order) throws IOException {
        process.outputWriter().append(order).append('\n').flush();
    }

    String ask(ResolverNode.Order order) throws IOException, InterruptedException {
        tell(order.name());
        return awaitAnswer();
    }

    String awaitAnswer() throws IOException, InterruptedException {
        String answer = answers.poll(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        if (answer == null) throw new IOException("a process does not answer; see " + log);
        return answer;
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    boolean hasEnded() {
        return !process.isAlive();
    }

    boolean isFrozen() throws IOException {
        return Files.readString(Path.of("/proc/" + process.pid() + "/status")).contains("\nState:\tT");
    }

    void checkAlive() throws IOException {
        if (!process.isAlive())
            throw new IOException("a process ended by itself, with status " + process.exitValue() + "; see " + log);
    }

    void freezeFor(Duration time) throws IOException, InterruptedException {
        signal(handle(), "STOP");
        try {
            Thread.sleep(time);
        } finally {
            signal(handle(), "CONT");
        }
    }

    static void signal(ProcessHandle process, String name) throws IOException, InterruptedException {
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                .start()
                .waitFor();
    }

    /** With SIGTERM. Through the handle, which leaves its input open. */
    void stop() throws IOException, InterruptedException {
        process.toHandle().destroy();
        if (!process.waitFor(PATIENCE)) throw new IOException("a process does not stop; see " + log);
    }

    /** By the end of its input. */
    void dismiss() throws IOException {
        process.getOutputStream().close();
        process.onExit().join();
    }

    /** With SIGKILL. */
    void kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }
}
