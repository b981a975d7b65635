package dev.hotline.bench;

import dev.hotline.app.cli.ScratchFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** What one more sample of Python costs the program and its profiler together. Two rates take the cost of starting out. */
final class PythonFigures {
    private static final int ROUNDS = 3;
    private static final int LOW_HERTZ = 50;
    private static final int HIGH_HERTZ = 5000;

    /** It stops the program for each sample, which at a higher rate would hardly run. */
    private static final int PY_SPY_HERTZ = 500;

    private static final String KAFKA = " --bootstrap 127.0.0.1:19092";

    /** Its script samples {@code $program} at {@code $hertz}. Then {@code count} prints the number of samples. */
    private record Profiler(String name, int highHertz, String script, String count) {}

    private record Cost(double cpuSeconds, double samples) {}

    private PythonFigures() {}

    static void print() throws IOException, InterruptedException {
        String agent = """
                mkfifo go
                (read -r < go; exec $program) &
                %s $hotline agent --pid $! --frequency $hertz --service $service %s 2> log &
                until grep -qs Profiling log; do sleep 0.2; done
                echo > go
                wait""";
        String sent = "sleep 2; $hotline top --service $service --format json" + KAFKA + " | jq '.events[0].samples'";
        try (ScratchFolder scratch = ScratchFolder.in(Machine.WORKLOADS)) {
            Process server = new ProcessBuilder(
                            Machine.launcher(),
                            "up",
                            "--port",
                            "19092",
                            "--http",
                            "0",
                            "--flush",
                            "500ms",
                            "--store-size",
                            "128M",
                            "--store",
                            scratch.path().resolve("store").toString(),
                            "--data",
                            scratch.path().resolve("data").toString())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            try {
                compare(
                        new Profiler("The agent", HIGH_HERTZ, agent.formatted("", KAFKA), sent),
                        new Profiler(
                                "The agent, polling",
                                HIGH_HERTZ,
                                agent.formatted("setpriv --bounding-set -perfmon,-sys_admin,-bpf", KAFKA),
                                sent));
            } finally {
                server.destroy();
                server.waitFor();
            }
        }
    }

    private static void compare(Profiler agent, Profiler polling) throws IOException, InterruptedException {
        // The first run converts the symbols.
        run(agent, LOW_HERTZ);
        double ours = microsPerSample(agent);
        microsPerSample(polling);
        double pySpy = microsPerSample(new Profiler(
                "py-spy --native",
                PY_SPY_HERTZ,
                "$tools/python/bin/py-spy record --native -f raw -o out -r $hertz -- $program &> log || test -s out",
                "awk '{ sum += $NF } END { print sum }' out"));
        double austin = microsPerSample(new Profiler(
                "austin",
                HIGH_HERTZ,
                // It may miss a program that it starts itself.
                "$program & sleep 0.2; $tools/austin/bin/austin -o out -i $((1000000 / hertz)) -p $! &> log || true; wait",
                "grep -c ^P out"));
        Benchmarks.print(
                "The agent's cost is %.2f of py-spy's (target 0.2), and %.2f of austin's (target under 1)",
                ours / pySpy, ours / austin);
    }

    private static double microsPerSample(Profiler profiler) throws IOException, InterruptedException {
        DescriptiveStatistics micros = new DescriptiveStatistics();
        for (int round = 0; round < ROUNDS; round++) {
            Cost low = run(profiler, LOW_HERTZ);
            Cost high = run(profiler, profiler.highHertz);
            micros.addValue(1e6 * (high.cpuSeconds - low.cpuSeconds) / (high.samples - low.samples));
        }
        Benchmarks.print(
                "%s: a sample costs %.0f µs (%.0f to %.0f)",
                profiler.name, micros.getPercentile(50), micros.getMin(), micros.getMax());
        return micros.getPercentile(50);
    }

    /** A cgroup counts the time, since py-spy may not wait for the program. */
    private static Cost run(Profiler profiler, int hertz) throws IOException, InterruptedException {
        try (ScratchFolder scratch = ScratchFolder.in(Machine.WORKLOADS)) {
            Machine.run("bash", "-ec", """
                    cd %s
                    hotline=%s/hotline tools=%s hertz=%d service=python-$$
                    program="$tools/python/bin/python3 ${hotline%%/*}/deploy/bench/workloads/calls.py"
                    group=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)/hotline-bench-$$
                    mkdir "$group"
                    trap 'echo 1 > "$group/cgroup.kill"; sleep 0.2; rmdir "$group"' EXIT
                    (echo $BASHPID > "$group/cgroup.procs"; %s)
                    awk '/^usage_usec/ { print $2 }' "$group/cpu.stat" > figures
                    %s >> figures
                    """.formatted(
                            scratch.path(),
                            Machine.HOME.toAbsolutePath(),
                            Machine.WORKLOADS.toAbsolutePath(),
                            hertz,
                            profiler.script,
                            profiler.count));
            List<String> figures = Files.readAllLines(scratch.path().resolve("figures"));
            return new Cost(Double.parseDouble(figures.get(0)) / 1e6, Double.parseDouble(figures.get(1)));
        }
    }
}
