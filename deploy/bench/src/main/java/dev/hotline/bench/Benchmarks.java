package dev.hotline.bench;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Warning;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.store.symbols.AddressLookup;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** Runs the benchmarks that the arguments name, or all, and prints each figure beside its baseline's. */
public final class Benchmarks {
    private static final Map<String, Class<?>> UNDER_JMH =
            Map.of("lookup", LookupBenchmark.class, "native", NativeBenchmark.class);
    private static final List<String> OF_THE_FLEET = List.of("core", "threads", "plain", "scale", "broker");
    private static final List<String> GROUPS = Stream.concat(
                    OF_THE_FLEET.stream(),
                    Stream.of(
                            "lookup",
                            "store",
                            "analyze",
                            "native",
                            "live",
                            "python",
                            "jvm",
                            "jfr",
                            "history",
                            "replay",
                            "memory",
                            "publish",
                            "gateway",
                            "gateway-javac",
                            "before",
                            "uniform",
                            "everyday"))
            .toList();

    private final Collection<RunResult> results;

    private Benchmarks(Collection<RunResult> results) {
        this.results = results;
    }

    public static void main(String[] arguments)
            throws IOException, InterruptedException, RunnerException, BadRecordException {
        Set<String> groups = Set.copyOf(arguments.length == 0 ? GROUPS : List.of(arguments));
        if (!GROUPS.containsAll(groups)) {
            boolean asked = groups.contains("--help") || groups.contains("-h");
            (asked ? System.out : System.err).println("Usage: hotline bench [" + String.join("] [", GROUPS) + "]");
            System.exit(asked ? 0 : 2);
        }
        if (groups.contains("live")) prepare("live.sh", "perf, Node.js and npm");
        if (!Set.of("store", "native", "live", "python", "jvm", "jfr", "analyze", "gateway")
                .containsAll(groups)) {
            prepare("record.sh", "perf, Node.js, npm, micromamba and a C compiler");
        } else if (groups.contains("analyze")) {
            prepare("record.sh", "perf, Node.js, npm and micromamba", "typescript", "cpython", "stack-copies");
        }
        if (groups.contains("plain")) prepare("pprof.sh", "Go or micromamba");
        if (!Collections.disjoint(groups, Set.of("publish", "gateway", "gateway-javac"))) prepare("before.sh", "git");
        if (groups.contains("before")) prepare("before.sh", "git", "fleet");
        if (groups.contains("python")) prepare("python.sh", "micromamba");
        if (groups.contains("jvm")) prepare("jvm.sh", "perf and a C compiler");
        if (groups.contains("native")) prepare("native.sh", "Debian's g++, llvm-dev, libc6-dbg and python3.11-dbg");
        ChainedOptionsBuilder options =
                new OptionsBuilder().addProfiler(GCProfiler.class).shouldFailOnError(true);
        UNDER_JMH.forEach((group, benchmark) -> {
            if (groups.contains(group)) options.include(benchmark.getName());
        });
        Benchmarks run = new Benchmarks(
                Collections.disjoint(groups, UNDER_JMH.keySet()) ? List.of() : new Runner(options.build()).run());

        System.out.println();
        if (groups.contains("lookup")) run.printLookup();

        if (groups.contains("store")) StoreFigures.print();
        if (groups.contains("analyze")) AnalyzeFigures.print();
        if (groups.contains("native")) run.printNative();
        if (!Collections.disjoint(groups, OF_THE_FLEET)) FleetFigures.print(groups);
        if (groups.contains("before"))
            System.out.print("The last release, by its own benchmark:\n"
                    + Files.readString(Machine.WORKLOADS.resolve("before/figures")));
        if (groups.contains("live")) LiveFigures.print();
        if (groups.contains("python")) PythonFigures.print();
        if (groups.contains("jvm")) JvmFigures.print();
        if (groups.contains("jfr")) JfrFigures.print();
        if (groups.contains("history")) HistoryFigures.print();
        if (groups.contains("history") || groups.contains("replay")) ReplayFigures.print();
        if (groups.contains("memory")) MemoryFigures.print();
        if (groups.contains("publish")) PublishFigures.print();
        if (groups.contains("gateway")) GatewayFigures.print();
        if (groups.contains("gateway-javac")) GatewayFigures.printRecorded();
    }

