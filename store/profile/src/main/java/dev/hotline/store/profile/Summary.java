package dev.hotline.store.profile;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.Reason;
import dev.hotline.model.Site;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How far a view can be trusted. Samples are judged by their innermost frame, and a share is that of their weight.
 *
 * @param withoutLine those whose function is known, and not the line. They are judged by the frame that ranks them.
 * @param withoutSymbolsByModule the part of {@link Reason#NO_SYMBOLS} in each module, the largest first
 * @param withoutLineByModule likewise, for the part of {@code withoutLine} that is in native code
 * @param inBytecodeHandlers those that are charged to V8's interpreter itself, since the function that it ran has no frame
 * @param uncertain those named by a source that has no times
 * @param brokenInNative the part of {@code broken} that was in native code other than a runtime's own
 * @param downSampled those whose stacks are estimates
 * @param runtimes those whose code is in the stacks, so that advice can name no others
 */
public record Summary(
        Amount all,
        Map<Reason, Amount> unresolved,
        Amount chargedToLine,
        Amount withoutLine,
        Map<String, Amount> withoutSymbolsByModule,
        Map<String, Amount> withoutLineByModule,
        Amount inBytecodeHandlers,
        Amount uncertain,
        Amount inferred,
        Amount inferredInJvm,
        Amount unconfirmed,
        Amount broken,
        Amount brokenInNative,
        Amount shed,
        Amount downSampled,
        Set<SampledRuntime> runtimes) {

    /** A prime, since functions are aligned. */
    private static final int OFFSETS_PER_BUILD = 7;

    static Summary of(List<Row> lines, Count ranking, Amount downSampled) {
        Count ranked = ranking.withoutOverlap();
        Predicate<Site> lacksLine =
                site -> site.reason() == null && site.position().line() == null;
        Predicate<Site> isInferred = site -> site.position().inferred();
        Counts sum = lines.stream().map(Row::counts).reduce(Counts.ZERO, Counts::plus);
        Amount all = Count.SELF.of(sum);
        Map<Reason, Amount> unresolved = new EnumMap<>(Reason.class);
        for (Reason reason : Reason.values()) {
            Amount amount = sum(lines, Count.SELF, site -> site.reason() == reason);
            if (amount.samples() > 0) unresolved.put(reason, amount);
        }
        return new Summary(
                all,
                unresolved,
                sum(lines, Count.CHARGED, site -> site.position().line() != null),
                sum(lines, ranked, lacksLine),
                byModule(lines, Count.SELF, site -> site.reason() != null),
                byModule(lines, ranked, lacksLine),
                sum(lines, Count.CHARGED, SampledRuntime::isBytecodeHandler),
                sum(lines, Count.SELF, Site::uncertain),
                sum(lines, Count.SELF, isInferred),
                sum(lines, Count.SELF, isInferred.and(SampledRuntime::isJvmSource)),
                sum.unconfirmed(),
                sum.broken(),
                lines.stream()
                        .filter(line -> line.counts().broken().samples() > 0
                                && SampledRuntime.mayLackFramePointers(line.site()))
                        .map(line -> line.counts().broken())
                        .reduce(Amount.ZERO, Amount::plus),
                // Older producers report only how many they shed.
                sum.shed().weight() == 0 ? all.partOf(sum.shed().samples()) : sum.shed(),
                downSampled,
                SampledRuntime.allIn(lines));
    }

    /** All that {@link #of} asks of a site, and the build that its symbols would be of. Where two have the same, either can stand for both. */
    public static List<@Nullable Object> traitsOf(Site site) {
        return Arrays.<@Nullable Object>asList(
                site.reason(),
                site.module(),
                site.buildId(),
                // Several stand for one build, since symbols that come late may not cover a given one.
                site.reason() == Reason.NO_SYMBOLS && site.offset() != null
                        ? (Long) (site.offset() % OFFSETS_PER_BUILD)
                        : null,
                site.position().line() == null,
                site.position().inferred(),
                site.uncertain(),
                SampledRuntime.of(site),
                SampledRuntime.isBytecodeHandler(site),
                SampledRuntime.isJvmSource(site),
                SampledRuntime.mayLackFramePointers(site));
    }

    private static Amount sum(List<Row> lines, Count count, Predicate<Site> isMeant) {
        Amount sum = Amount.ZERO;
        for (Row line : lines) {
            if (count.samples(line.counts()) > 0 && isMeant.test(line.site())) sum = sum.plus(count.of(line.counts()));
        }
        return sum;
    }

    private static Map<String, Amount> byModule(List<Row> lines, Count count, Predicate<Site> isMeant) {
        Map<String, Amount> byName = new TreeMap<>();
        for (Row line : lines) {
            String module = line.site().module();
            if (module != null && count.samples(line.counts()) > 0 && isMeant.test(line.site()))
                byName.merge(module, count.of(line.counts()), Amount::plus);
        }
        Map<String, Amount> sorted = new LinkedHashMap<>();
        byName.entrySet().stream()
                .sorted(Comparator.comparingLong(module -> -module.getValue().weight()))
                .forEach(module -> sorted.put(module.getKey(), module.getValue()));
        return sorted;
    }

    /** From 0 to 1. This is the one definition of a share. */
    public double shareOf(long weight) {
        return weight == 0 ? 0 : (double) weight / all.weight();
    }

    public double shareOf(Amount part) {
        return shareOf(part.weight());
    }

    /** The share that is charged to a known line, or null if there are no samples. */
    public @Nullable Double shareWithLine() {
        return all.weight() == 0 ? null : (Double) shareOf(chargedToLine);
    }

    public boolean stacksDownSampled() {
        return downSampled.samples() > 0;
    }

    public Amount allUnresolved() {
        return unresolved.values().stream().reduce(Amount.ZERO, Amount::plus);
    }
}
