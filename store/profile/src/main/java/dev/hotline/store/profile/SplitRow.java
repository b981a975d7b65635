package dev.hotline.store.profile;

import dev.hotline.model.Site;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A row of a table with the parts that it sums.
 *
 * @param tiers one for each kind and tier of code, the most charged first
 * @param deoptimizations the lines that have a reason, which only the event of deoptimizations has
 */
public record SplitRow(Row all, List<Row> tiers, List<Row> deoptimizations) {
    /** The hottest first. */
    public static List<SplitRow> allOf(EventProfile event, Grouping grouping) {
        if (grouping.isOfGroups())
            return event.rows(grouping).stream()
                    .map(row -> new SplitRow(row, List.of(), List.of()))
                    .toList();
        Map<Site, List<Row>> tiers =
                event.rows(_ -> true, site -> grouping.keyOf(site).withCode(site.kind(), site.tier())).stream()
                        .collect(Collectors.groupingBy(row -> grouping.keyOf(row.site())));
        Map<Site, List<Row>> deoptimizations =
                event.deoptimizations().collect(Collectors.groupingBy(row -> grouping.keyOf(row.site())));
        return event.rows(grouping).stream()
                .map(row -> {
                    Site key = grouping.keyOf(row.site());
                    return new SplitRow(
                            row, tiers.getOrDefault(key, List.of()), deoptimizations.getOrDefault(key, List.of()));
                })
                .toList();
    }

    /** For a line that is already of one tier. */
    public static SplitRow of(Row line) {
        return new SplitRow(line, List.of(line), isDeoptimization(line) ? List.of(line) : List.of());
    }

    static boolean isDeoptimization(Row line) {
        return line.deoptReason() != null && line.counts().self() > 0;
    }
}
