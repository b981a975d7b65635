package dev.hotline.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.binaries.elf.ElfFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Scanner;
import java.util.stream.LongStream;

/** The native figures that take a process of their own: LLVM's, a cold start, and the smallest heap. */
final class NativeCommands {
    /** Each time is the best of several. */
    record Gsym(
            double conversionSeconds, long sizeBytes, double chainNanos, double withStringsNanos, long frameCount) {}

    private static final int RUNS = 5;
    private static final int MAX_HEAP_MIB = 8192;

    private NativeCommands() {}

    static Gsym gsym(String program) throws IOException, InterruptedException {
        Path file = Machine.WORKLOADS.resolve(program + ".gsym");
        double seconds = Double.MAX_VALUE;
        for (int run = 0; run < RUNS; run++) {
            long startNanos = System.nanoTime();
            Machine.run(
                    Machine.WORKLOADS.resolve("gsymutil").toString(),
                    "--quiet",
                    "--num-threads=1",
                    "--convert=" + NativeBenchmark.debugFile(program),
                    "--out-file=" + file);
            seconds = Math.min(seconds, (System.nanoTime() - startNanos) / 1e9);
        }
        Path addresses = Files.write(
                Machine.WORKLOADS.resolve("addresses"),
                LongStream.of(NativeBenchmark.addressesIn(program))
                        .mapToObj(Long::toString)
                        .toList());
        Process lookups = new ProcessBuilder(
                        Machine.WORKLOADS.resolve("gsym-lookup").toString(), file.toString(), addresses.toString())
                .start();
        try (Scanner figures = new Scanner(lookups.getInputStream(), UTF_8).useLocale(Locale.ROOT)) {
            return new Gsym(seconds, Files.size(file), figures.nextDouble(), figures.nextDouble(), figures.nextLong());
        }
    }

    /** Of the whole {@code lookup} command with an empty cache, or empty if that heap is too small. */
    static OptionalDouble coldSeconds(String program, int heapMib) throws IOException, InterruptedException {
        try (ScratchFolder cache = ScratchFolder.in(Machine.WORKLOADS)) {
            ProcessBuilder command = new ProcessBuilder(
                            Machine.launcher(),
                            "lookup",
                            NativeBenchmark.debugFile(program).toString(),
                            "0",
                            "--cache",
                            cache.path().toString())
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.DISCARD);
            command.environment().putAll(Map.of("HOTLINE_JAVA_OPTS", "-Xmx" + heapMib + "m", "DEBUGINFOD_URLS", ""));
            long startNanos = System.nanoTime();
            return command.start().waitFor() == 0
                    ? OptionalDouble.of((System.nanoTime() - startNanos) / 1e9)
                    : OptionalDouble.empty();
        }
    }

    static double coldSeconds(String program) throws IOException, InterruptedException {
        return coldSeconds(program, MAX_HEAP_MIB).orElseThrow();
    }

    /** To within a twentieth. */
    static int smallestHeapMib(String program) throws IOException, InterruptedException {
        int failing = 8;
        int working = MAX_HEAP_MIB;
        while (working - failing > Math.max(1, working / 20)) {
            int heapMib = (int) Math.round(Math.sqrt((double) failing * working));
            if (coldSeconds(program, heapMib).isPresent()) working = heapMib;
            else failing = heapMib;
        }
        return working;
    }

    /** All the debug sections, unpacked. */
    static double dwarfMib(String program) throws IOException {
        ElfFile file = ElfFile.open(NativeBenchmark.debugFile(program));
        return file.sections().stream()
                        .filter(section -> section.name().startsWith(".debug_"))
                        .mapToDouble(section -> file.read(section).length)
                        .sum()
                / (1 << 20);
    }
}
