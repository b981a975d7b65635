package dev.hotline.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What inference mends, and what being profiled costs a program. */
final class LiveFigures {
    static final Path FOLDER = Machine.WORKLOADS.resolve("live");

    private static final int HIGH_HERTZ = 10_000;
    private static final int AGENT_HERTZ = 19;

    private LiveFigures() {}

    static void print() throws IOException, InterruptedException {
        for (String program : List.of("eslint", "babel")) {
            InferenceScore score = new InferenceScore(FOLDER.resolve(program));
            Benchmarks.print(
                    "Inference, %s: of %,d samples the dump gets %.1f%% wrong; %.1f%% of those are mended (target 85), and %.2f%% of the rest spoiled (target 0.5); %.1f%% get their function",
                    program,
                    score.samples,
                    100.0 * score.wrong / score.samples,
                    100.0 * score.mended / score.wrong,
                    100.0 * score.spoiled / (score.samples - score.wrong),
                    100.0 * score.rightFunctions / score.samples);
        }
        String parse = "node " + FOLDER.resolve("parse.js") + " 100";
        PairedCost sampling = PairedCost.of(
                "perf record -q -o /dev/null -B -N -e cpu-clock -k mono -m 64M --call-graph dwarf,32768 -F "
                        + HIGH_HERTZ + " --",
                parse);
        double samples = HIGH_HERTZ * (sampling.baseSeconds() + sampling.extraSeconds());
        Benchmarks.print(
                "A sample costs %.1f ± %.1f µs, so %d Hz costs %.3f%% (target 1)",
                1e6 * sampling.extraSeconds() / samples,
                1e6 * sampling.errorSeconds() / samples,
                AGENT_HERTZ,
                100 * AGENT_HERTZ * sampling.extraSeconds() / samples);

        String flags = "env NODE_OPTIONS='--perf-prof --interpreted-frames-native-stack --require "
                + Machine.HOME.toAbsolutePath().resolve("deploy/node/log-code.cjs") + "'";
        PairedCost.of(flags, "node -e 0").print("Flags, Node.js, starting");
        PairedCost.of(flags, parse).print("Flags, Node.js, parsing");
    }
}
