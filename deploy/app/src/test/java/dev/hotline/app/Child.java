package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hotline.testkit.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A command in a process of its own. */
final class Child implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Process process;
    private final Path out;
    private final Path err;

    Child(Path folder, List<?> command) throws IOException {
        out = Files.createTempFile(folder, "out", "");
        err = Files.createTempFile(folder, "err", "");
        process = Processes.start(folder, command, out, err);
    }

    static Child hotline(Path folder, Object... arguments) throws IOException {
        return hotlineWithHeap("512m", folder, arguments);
    }

    /** On free ports, small and quick to flush. */
    static Child up(Path folder, Object... flags) throws IOException {
        String usual = "up --port 0 --http 0 --store store --store-size 64M --flush 100ms --history-memory 256M";
        return hotline(
                folder,
                Stream.concat(Stream.of(usual.split(" ")), Stream.of(flags)).toArray());
    }

    static Child hotlineWithHeap(String heap, Path folder, Object... arguments) throws IOException {
        return new Child(
                folder,
                Stream.concat(hotlineCommand(heap).stream(), Stream.of(arguments))
                        .toList());
    }

    /** Quoted for a shell. */
    static String hotlineInShell(String heap) {
        return hotlineCommand(heap).stream().map(word -> "'" + word + "'").collect(Collectors.joining(" "));
    }

    static List<Object> hotlineCommand(String heap) {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "@" + Run.HOME.resolve("deploy/jvm.options"),
                "@" + Run.HOME.resolve("deploy/testkit/jvm.options"),
                "-Xmx" + heap,
                // As the launcher runs a short command.
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dhotline.home=" + Run.HOME,
                "-cp",
                System.getProperty("java.class.path"),
                Hotline.class.getName());
    }

    /** Waits until standard error has a match, and returns it. */
    String awaitMessage(String regex) throws IOException {
        Pattern pattern = Pattern.compile(regex);
        await().atMost(PATIENCE)
                .until(() -> !process.isAlive()
                        || pattern.matcher(Files.readString(err)).find());
        Matcher message = pattern.matcher(Files.readString(err));
        assertThat(message.find()).as(Files.readString(err)).isTrue();
        return message.group();
    }

    String outSoFar() throws IOException {
        return Files.readString(out);
    }

    /** For the message of a failure. A JVM that crashes says so on standard output. */
    String report() throws IOException {
        return process + " printed: " + Files.readString(err) + outSoFar();
    }

    boolean isAlive() {
        return process.isAlive();
    }

    Run finish() throws IOException, InterruptedException {
        try {
            return new Run(process.waitFor(), Files.readString(out), Files.readString(err));
        } finally {
            close();
        }
    }

    /** With SIGTERM. */
    Run stop() throws IOException, InterruptedException {
        process.destroy();
        return finish();
    }

    @Override
    public void close() {
        kill();
    }

    /** With SIGKILL. */
    void kill() {
        process.destroyForcibly().onExit().join();
    }

    long pid() {
        return process.pid();
    }

    Duration cpuTime() {
        return process.info().totalCpuDuration().orElseThrow();
    }
}
