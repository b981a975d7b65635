package dev.hotline.store.history;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Amount;
import dev.hotline.model.Blindspot;
import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.Series;
import dev.hotline.model.SnapshotId;
import dev.hotline.model.Usage;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.profile.SampledTime;
import dev.hotline.store.profile.blend.Blend;
import dev.hotline.store.profile.blend.Factor;
import dev.hotline.store.profile.blend.Heading;
import dev.hotline.store.profile.blend.Overlaps;
import dev.hotline.store.profile.blend.Part;
import dev.hotline.store.profile.blend.Sampler;
import dev.hotline.store.profile.blend.Sender;
import dev.hotline.store.profile.blend.Views;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Which stored rows make one view of an event, and what they are multiplied by. {@link Blend} decides, from the totals. */
final class StoredView {
    /** Of the table {@code totals}. */
    static final String SNAPSHOT = "coalesce(snapshot, minute::BIGINT * "
            + SnapshotId.ofWindow(Series.WINDOW_MILLIS).number() + ")";

    /** Past this, each process's stretches are joined by the hour, which can only leave more out. */
    private static final int MAX_COVERAGE_ROWS = 500_000;

    /**
     * Rows that are scaled alike.
     *
     * @param filter a condition on the tables of lines, trees and totals
     */
    record Slice(String filter, Factor factor, @Nullable String deoptReason) {}

    private record StoredPart(StoredSeries series, Part part) {}

    private record Alike(
            Factor factor, @Nullable String deoptReason, EventType event, String recordedBy, String service) {}

    private record SenderId(String service, long id) {}

    private final Sql sql;
    private final Span span;
    final EventType view;
    private final Map<Integer, StoredSeries> seriesById;
    private final String kinFilter;

    /** Those that have several samplers of CPU time, of which one may be left out of an hour. */
    private final Set<String> mixedServices = new HashSet<>();

    final Heading heading;
    final List<Slice> slices = new ArrayList<>();

    /**
     * @param selected the view's series that pass the selection's filters
     * @param all every series of its services in the time range
     */
    StoredView(Sql sql, Span span, EventType view, List<StoredSeries> selected, List<StoredSeries> all) {
        this.sql = sql;
        this.span = span;
        this.view = view;
        seriesById = selected.stream().collect(Collectors.toMap(StoredSeries::id, series -> series));
        Set<List<Object>> runs = selected.stream().map(StoredView::runOf).collect(Collectors.toSet());
        kinFilter = view.measure().isOfSnapshots()
                ? StoredSeries.filterOf(all.stream()
                        .filter(series -> Views.takesIn(view, series.event()) && runs.contains(runOf(series)))
                        .toList())
                : "false";
        Map<String, Sampler> firstSamplers = new HashMap<>();
        for (StoredSeries series : view.measure() == Measure.CPU_TIME ? selected : List.<StoredSeries>of()) {
            if (!firstSamplers
                    .computeIfAbsent(series.service(), _ -> samplerOf(series))
                    .equals(samplerOf(series))) mixedServices.add(series.service());
        }
        List<StoredPart> parts = view.measure().isOfSnapshots() ? partsOfSnapshots(selected) : partsOfSums(selected);
        Map<Overlaps.Cell, List<Coverage>> coverage = new HashMap<>(blindspots());
        if (!mixedServices.isEmpty()) coverage.putAll(coverage());
        Blend blend = new Blend(view, parts.stream().map(StoredPart::part).toList(), coverage);
        heading = blend.heading();
        Map<Alike, List<StoredPart>> groups = new LinkedHashMap<>();
        for (StoredPart each : parts) {
            Factor factor = blend.factorOf(each.part);
            if (factor != null)
                groups.computeIfAbsent(
                                new Alike(
                                        factor,
                                        each.series.labels().get(Labels.DEOPT_REASON),
                                        each.series.event(),
                                        each.part.recordedBy(),
                                        isFilteredAlone(each.series) ? each.series.service() : ""),
                                _ -> new ArrayList<>())
                        .add(each);
        }
        groups.forEach((alike, group) -> slices.add(new Slice(filterOf(group), alike.factor, alike.deoptReason)));
    }

    private boolean isMixed(StoredSeries series) {
        return mixedServices.contains(series.service());
    }

    /** Whether its service has hours or snapshots of its own that are taken. */
    private boolean isFilteredAlone(StoredSeries series) {
        return isMixed(series) || view.measure() == Measure.SINCE_START;
    }

    private String seriesWhere(Predicate<StoredSeries> test) {
        return StoredSeries.filterOf(seriesById.values().stream().filter(test).toList());
    }

    long serviceCount() {
        return seriesById.values().stream()
                .map(StoredSeries::service)
                .distinct()
                .count();
    }

