package dev.hotline.bench.soak;

import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Reason;
import dev.hotline.model.Series;
import dev.hotline.protocol.CountSink;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Whether each run of the agent knew the workload's code. Equal sums cannot show that: both sides would lack the names. */
final class JitNames implements CountSink {
    private static final class Run {
        long samples;
        long hotSamples;
        long samplesInNoCode;
    }

    private final Map<String, Run> byVersion = new TreeMap<>();

    @Override
    public void line(LineRow row) {
        if (!row.series().type().isOfProcessor()) return;
        Run run = byVersion.computeIfAbsent(row.series().version(), _ -> new Run());
        long self = row.counts().self();
        Reason reason = row.site().reason();
        run.samples += self;
        if (reason == Reason.NO_CODE_AT_ADDRESS || reason == Reason.CODE_LOST) run.samplesInNoCode += self;
        if (Workload.HOT_FUNCTION.equals(row.site().position().function().name())
                && row.site().position().line() != null) run.hotSamples += self;
    }

    @Override
    public void stacks(Series series, MergedStacks stacks) {}

    long sampleCount() {
        return byVersion.values().stream().mapToLong(run -> run.samples).sum();
    }

    List<String> failures() {
        return byVersion.entrySet().stream()
                .filter(run -> run.getValue().hotSamples == 0 || run.getValue().samplesInNoCode > 0)
                .map(run -> "of the " + run.getValue().samples + " samples of the agent's " + run.getKey() + ", "
                        + run.getValue().samplesInNoCode + " are in no known code, and " + run.getValue().hotSamples
                        + " on a line of " + Workload.HOT_FUNCTION)
                .toList();
    }
}