    private static void prepare(String script, String needs, String... moreArguments) throws InterruptedException {
        String path = Machine.HOME.resolve("deploy/bench/workloads", script).toString();
        try {
            Machine.run(Stream.concat(Stream.of(path, Machine.WORKLOADS.toString()), Stream.of(moreArguments))
                    .toArray(String[]::new));
        } catch (IOException e) {
            System.err.println("error: the workloads could not be made, which needs " + needs + ": " + e.getMessage());
            System.exit(1);
        }
    }

    private void printNative() throws IOException, InterruptedException, BadRecordException {
        for (String program : List.of("libc", "cpython")) {
            NativeCommands.Gsym gsym = NativeCommands.gsym(program);
            double chainNanos = score(result("chain", program));
            double withStringsNanos = score(result("chainWithStrings", program));
            double seconds = score(result("conversion", program));
            NativeTable table = NativeBenchmark.convert(program);
            long sizeBytes = NativeBenchmark.layOut(table).byteSize();
            AddressLookup lookup = new AddressLookup(table);
            long frameCount = LongStream.of(NativeBenchmark.addressesIn(program))
                    .map(address -> lookup.chainAt(address).size())
                    .sum();
            print(
                    "Native, %s: %.1f ns a chain, and %.1f with strings; %,d frames in all, and GSYM %,d",
                    program, chainNanos, withStringsNanos, frameCount, gsym.frameCount());
            compare("GSYM", "ns", gsym.chainNanos(), chainNanos, "target 50");
            compare("GSYM with strings", "ns", gsym.withStringsNanos(), withStringsNanos, "target 15");
            print(
                    "  conversion: %.2f s warm, and llvm-gsymutil %.2f s, so %.2f times as long (target 2 at most)",
                    seconds, gsym.conversionSeconds(), seconds / gsym.conversionSeconds());
            print(
                    "  table: %,d bytes (%,d on the wire), and GSYM %,d, so %.2f times as large (target 4 at most)",
                    sizeBytes, table.info().getSizeBytes(), gsym.sizeBytes(), (double) sizeBytes / gsym.sizeBytes());
        }
        for (String program : List.of("libc", "cpython", "hotspot")) {
            double dwarfMib = NativeCommands.dwarfMib(program);
            int heapMib = NativeCommands.smallestHeapMib(program);
            print(
                    "Cold conversion, %s: %.2f s; %.1f MiB of DWARF need a heap of %d MiB, or %.1f for each",
                    program, NativeCommands.coldSeconds(program), dwarfMib, heapMib, heapMib / dwarfMib);
        }
    }

    private void printLookup() {
        RunResult store = result("store", null);
        print("Lookup: %.1f ns, allocating %.2f bytes", score(store), allocatedBytes(store));
        compare("binary search", "ns", score(result("binarySearch", null)), score(store), "target 4");
        compare("as a Chronicle Map value", "ns", score(result("chronicleMapValue", null)), score(store), "no target");
    }

    static void warn(Warning warning) {
        System.err.println("warning: " + warning);
    }

    static void compare(String baseline, String unit, double theirs, double ours, String target) {
        print("  %s: %,.1f %s, so %.2f times as fast (%s)", baseline, theirs, unit, theirs / ours, target);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    static void print(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }

    private RunResult result(String method, @Nullable String program) {
        return results.stream()
                .filter(result -> result.getParams().getBenchmark().endsWith("." + method))
                .filter(result -> Objects.equals(program, result.getParams().getParam("program")))
                .findFirst()
                .orElseThrow();
    }

    private static double score(RunResult result) {
        return result.getPrimaryResult().getScore();
    }

    private static double allocatedBytes(RunResult result) {
        return requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))
                .getScore();
    }
}
