package dev.hotline.bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A command that runs until it is closed, and names its address in its first line. */
final class Server implements AutoCloseable {
    private final Process process;
    private final String address;

    Server(String heap, String addressRegex, String... arguments) throws IOException {
        this(
                heap,
                addressRegex,
                Stream.concat(Stream.of(Machine.launcher()), Stream.of(arguments))
                        .toList());
    }

    Server(String heap, String addressRegex, List<String> launcherAndArguments) throws IOException {
        ProcessBuilder command = new ProcessBuilder(launcherAndArguments);
        command.environment().merge("HOTLINE_JAVA_OPTS", heap, (users, own) -> own + " " + users);
        process = command.start();
        BufferedReader errors = process.errorReader();
        String greeting = String.valueOf(errors.readLine());
        Thread.ofVirtual().start(() -> errors.lines().forEach(System.err::println));
        Matcher found = Pattern.compile(addressRegex).matcher(greeting);
        if (!found.find()) {
            process.destroy();
            throw new IOException("`" + launcherAndArguments.get(1) + "` did not start: " + greeting);
        }
        address = found.group();
    }

    static Server broker(Path folder) throws IOException {
        return new Server("-Xmx1g", "127[\\d.]+:\\d+", "broker", "--port", "0", "--data", folder.toString());
    }

    String address() {
        return address;
    }

    ProcessHandle process() {
        return process.toHandle();
    }

    String peakMemory() throws IOException {
        return peakMemoryOf(process());
    }

    static String peakMemoryOf(ProcessHandle process) throws IOException {
        return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                .filter(line -> line.startsWith("VmHWM"))
                .map(line -> (Long.parseLong(line.replaceAll("\\D", "")) >> 10) + " MiB at its peak")
                .collect(Collectors.joining());
    }

    @Override
    public void close() {
        process.toHandle().destroy();
        process.onExit().join();
    }
}
