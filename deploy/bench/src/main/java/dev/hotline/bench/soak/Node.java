package dev.hotline.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A JVM that the harness has started. It reads orders from its input, and ends when that does. */
final class Node {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Process process;
    private final Path log;
    private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();

    Node(Path log, List<String> flags, Class<?> main, List<String> arguments) throws IOException {
        this.log = log;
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
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.environment().keySet().removeIf(name -> name.startsWith("HOTLINE_"));
        process = builder.start();
        Thread.ofPlatform().daemon().start(() -> process.inputReader().lines().forEach(answers::add));
    }

    /** In the node itself: takes orders until the harness is gone. */
    static void obey(Consumer<String> orders) {
        Thread.ofPlatform().daemon().start(() -> {
            new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(orders);
            Runtime.getRuntime().halt(1);
        });
    }

    String ask(ResolverNode.Order order) throws IOException, InterruptedException {
        process.outputWriter().append(order.name()).append('\n').flush();
        return awaitAnswer();
    }

    String awaitAnswer() throws IOException, InterruptedException {
        String answer = answers.poll(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        if (answer == null) throw new IOException("a process does not answer; see " + log);
        return answer;
    }

    void checkAlive() throws IOException {
        if (!process.isAlive())
            throw new IOException("a process ended by itself, with status " + process.exitValue() + "; see " + log);
    }

    void freezeFor(Duration time) throws IOException, InterruptedException {
        signal("STOP");
        try {
            Thread.sleep(time);
        } finally {
            signal("CONT");
        }
    }

    private void signal(String name) throws IOException, InterruptedException {
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                .start()
                .waitFor();
    }

    /** With SIGTERM. Through the handle, which leaves its input open. */
    void stop() throws IOException, InterruptedException {
        process.toHandle().destroy();
        if (!process.waitFor(PATIENCE)) throw new IOException("a process does not stop; see " + log);
    }

    /** With SIGKILL. */
    void kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }
}