    private static Sampler samplerOf(StoredSeries series) {
        return new Sampler(series.event().name(), Sampler.recordedBy(series.labels()));
    }

    private static List<Object> runOf(StoredSeries series) {
        return List.of(series.service(), series.sender(), series.version().name());
    }

    /** The rows of {@code totals} that show a selected sender's snapshots, whatever labels their samples have. */
    String snapshotsTaken() {
        return "(FROM " + totals() + " AND samples > 0 AND " + kinFilter + ") JOIN series ON id = series";
    }

    String totals() {
        return span.part("totals", span.from(), span.to());
    }

    /** Whatever the view leaves out of them. */
    String selectedSeries() {
        return StoredSeries.filterOf(seriesById.values());
    }

    private String filterOf(List<StoredPart> group) {
        String filter =
                StoredSeries.filterOf(group.stream().map(StoredPart::series).toList());
        if (isMixed(group.getFirst().series))
            return filter + " AND "
                    + Sql.isIn(
                            "minute // 60",
                            group.stream().map(each -> each.part.hour()).toList());
        if (view.measure() == Measure.SINCE_START)
            return filter + " AND "
                    + Sql.isIn(
                            "snapshot",
                            group.stream().map(each -> each.part.snapshot()).toList());
        return filter;
    }

    private StoredPart partOf(
            StoredSeries series, double samples, double weight, long hour, long snapshot, @Nullable Sender sender) {
        return new StoredPart(
                series,
                new Part(
                        series.service(),
                        series.event(),
                        Sampler.recordedBy(series.labels()),
                        samples,
                        weight,
                        series.longestPeriodNanos(),
                        hour,
                        snapshot,
                        sender));
    }

    StoredSeries seriesOf(int id) {
        return requireNonNull(seriesById.get(id));
    }

    private List<StoredPart> partsOfSums(List<StoredSeries> selected) {
        List<StoredPart> parts = new ArrayList<>(mixedServices.isEmpty() ? List.of() : partsByHour());
        for (StoredSeries series : selected) {
            if (!isMixed(series)) parts.add(partOf(series, series.samples(), series.weight(), 0, 0, null));
        }
        return parts;
    }

    private List<StoredPart> partsByHour() {
        return sql.list(
                "SELECT series, minute // 60, sum(samples)::DOUBLE, sum(weight)::DOUBLE FROM " + totals() + " AND "
                        + seriesWhere(this::isMixed) + " GROUP BY ALL ORDER BY ALL",
                row -> partOf(seriesOf(row.getInt(1)), row.getDouble(3), row.getDouble(4), row.getLong(2), 0, null));
    }

    private List<StoredPart> partsOfSnapshots(List<StoredSeries> selected) {
        Map<SenderId, Sender> senders = new HashMap<>();
        sql.forEach(
                "SELECT sender, count(DISTINCT " + SNAPSHOT + "), max(" + SNAPSHOT + "), service FROM "
                        + snapshotsTaken() + " GROUP BY service, sender",
                row -> senders.put(
                        new SenderId(row.getString(4), row.getLong(1)),
                        new Sender(row.getString(4), row.getLong(1), row.getLong(2), row.getLong(3))));
        // Of a sum since the start these only show that the sender is there, since no snapshot has the number 0.
        List<StoredPart> parts = selected.stream()
                .map(series -> partOf(
                        series,
                        series.samples(),
                        series.weight(),
                        0,
                        0,
                        senders.get(new SenderId(series.service(), series.sender()))))
                .collect(Collectors.toCollection(ArrayList::new));
        if (view.measure() == Measure.LEVEL) return parts;
        sql.forEach(
                "SELECT series, snapshot, sum(samples)::DOUBLE, sum(weight)::DOUBLE FROM " + totals() + " AND "
                        + selectedSeries() + " AND "
                        + Sql.isIn(
                                "snapshot",
                                senders.values().stream()
                                        .map(Sender::lastSnapshot)
                                        .toList()) + " GROUP BY ALL ORDER BY ALL",
                row -> {
                    StoredSeries series = seriesOf(row.getInt(1));
                    parts.add(partOf(
                            series,
                            row.getDouble(3),
                            row.getDouble(4),
                            0,
                            row.getLong(2),
                            senders.get(new SenderId(series.service(), series.sender()))));
                });
        return parts;
    }

