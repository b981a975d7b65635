package dev.hotline.app.output;

import dev.hotline.model.Amount;
import dev.hotline.store.profile.Activity;
import dev.hotline.store.profile.Advice;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Summary;
import dev.hotline.store.profile.export.View;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The lines under a table, which say how far to trust it. */
public final class SummaryText {
    private static final String BROKEN = "have a stack that is cut or broken, so totals may be too low.";
    private static final int MAX_LISTED_MODULES = 4;

    private final EventProfile event;
    private final Summary summary;
    private final Advice advice;

    /** What the shares are of. */
    private final String ofSamples;

    public SummaryText(EventProfile event, Summary summary) {
        this.event = event;
        this.summary = summary;
        advice = new Advice(event.heading(), summary);
        ofSamples = event.hasOnePeriod() ? " of samples " : " of samples, by weight, ";
    }

    /** Empty with no stacks. A part that was not seen is left out: unnamed code may hide it, or the runtime may have none. */
    static String split(Map<Activity, Amount> amounts) {
        long all = amounts.values().stream().mapToLong(Amount::weight).sum();
        if (all == 0) return "";
        return amounts.entrySet().stream()
                .map(part -> part.getKey().label() + " "
                        + Text.share((double) part.getValue().weight() / all))
                .collect(Collectors.joining(", "));
    }

    List<String> lines(View view, boolean soughtSymbols) {
        List<String> lines = new ArrayList<>();
        add(
                lines,
                summary.withoutLine(),
                "are charged to a known function that has no line there" + listed(summary.withoutLineByModule()) + ".");
        Amount inJvm = summary.inferredInJvm();
        add(
                lines,
                new Amount(
                        summary.inferred().samples() - inJvm.samples(),
                        summary.inferred().weight() - inJvm.weight()),
                "are in inlined code whose function and file are inferred. " + advice.forInferredCode());
        add(
                lines,
                inJvm,
                "have an inferred Java file or line, as in a prologue, in code with positions only at safepoints, or with no class file. --no-infer leaves them unknown.");
        if (!advice.isNotable(summary.broken())) add(lines, summary.broken(), BROKEN);
        lines.addAll(doubts(view));
        if (soughtSymbols) lines.addAll(missingSymbols());
        else if (!summary.withoutSymbolsByModule().isEmpty())
            lines.add("No native symbols were read" + listed(summary.withoutSymbolsByModule()) + ".");
        String reasons = summary.unresolved().entrySet().stream()
                .map(reason -> share(reason.getValue()) + " " + reason.getKey().label())
                .collect(Collectors.joining(", "));
        lines.add(share(summary.allUnresolved()) + ofSamples + "are unresolved"
                + (reasons.isEmpty() ? "." : ": " + reasons + "."));
        return lines;
    }

    private String share(Amount part) {
        return Text.share(summary.shareOf(part));
    }

    private String listed(Map<String, Amount> byModule) {
        if (byModule.isEmpty()) return "";
        return byModule.entrySet().stream()
                .limit(MAX_LISTED_MODULES)
                .map(module -> Text.printable(Text.fileName(module.getKey())) + " " + share(module.getValue()))
                .collect(Collectors.joining(
                        ", ",
                        " (",
                        byModule.size() > MAX_LISTED_MODULES
                                ? ", and " + (byModule.size() - MAX_LISTED_MODULES) + " more)"
                                : ")"));
    }

    private List<String> missingSymbols() {
        List<String> lines = new ArrayList<>();
        Map<String, Amount> ofNative = ofKernel(summary.withoutSymbolsByModule(), false);
        // .NET's precompiled code has no native symbols to be had. Its runtime's own files name it.
        ofNative.keySet().removeIf(module -> module.endsWith(".dll"));
        Map<String, Amount> ofKernel = ofKernel(summary.withoutSymbolsByModule(), true);
        Amount withoutLine =
                ofKernel(summary.withoutLineByModule(), false).values().stream().reduce(Amount.ZERO, Amount::plus);
        if (!ofNative.isEmpty())
            lines.add("Symbols are missing" + listed(ofNative) + ". For them, " + Advice.FOR_NATIVE_CODE);
        else if (summary.shareOf(withoutLine) > 0.5
                && advice.forBytecodeHandlers().isEmpty()) lines.add("For native lines, " + Advice.FOR_NATIVE_CODE);
        if (!ofKernel.isEmpty()) {
            lines.add(
                    "The kernel's symbols are missing" + listed(ofKernel)
                            + ". For them, run `sudo cat /proc/kallsyms > kallsyms` beside the recording, before its host restarts.");
        }
        return lines;
    }

    private static Map<String, Amount> ofKernel(Map<String, Amount> byModule, boolean wanted) {
        Map<String, Amount> chosen = new LinkedHashMap<>(byModule);
        chosen.keySet().removeIf(module -> isKernel(module) != wanted);
        return chosen;
    }

    private static boolean isKernel(String module) {
        return module.startsWith("[") ? !module.equals("[vdso]") : module.matches(".*\\.ko(\\.\\w+)?");
    }

    /** What no column of a row would lead a reader to suspect. */
    public List<String> doubts(View view) {
        List<String> lines = new ArrayList<>(
                event.heading().notes().stream().map(Text::printable).toList());
        if (!advice.forBytecodeHandlers().isEmpty())
            add(lines, summary.inBytecodeHandlers(), "are in V8's bytecode handlers. " + advice.forBytecodeHandlers());
        add(
                lines,
                summary.uncertain(),
                "have uncertain names: a perf map has no times, so a reused address gets its last name.");
        if (advice.isNotable(summary.broken())) add(lines, summary.broken(), BROKEN + " " + advice.forBrokenStacks());
        add(lines, summary.unconfirmed(), "are unconfirmed: code from before them may be missing.");
        if (summary.shed().samples() > 0)
            lines.add("Producers shed "
                    + Text.count(event.scale().samples(summary.shed().samples()))
                    + " more samples, which are in no row.");
        if (summary.stacksDownSampled() && view.needsStacks()) {
            lines.add("Stacks were down-sampled, so " + (view == View.STACK ? "their counts" : "totals")
                    + " are estimates; the resolver's --stack-budget sets from where.");
        }
        return lines;
    }

    private void add(List<String> lines, Amount part, String what) {
        if (part.weight() > 0) lines.add(share(part) + ofSamples + what.strip());
    }
}
