package dev.hotline.app.output;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.profile.Costs;
import dev.hotline.store.profile.Diff;
import dev.hotline.store.profile.EventProfile;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How each row's share and cost changed. The table has percentages, and the other formats shares from 0 to 1. */
public record DiffReport(EventProfile base, EventProfile now, List<Diff.Change> changes, Costs costs) {
    private static final int MAX_NAME_CHARS = 60;
    private static final List<String> COLUMNS = List.of(
            "file",
            "line",
            "column",
            "function",
            "module",
            "reason",
            "base_line",
            "base_samples",
            "samples",
            "base_share",
            "share",
            "change",
            "margin",
            "noise",
            "compared",
            "base_weight",
            "weight",
            "base_cores",
            "cores");

    /** Only the rows of modules, packages and services have these. */
    private static final List<String> GROUP_COLUMNS = List.of("name", "type");

    private boolean isOfGroups() {
        return !changes.isEmpty() && changes.getFirst().site().group() != null;
    }

    public void print(Format format, long limit, Console console) throws IOException {
        Writer out = console.out();
        List<String> columns = isOfGroups()
                ? Stream.concat(COLUMNS.stream(), GROUP_COLUMNS.stream()).toList()
                : COLUMNS;
        switch (format) {
            case TABLE -> printTable(limit, out);
            case TSV -> {
                out.write(TsvReport.row(columns.stream()));
                for (Diff.Change change : changes)
                    out.write(TsvReport.row(cells(change).stream().limit(columns.size())));
            }
            case JSON -> {
                ObjectNode json = JsonNodeFactory.instance
                        .objectNode()
                        .put("event", now.name())
                        .put("measure", now.type().measure().label())
                        .putPOJO("base_samples", samplesOf(base))
                        .putPOJO("samples", samplesOf(now))
                        .putPOJO("base_weight", baseOf(costs.weight()))
                        .putPOJO("weight", nowOf(costs.weight()))
                        .putPOJO("base_cores", baseOf(costs.cores()))
                        .putPOJO("cores", nowOf(costs.cores()));
                ArrayNode rows = json.putArray("rows");
                for (Diff.Change change : changes) {
                    ObjectNode row = rows.addObject();
                    List<@Nullable Object> cells = cells(change);
                    for (int at = 0; at < columns.size(); at++) row.putPOJO(columns.get(at), cells.get(at));
                }
                out.write(json + "\n");
            }
        }
        out.flush();
    }

    private List<@Nullable Object> cells(Diff.Change change) {
        Site site = change.site();
        Position at = site.position();
        return Arrays.<@Nullable Object>asList(
                at.file(),
                at.line(),
                at.column(),
                at.function().name(),
                site.module(),
                site.reason() == null ? null : site.reason().label(),
                change.baseLine(),
                change.baseSamples(),
                change.samples(),
                change.baseShare(),
                change.share(),
                change.change(),
                change.margin(),
                change.margin() == null ? null : (Boolean) change.isNoise(),
                change.compared().label,
                baseOf(costs.weightOf(change)),
                nowOf(costs.weightOf(change)),
                baseOf(costs.coresOf(change)),
                nowOf(costs.coresOf(change)),
                site.group() == null ? null : site.group().name(),
                site.group() == null ? null : site.group().type().label());
    }

    private static @Nullable Number baseOf(Costs.@Nullable Change cost) {
        return cost == null ? null : plain(cost.base());
    }

    private static @Nullable Number nowOf(Costs.@Nullable Change cost) {
        return cost == null ? null : plain(cost.now());
    }

    /** A whole number then prints with no exponent and no fraction. */
    private static Number plain(double number) {
        BigDecimal exact = BigDecimal.valueOf(number).stripTrailingZeros();
        return exact.scale() <= 0 ? exact.toBigInteger() : exact;
    }

