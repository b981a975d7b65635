package dev.hotline.binaries.demangle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Runs the installed compilers and binary tools. A test that needs a missing one is skipped. */
record Toolchain(Path directory) {
    static Path find(String tool) {
        Optional<Path> found = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv().getOrDefault("PATH", ""))
                .map(entry -> Path.of(entry, tool))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(found.isPresent(), tool + " is not on the PATH");
        return found.orElseThrow();
    }

    List<String> run(String tool, String... arguments) throws IOException, InterruptedException {
        return filter(List.of(), tool, arguments);
    }

    List<String> filter(List<String> lines, String tool, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(find(tool).toString()));
        command.addAll(List.of(arguments));
        Path output = directory.resolve("output");
        Path errors = directory.resolve("errors");
        int status = new ProcessBuilder(command)
                .redirectInput(Files.write(directory.resolve("input"), lines).toFile())
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile())
                .start()
                .waitFor();
        assertThat(status).as("%s: %s", command, Files.readString(errors)).isZero();
        return Files.readAllLines(output);
    }

    /** Each once, and without its version. */
    List<String> symbols(String prefix, String... nmArguments) throws IOException, InterruptedException {
        return run("nm", nmArguments).stream()
                .map(line -> line.substring(line.lastIndexOf(' ') + 1))
                .filter(symbol -> symbol.startsWith(prefix))
                .map(symbol -> symbol.contains("@") ? symbol.substring(0, symbol.indexOf('@')) : symbol)
                .distinct()
                .toList();
    }
}
