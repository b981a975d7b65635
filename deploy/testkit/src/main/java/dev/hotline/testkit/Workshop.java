package dev.hotline.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A folder in which real compilers build the programs under {@code src/programs}. */
public record Workshop(Path folder) {
    public static final Path SOURCES = Checkout.HOME.resolve("deploy/testkit/src/programs");
    public static final String PERF = "perf record -o perf.data -e cpu-clock -F 999 -k mono -g ";

    public static Workshop in(Path folder) throws IOException {
        Files.createDirectories(folder);
        try (Stream<Path> files = Files.walk(SOURCES)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Files.copy(file, folder.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
            }
        }
        return new Workshop(folder.toRealPath());
    }

    /** Runs a shell's command line, and returns what it printed. The test is skipped if a program is missing. */
    public String run(String script) throws IOException, InterruptedException {
        Path out = Files.createTempFile(folder, "out", "");
        Path err = Files.createTempFile(folder, "err", "");
        Process shell = Processes.start(folder, List.of("bash", "-euo", "pipefail", "-c", script), out, err);
        try {
            int status = shell.waitFor();
            assumeTrue(status != 127, Files.readString(err).strip());
            assertThat(status).as(Files.readString(err)).isZero();
            return Files.readString(out);
        } finally {
            shell.destroyForcibly();
        }
    }

    public Path file(String name) {
        return folder.resolve(name);
    }

    public long addressOf(String symbol, String binary) throws IOException, InterruptedException {
        return Long.parseUnsignedLong(
                run("nm " + binary + " | awk '$3 == \"" + symbol + "\" { print $1 }'")
                        .strip(),
                16);
    }

    /** The bytes of its code sections, as readelf lists them: all of them, or that many at random. */
    public List<Long> codeAddresses(Object binary, int count) throws IOException, InterruptedException {
        long[] all = Pattern.compile("(?m)(?:PROGBITS|NOBITS) +(\\w{16}) \\w+ (\\w+) \\w+ +W?AX")
                .matcher(run("readelf -SW " + binary))
                .results()
                .flatMapToLong(section -> LongStream.range(0, Long.parseLong(section.group(2), 16))
                        .map(offset -> offset + Long.parseLong(section.group(1), 16)))
                .toArray();
        assertThat(all).isNotEmpty();
        return all.length <= count && count < 100_000
                ? LongStream.of(all).boxed().toList()
                : new Random(3)
                        .ints(count, 0, all.length)
                        .mapToObj(index -> all[index])
                        .toList();
    }
}
