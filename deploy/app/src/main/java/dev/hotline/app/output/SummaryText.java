package dev.hotline.app.output;

import dev.hotline.store.profile.Activity;
import dev.hotline.store.profile.Summary;
import dev.hotline.store.profile.export.View;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The lines under a table, which say how far to trust it. */
public final class SummaryText {
    private static final String BROKEN = "have a stack that is cut or broken, so totals may be too low";
    private static final String NATIVE_CURE =
            "build with -g or install the debug package; or use --symbols DIR, DEBUGINFOD_URLS or `hotline symbols publish`.";
    private static final int MAX_LISTED_MODULES = 4;
    /** Below one in this many, a cure is not worth a reader's time. */
    private static final int NEGLIGIBLE_ONE_IN = 10;

    private SummaryText() {}

    /** Empty with no stacks. A part that was not seen is left out: unnamed code may hide it, or the runtime may have none. */
    static String split(Map<Activity, Long> samples) {
        long all = samples.values().stream().mapToLong(Long::longValue).sum();
        if (all == 0) return "";
        return Stream.of(Activity.values())
                .filter(samples::containsKey)
                .map(activity -> activity.label() + " " + Text.share(samples.getOrDefault(activity, 0L), all))
                .collect(Collectors.joining(", "));
    }

    static List<String> lines(Summary summary, View view, boolean soughtSymbols) {
        List<String> lines = new ArrayList<>();
        add(
                lines,
                summary.withoutLine(),
                summary,
                "are in a known function that has no line there" + listed(summary.withoutLineByModule(), summary));
        add(
                lines,
                summary.inferred() - summary.inferredInJvm(),
                summary,
                "are in inlined code whose function and file are inferred. V8's log, which `hotline record` keeps, states them");
        add(
                lines,
                summary.inferredInJvm(),
                summary,
                "have an inferred Java file or line, as a prologue has its method's first line. --no-infer leaves them unknown");
        if (!isNotable(summary.broken(), summary)) add(lines, summary.broken(), summary, BROKEN);
        lines.addAll(doubts(summary, view));
        if (soughtSymbols) lines.addAll(missingSymbols(summary));
        else if (!summary.withoutSymbolsByModule().isEmpty())
            lines.add("No native symbols were read" + listed(summary.withoutSymbolsByModule(), summary) + ".");
        long samples = summary.samples();
        String reasons = summary.unresolved().entrySet().stream()
                .map(reason -> Text.share(reason.getValue(), samples) + " "
                        + reason.getKey().label())
                .collect(Collectors.joining(", "));
        lines.add(Text.share(summary.unresolvedSamples(), samples) + " of samples are unresolved"
                + (reasons.isEmpty() ? "." : ": " + reasons + "."));
        return lines;
    }

    private static String listed(Map<String, Long> byModule, Summary summary) {
        if (byModule.isEmpty()) return "";
        return byModule.entrySet().stream()
                .limit(MAX_LISTED_MODULES)
                .map(module -> Text.printable(Text.fileName(module.getKey())) + " "
                        + Text.share(module.getValue(), summary.samples()))
                .collect(Collectors.joining(
                        ", ",
                        " (",
                        byModule.size() > MAX_LISTED_MODULES
                                ? ", and " + (byModule.size() - MAX_LISTED_MODULES) + " more)"
                                : ")"));
    }

    private static List<String> missingSymbols(Summary summary) {
        List<String> lines = new ArrayList<>();
        Map<String, Long> ofNative = ofKernel(summary.withoutSymbolsByModule(), false);
        Map<String, Long> ofKernel = ofKernel(summary.withoutSymbolsByModule(), true);
        long withoutLine = ofKernel(summary.withoutLineByModule(), false).values().stream()
                .mapToLong(Long::longValue)
                .sum();
        if (!ofNative.isEmpty())
            lines.add("Symbols are missing" + listed(ofNative, summary) + ". For them, " + NATIVE_CURE);
        else if (2 * withoutLine > summary.samples()) lines.add("For native lines, " + NATIVE_CURE);
        if (!ofKernel.isEmpty()) {
            lines.add(
                    "The kernel's symbols are missing" + listed(ofKernel, summary)
                            + ". For them, run `sudo cat /proc/kallsyms > kallsyms` beside the recording, before its host restarts.");
        }
        return lines;
    }

    private static Map<String, Long> ofKernel(Map<String, Long> byModule, boolean wanted) {
        Map<String, Long> chosen = new LinkedHashMap<>(byModule);
        chosen.keySet().removeIf(module -> isKernel(module) != wanted);
        return chosen;
    }

    private static boolean isKernel(String module) {
        return module.startsWith("[") ? !module.equals("[vdso]") : module.matches(".*\\.ko(\\.\\w+)?");
    }

    private static boolean isNotable(long part, Summary summary) {
        return part * NEGLIGIBLE_ONE_IN >= summary.samples();
    }

    /** What no column of a row would lead a reader to suspect. */
    public static List<String> doubts(Summary summary, View view) {
        List<String> lines = new ArrayList<>();
        add(
                lines,
                summary.uncertain(),
                summary,
                "have uncertain names: a perf map has no times, so a reused address gets its last name");
        if (isNotable(summary.broken(), summary)) {
            add(
                    lines,
                    summary.broken(),
                    summary,
                    BROKEN
                            + ". Stacks need frame pointers: build with -fno-omit-frame-pointer (Rust: -C force-frame-pointers=yes; a JVM: -XX:+PreserveFramePointer). Very deep ones need a higher kernel.perf_event_max_stack. A virtual thread's are cut once it has waited");
        }
        add(lines, summary.unconfirmed(), summary, "are unconfirmed: code from before them may be missing");
        if (summary.shed() > 0)
            lines.add("Producers shed " + Text.count(summary.shed()) + " more samples, which are in no row.");
        if (summary.stacksDownSampled() && view.needsStacks()) {
            lines.add("Stacks were down-sampled, so " + (view == View.STACK ? "their counts" : "totals")
                    + " are estimates; the resolver's --stack-budget sets from where.");
        }
        return lines;
    }

    private static void add(List<String> lines, long part, Summary summary, String what) {
        if (part > 0) lines.add(Text.share(part, summary.samples()) + " of samples " + what + ".");
    }
}
