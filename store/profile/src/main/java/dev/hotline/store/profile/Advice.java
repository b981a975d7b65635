package dev.hotline.store.profile;

import dev.hotline.model.Amount;
import dev.hotline.store.profile.blend.Heading;
import java.util.ArrayList;
import java.util.List;

/** The cures that fit one profile, in sentences for the terminal and the page alike. Each is empty if none fits. */
public record Advice(Heading heading, Summary summary) {
    /** Below this share, a cure is not worth a reader's time. */
    private static final double NOTABLE_SHARE = 0.1;

    public static final String FOR_NATIVE_CODE =
            "build with -g or install the debug package; or use --symbols DIR, DEBUGINFOD_URLS or `hotline symbols publish`.";

    public boolean isNotable(Amount part) {
        return summary.shareOf(part) >= NOTABLE_SHARE;
    }

    private boolean has(SampledRuntime runtime) {
        return summary.runtimes().contains(runtime);
    }

    public String forBytecodeHandlers() {
        return isNotable(summary.inBytecodeHandlers())
                ? "Start Node.js with --perf-prof and --interpreted-frames-native-stack, as `hotline record` does, to see the functions that they ran."
                : "";
    }

    public String forBrokenStacks() {
        if (heading.events().contains("off-cpu") || heading.events().contains("preempted"))
            return "Where threads switch thousands of times a second, a rare long wait may have no stack at all.";
        List<String> cures = new ArrayList<>();
        if (isByPerf()) {
            if (2 * summary.shareOf(summary.brokenInNative()) >= summary.shareOf(summary.broken())
                    && !isNotable(summary.inBytecodeHandlers())) {
                cures.add(
                        "Use `hotline record` or `perf record --call-graph dwarf`, with the binaries at hand. For `perf record -g`, and stacks of over 32 KiB, build with "
                                + (has(SampledRuntime.RUST) ? "-C force-frame-pointers=yes, and any C with " : "")
                                + "-fno-omit-frame-pointer.");
            }
            if (has(SampledRuntime.JVM)) cures.add("Under perf, a JVM needs -XX:+PreserveFramePointer.");
            cures.add(
                    has(SampledRuntime.PHP)
                            ? "PHP's JIT code may keep no frame pointer, and its stacks then end at the function that ran."
                            : "Very deep stacks need a higher kernel.perf_event_max_stack, or with --call-graph dwarf a larger copy.");
        } else {
            cures.add("Very deep stacks need a higher limit in the profiler.");
        }
        if (has(SampledRuntime.JVM)) cures.add("A virtual thread's are cut once it has waited.");
        return String.join(" ", cures);
    }

    /** Other samplers walk stacks without frame pointers. */
    private boolean isByPerf() {
        return heading.type().unit().equals("count")
                || heading.events().stream().anyMatch(name -> name.contains("-clock"));
    }

    public String forMissingLines() {
        if (!forBytecodeHandlers().isEmpty()) return "V8's bytecode handlers are at the top. " + forBytecodeHandlers();
        List<String> cures = new ArrayList<>();
        if (has(SampledRuntime.V8)) cures.add("V8 gives none for interpreted code, and mostly none for baseline code.");
        if (!summary.withoutLineByModule().isEmpty()) cures.add("For native lines, " + FOR_NATIVE_CODE);
        return String.join(" ", cures);
    }

    public String forInferredCode() {
        return has(SampledRuntime.V8) && isByPerf() ? "V8's log, which `hotline record` keeps, states them." : "";
    }
}