    /** Findings first, and among each sort the largest, whether it grew or shrank. */
    private void printTable(long limit, Writer out) throws IOException {
        String whyNoiseIsUnknown = Diff.whyNoiseIsUnknown(base, now);
        Costs.Change weight = costs.weight();
        Costs.Change cores = costs.cores();
        out.write(Text.printable(TableReport.titleOf(now)) + ": "
                + (whyNoiseIsUnknown == null
                        ? Text.samples(samplesOf(base)) + " before, and " + Text.count(samplesOf(now))
                        : weightOf(base) + " before, and " + weightOf(now))
                + " after");
        if (weight != null)
            out.write(whyNoiseIsUnknown == null ? "\nIn all: " + describe(weight, this::amount) : growthOf(weight));
        out.write("\n");
        if (cores != null) out.write("Cores: " + describe(cores, DiffReport::cores) + "\n");
        out.write("\n");
        List<Diff.Change> shown = changes.stream()
                .sorted(Comparator.comparing(Diff.Change::isNoise)
                        .thenComparingDouble(change -> -Math.abs(change.change())))
                .limit(limit)
                .toList();
        List<String> head = new ArrayList<>(List.of("change", "noise", "before", "after"));
        if (weight != null) head.add(now.unit().equals(Measure.NANOSECONDS) ? "time" : "amount");
        if (cores != null) head.add("cores");
        Grid grid = new Grid(head.size());
        head.addAll(isOfGroups() ? List.of("", "name", "type") : List.of("", "function", "position"));
        grid.add(head);
        for (Diff.Change change : shown) {
            List<String> cells = new ArrayList<>(List.of(
                    String.format(Locale.ROOT, "%+.1f", 100 * change.change()),
                    change.margin() == null ? "?" : String.format(Locale.ROOT, "±%.1f", 100 * change.margin()),
                    Text.percent(100 * change.baseShare()),
                    Text.percent(100 * change.share())));
            Costs.Change ownWeight = costs.weightOf(change);
            Costs.Change ownCores = costs.coresOf(change);
            if (ownWeight != null) cells.add(signed(ownWeight.change(), this::amount));
            if (ownCores != null) cells.add(signed(ownCores.change(), DiffReport::cores));
            cells.addAll(List.of(
                    change.isNoise() || change.margin() == null ? "" : change.change() > 0 ? "grew" : "shrank",
                    function(change.site()),
                    place(change.site())
                            + (change.compared().label == null ? "" : " (" + change.compared().label + ")")));
            grid.add(cells);
        }
        for (int row = 0; row <= shown.size(); row++) out.write(grid.line(row).stripTrailing() + "\n");
        out.write("\nChanges are in percentage points of each side's "
                + (now.type().measure() == Measure.CPU_TIME ? "CPU time" : Text.printable(now.unit())) + ". "
                + (whyNoiseIsUnknown != null
                        ? whyNoiseIsUnknown + "\n"
                        : changes.stream().allMatch(Diff.Change::isNoise)
                                ? "Sampling noise explains them all"
                                        + (isFinding(weight) || isFinding(cores)
                                                ? ", but not the change of the whole.\n"
                                                : ".\n")
                                : "Sampling noise explains those with no mark.\n"));
        if (shown.stream().anyMatch(change -> change.compared() == Diff.Compared.WHOLE_FUNCTION))
            out.write(
                    "A function is compared whole where its lines cannot be paired for sure. --before-source and --after-source pair them by the text.\n");
    }

    private static boolean isFinding(Costs.@Nullable Change cost) {
        return cost != null && Boolean.FALSE.equals(cost.isNoise());
    }

    private static String describe(Costs.Change whole, DoubleFunction<String> format) {
        return format.apply(whole.base()) + " before, and " + format.apply(whole.now()) + " after" + growthOf(whole);
    }

    private static String growthOf(Costs.Change whole) {
        return String.format(
                Locale.ROOT,
                " (%+.1f%%%s)",
                100 * whole.change() / whole.base(),
                Boolean.TRUE.equals(whole.isNoise()) ? ", within noise" : "");
    }

    private static String signed(double change, DoubleFunction<String> format) {
        return change == 0 ? "0" : (change > 0 ? "+" : "-") + format.apply(Math.abs(change));
    }

    private String amount(double weight) {
        return Text.amount(
                plain(new BigDecimal(weight, new MathContext(weight < 1000 ? 3 : 12)).doubleValue()), now.unit());
    }

    private static String cores(double cores) {
        return cores < 0.0005 ? "<0.001" : String.format(Locale.ROOT, "%.3f", cores);
    }

    private static Number samplesOf(EventProfile event) {
        return event.scale().samples(event.summary().all().samples());
    }

    private static String weightOf(EventProfile event) {
        return Text.amount(event.scale().weight(event.summary().all().weight()), event.unit());
    }

    public static String describe(Diff.Change change) {
        return String.format(
                Locale.ROOT,
                "%s (%s) grew from %s to %s, %s.",
                function(change.site()),
                place(change.site()),
                Text.percent(100 * change.baseShare()),
                Text.percent(100 * change.share()),
                change.margin() == null
                        ? "and the noise is unknown"
                        : String.format(Locale.ROOT, "of which noise explains %.1f points", 100 * change.margin()));
    }

    private static String function(Site site) {
        if (site.group() != null)
            return Text.keepEnd(Text.printable(site.group().name()), MAX_NAME_CHARS);
        SourceFunction function = site.position().function();
        if (site.reason() != null) return "(" + site.reason().label() + ")";
        return Text.keepStart(
                Text.printable(requireNonNullElse(function.name(), function.line() == null ? "-" : "(anonymous)")),
                MAX_NAME_CHARS);
    }

    private static String place(Site site) {
        if (site.group() != null) return site.group().type().label();
        Position at = site.position();
        return Text.keepEnd(
                Text.printable(
                        at.file() != null
                                ? Text.place(at.file(), at)
                                : Text.fileName(requireNonNullElse(site.module(), "-"))),
                MAX_NAME_CHARS);
    }
}