    private Map<Overlaps.Cell, List<Coverage>> coverage() {
        String mixed = seriesWhere(this::isMixed);
        String stored = span.part("coverage", span.from(), span.to()) + " AND " + mixed;
        long rowCount = sql.list(
                        "SELECT count(DISTINCT (minute, series, process)) FROM " + stored, row -> row.getLong(1))
                .getFirst();
        int stepMinutes = rowCount > MAX_COVERAGE_ROWS ? Minutes.HOUR : 1;
        Map<Overlaps.Cell, List<Coverage>> found = new HashMap<>();
        Map<String, Map<String, String>> processes = new HashMap<>();
        Function<Overlaps.Cell, List<Coverage>> listOf = cell -> found.computeIfAbsent(cell, _ -> new ArrayList<>());
        sql.forEach(
                "SELECT series, min(minute), process, min(from_millis), max(to_millis) FROM " + stored
                        + " GROUP BY series, process, minute // " + stepMinutes,
                row -> listOf.apply(cellOf(row))
                        .add(new Coverage(
                                processes.computeIfAbsent(row.getString(3), LabelText::read),
                                row.getLong(4),
                                row.getLong(5),
                                0)));
        sql.forEach(
                "SELECT series, minute FROM " + totals() + " AND " + mixed + " EXCEPT SELECT series, minute FROM "
                        + stored,
                row -> listOf.apply(cellOf(row))
                        .add(Coverage.ofWindow(Minutes.startOf(row.getInt(2)).toEpochMilli())));
        return found;
    }

    /** One stretch stands for all that have the same. */
    private Map<Overlaps.Cell, List<Coverage>> blindspots() {
        if (view.measure() != Measure.CPU_TIME) return Map.of();
        Map<Overlaps.Cell, List<Coverage>> found = new HashMap<>();
        sql.forEach(
                "SELECT min(series), min(minute), min(process) FROM " + span.part("coverage", span.from(), span.to())
                        + " AND " + seriesWhere(series -> !isMixed(series)) + " AND contains(process, '"
                        + Blindspot.LABEL
                        + "') GROUP BY split_part(process, '" + Blindspot.LABEL + "', -1)",
                row -> found.computeIfAbsent(cellOf(row), _ -> new ArrayList<>())
                        .add(new Coverage(LabelText.read(row.getString(3)), 0, 0, 0)));
        return found;
    }

    /** As {@link SampledTime} has it. Counts that came with no coverage leave it unknown. */
    @Nullable
    Duration sampledTime() {
        if (view.measure() != Measure.CPU_TIME) return null;
        String stored = span.part("coverage", span.from(), span.to()) + " AND " + selectedSeries();
        String uncovered = "SELECT series, minute FROM " + totals() + " AND samples > 0 AND " + selectedSeries()
                + " EXCEPT SELECT series, minute FROM " + stored;
        if (sql.list("SELECT count(*) FROM (" + uncovered + ")", row -> row.getLong(1))
                        .getFirst()
                > 0) return null;
        List<String> untimed = sql.list(
                "SELECT DISTINCT process FROM " + stored + " AND contains(process, ?)",
                row -> row.getString(1),
                Coverage.UNTIMED);
        if (untimed.stream().anyMatch(process -> LabelText.read(process).containsKey(Coverage.UNTIMED))) return null;
        return SampledTime.of(sql.list(
                "SELECT min(from_millis), max(to_millis) FROM " + stored + " GROUP BY minute",
                row -> new Coverage(Map.of(), row.getLong(1), row.getLong(2), 0)));
    }

    /** The samples whose stacks are estimates. Totals that lack their weight give them the mean. */
    Map<String, Amount> downSampledByService() {
        Map<String, Amount> amounts = new HashMap<>();
        for (Slice slice : slices) {
            sql.forEach(
                    """
                    SELECT series, sum(down_sampled)::DOUBLE,
                      coalesce(nullif(sum(down_sampled_weight), 0), sum(down_sampled) / nullif(sum(samples), 0) * sum(weight))::DOUBLE
                    FROM %s AND %s GROUP BY series""".formatted(totals(), slice.filter),
                    row -> amounts.merge(
                            seriesOf(row.getInt(1)).service(),
                            slice.factor.times(row.getDouble(2), row.getDouble(3)),
                            Amount::plus));
        }
        return amounts;
    }

    List<Usage> usage() {
        List<Usage> found = new ArrayList<>();
        for (Slice slice : slices) {
            sql.forEach(
                    "SELECT label, value, sum(samples), sum(weight) FROM " + span.rowsOf("usage", "*", slice.filter)
                            + " GROUP BY ALL",
                    row -> found.add(new Usage(
                            row.getString(1), row.getString(2), slice.factor.times((Number) row.getObject(3), (Number)
                                    row.getObject(4)))));
        }
        return found;
    }

    /** From a series and a minute. */
    private Overlaps.Cell cellOf(ResultSet row) throws SQLException {
        StoredSeries series = seriesOf(row.getInt(1));
        return new Overlaps.Cell(series.service(), samplerOf(series), row.getInt(2) / Minutes.HOUR);
    }
}
