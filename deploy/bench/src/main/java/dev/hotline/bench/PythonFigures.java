package dev.hotline.bench;

import dev.hotline.app.cli.ScratchFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** What one more sample of Python costs the program and its profiler together. Two rates take the cost of starting out. */
final class PythonFigures {
    private static final int ROUNDS = 5;
    private static final int LOW_HERTZ = 50;
    private static final int HIGH_HERTZ = 5000;

    /** Its command writes the file {@code out}, and {@code count} prints the number of samples in that. */
    private record Profiler(IntFunction<String> commandAtHertz, String count) {}

    private record Cost(double cpuSeconds, double samples) {}

    private PythonFigures() {}

    static void print() throws IOException, InterruptedException {
        Path tools = Machine.WORKLOADS.toAbsolutePath();
        String program = tools.resolve("python/bin/python3") + " "
                + Machine.HOME.toAbsolutePath().resolve("deploy/bench/workloads/calls.py");
        IntFunction<String> record = hertz -> Machine.HOME.toAbsolutePath().resolve("hotline")
                + " record --no-symbols --by function --format tsv --frequency " + hertz + " " + program + " > out";
        String selfColumn =
                "awk -F'\\t' 'NR == 1 { at = 1; while ($at != \"self\") at++ } { sum += $at } END { print sum }' out";
        double ours = microsPerSample("Hotline, with its analysis", new Profiler(record, selfColumn));
        microsPerSample(
                "Hotline, polling",
                new Profiler(
                        hertz -> "setpriv --bounding-set -perfmon,-sys_admin,-bpf " + record.apply(hertz), selfColumn));
        double pySpy = microsPerSample(
                "py-spy --native",
                new Profiler(
                        hertz -> tools.resolve("python/bin/py-spy") + " record --native -f raw -o out -r " + hertz
                                + " -- " + program + " > /dev/null",
                        "awk '{ sum += $NF } END { print sum }' out"));
        double austin = microsPerSample(
                "austin",
                new Profiler(
                        hertz -> tools.resolve("austin/bin/austin") + " -o out -i " + 1_000_000 / hertz + " " + program,
                        "grep -c ^P out"));
        Benchmarks.print(
                "Hotline's cost is %.2f of py-spy's (target 0.2), and %.2f of austin's (target under 1)",
                ours / pySpy, ours / austin);
    }

    private static double microsPerSample(String name, Profiler profiler) throws IOException, InterruptedException {
        DescriptiveStatistics micros = new DescriptiveStatistics();
        for (int round = 0; round < ROUNDS; round++) {
            Cost low = run(profiler, LOW_HERTZ);
            Cost high = run(profiler, HIGH_HERTZ);
            micros.addValue(1e6 * (high.cpuSeconds - low.cpuSeconds) / (high.samples - low.samples));
        }
        Benchmarks.print(
                "%s: a sample costs %.0f µs (%.0f to %.0f)",
                name, micros.getPercentile(50), micros.getMin(), micros.getMax());
        return micros.getPercentile(50);
    }

    /** The program's time is counted only once it has been waited for, which py-spy may leave undone. So a cgroup counts. */
    private static Cost run(Profiler profiler, int hertz) throws IOException, InterruptedException {
        try (ScratchFolder scratch = ScratchFolder.in(Machine.WORKLOADS)) {
            Machine.run(
                    "bash", "-ec", """
                    cd %s
                    group=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)/hotline-bench-$$
                    mkdir "$group"
                    trap 'rmdir "$group"' EXIT
                    (echo $BASHPID > "$group/cgroup.procs"; exec %s 2> errors) || [[ -s out ]]
                    awk '/^usage_usec/ { print $2 }' "$group/cpu.stat" > figures
                    %s >> figures
                    """.formatted(scratch.path(), profiler.commandAtHertz.apply(hertz), profiler.count));
            List<String> figures = Files.readAllLines(scratch.path().resolve("figures"));
            return new Cost(Double.parseDouble(figures.get(0)) / 1e6, Double.parseDouble(figures.get(1)));
        }
    }
}
