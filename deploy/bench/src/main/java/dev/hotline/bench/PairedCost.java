package dev.hotline.bench;

import dev.hotline.app.cli.ScratchFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;

/** What a wrapper adds to a command's CPU time: the mean of paired differences, and half of its 95% interval. */
record PairedCost(double baseSeconds, double extraSeconds, double errorSeconds) {
    private static final int PAIRS = 12;
    /** Student's t for 95%, with that many pairs. */
    private static final double T_95 = 2.2;

    static PairedCost of(String wrapper, String command) throws IOException, InterruptedException {
        SummaryStatistics base = new SummaryStatistics();
        SummaryStatistics extra = new SummaryStatistics();
        for (int pair = 0; pair < PAIRS; pair++) {
            double first = run(pair % 2 == 0 ? "" : wrapper, command);
            double second = run(pair % 2 == 0 ? wrapper : "", command);
            base.addValue(pair % 2 == 0 ? first : second);
            extra.addValue(pair % 2 == 0 ? second - first : first - second);
        }
        return new PairedCost(base.getMean(), extra.getMean(), T_95 * extra.getStandardDeviation() / Math.sqrt(PAIRS));
    }

    void print(String name) {
        Benchmarks.print(
                "%s: %.0f ± %.0f ms on %.0f, or %.1f%% ± %.1f%%",
                name,
                1e3 * extraSeconds,
                1e3 * errorSeconds,
                1e3 * baseSeconds,
                100 * extraSeconds / baseSeconds,
                100 * errorSeconds / baseSeconds);
    }

    /** The command's own CPU time, without its wrapper's. The interrupts that sample it count as its own. */
    private static double run(String wrapper, String command) throws IOException, InterruptedException {
        try (ScratchFolder scratch = ScratchFolder.in(Machine.WORKLOADS)) {

            Files.writeString(
                    scratch.path().resolve("timed"),
                    "TIMEFORMAT='%U %S'\n{ time sh -c 'echo $$ > pid; exec " + command
                            + " 2> /dev/null'; } 2> seconds\nrm -f /tmp/perf-$(< pid).map\n");
            Machine.run("bash", "-c", "cd " + scratch.path() + " && " + wrapper + " bash timed");
            return Stream.of(Files.readString(scratch.path().resolve("seconds"))
                            .strip()
                            .split(" "))
                    .mapToDouble(Double::parseDouble)
                    .sum();
        }
    }
}
