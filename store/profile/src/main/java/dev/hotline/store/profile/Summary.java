package dev.hotline.store.profile;

import dev.hotline.protocol.sink.Counts;
import dev.hotline.protocol.sink.Reason;
import dev.hotline.protocol.sink.Site;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * How far an event's counts can be trusted. Each number is of samples, judged by their innermost frame.
 *
 * @param withoutLine those whose function is known, and not the line
 * @param withoutSymbolsByModule the part of {@link Reason#NO_SYMBOLS} in each module, the largest first
 * @param withoutLineByModule likewise, for the part of {@code withoutLine} that is in native code
 * @param uncertain those named by a source that has no times
 * @param downSampled those whose stacks are estimates
 */
public record Summary(
        long samples,
        long weight,
        Map<Reason, Long> unresolved,
        long withoutLine,
        Map<String, Long> withoutSymbolsByModule,
        Map<String, Long> withoutLineByModule,
        long uncertain,
        long inferred,
        long inferredInJvm,
        long unconfirmed,
        long broken,
        long shed,
        long downSampled) {
    static Summary of(List<Row> lines, long downSampled) {
        Map<Reason, Long> unresolved = new EnumMap<>(Reason.class);
        Map<String, Long> withoutSymbolsByModule = new TreeMap<>();
        Map<String, Long> withoutLineByModule = new TreeMap<>();
        Counts sum = Counts.ZERO;
        long withoutLine = 0;
        long uncertain = 0;
        long inferred = 0;
        long inferredInJvm = 0;
        for (Row line : lines) {
            Site site = line.site();
            long self = line.counts().self();
            sum = sum.plus(line.counts());
            if (site.reason() != null && self > 0) unresolved.merge(site.reason(), self, Long::sum);
            if (site.reason() == null && site.position().line() == null) withoutLine += self;
            if (site.module() != null && site.position().line() == null && self > 0) {
                (site.reason() == null ? withoutLineByModule : withoutSymbolsByModule)
                        .merge(site.module(), self, Long::sum);
            }
            if (site.uncertain()) uncertain += self;
            if (site.position().inferred()) inferred += self;
            if (site.position().inferred()
                    && String.valueOf(site.position().file()).matches(".*\\.(java|kt|scala|groovy|clj)"))
                inferredInJvm += self;
        }
        return new Summary(
                sum.self(),
                sum.selfWeight(),
                unresolved,
                withoutLine,
                largestFirst(withoutSymbolsByModule),
                largestFirst(withoutLineByModule),
                uncertain,
                inferred,
                inferredInJvm,
                sum.unconfirmed(),
                sum.broken(),
                sum.shed(),
                downSampled);
    }

    private static Map<String, Long> largestFirst(Map<String, Long> samples) {
        Map<String, Long> sorted = new LinkedHashMap<>();
        samples.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .forEach(entry -> sorted.put(entry.getKey(), entry.getValue()));
        return sorted;
    }

    public boolean stacksDownSampled() {
        return downSampled > 0;
    }

    public long unresolvedSamples() {
        return unresolved.values().stream().mapToLong(Long::longValue).sum();
    }
}
