package dev.hotline.store.history.clickhouse;

import dev.hotline.model.EventType;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.history.db.Filter;
import dev.hotline.store.history.db.HistoryException;
import dev.hotline.store.history.db.LabelText;
import dev.hotline.store.history.db.Seen;
import dev.hotline.store.history.db.Span;
import dev.hotline.store.history.db.Split;
import dev.hotline.store.history.db.State;
import dev.hotline.store.history.db.StoredSeries;
import dev.hotline.store.history.db.TotalQueries;
import dev.hotline.store.history.db.Totals;
import dev.hotline.store.profile.blend.Sender;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the tables of totals and series. A query that groups by a series' names is given a number for each, which spares the shards a join. */
final class ClickTotals implements TotalQueries {
    private static final String SNAPSHOT =
            "if(snapshot = 0, toInt64(minute) * " + Totals.SNAPSHOTS_PER_MINUTE + ", snapshot)";

    /** The distinct values of something that series have, and an expression for the place of a row's among them. */
    private record Numbered<T>(List<T> values, String expression) {
        static <T> Numbered<T> of(Filter filter, Function<StoredSeries, T> key) {
            Map<T, Integer> places = new LinkedHashMap<>();
            Map<Long, Integer> bySeries = new HashMap<>();
            for (StoredSeries series : filter.series())
                bySeries.put(series.id(), places.computeIfAbsent(key.apply(series), _ -> places.size()));
            return new Numbered<>(List.copyOf(places.keySet()), Terms.lookUp("series", bySeries));
        }

        T read(RowReader row) throws IOException {
            return values.get((int) row.int64());
        }
    }

    private record Sums(int first, int last, double samples, double weight, long longestPeriodNanos) {}

    /** {@code name} is by a split. */
    private record Origin(String service, long sender, String name) {
        static Function<StoredSeries, Origin> by(Split split) {
            return series -> new Origin(series.service(), series.sender(), series.nameBy(split));
        }

        Sender withSnapshotsIn(RowReader row) throws IOException {
            return new Sender(service, sender, row.int64(), row.int64());
        }
    }

    private final ClickReading reading;
    private final Session session;

    ClickTotals(ClickReading reading) {
        this.reading = reading;
        session = reading.session;
    }

    private String rows(Span span, Filter filter) {
        return reading.rowsOf(Table.TOTALS, span, filter);
    }

    @Override
    public List<Seen> services(State state) {
        return session.list(
                "SELECT service, min(first), max(last) FROM (SELECT series, min(minute) AS first, max(minute) AS last FROM "
                        + reading.rowsOf(Table.TOTALS, Span.ofAll(state).whole(), state) + " GROUP BY series) AS times"
                        + " ANY LEFT JOIN (SELECT id AS series, service FROM " + session.nameOf(Table.SERIES)
                        + ") AS names USING series GROUP BY service ORDER BY service",
                row -> Seen.between(row.text(), row.int32(), row.int32()));
    }

    @Override
    public List<StoredSeries> series(Set<String> services, Span span, int maxCount) {
        String ofServices = " FROM " + session.nameOf(Table.SERIES) + " WHERE day >= " + span.firstDay() + " AND day < "
                + span.to() + (services.isEmpty() ? "" : " AND " + Terms.isAnyOf("service", services));
        Map<Long, Sums> sums = new HashMap<>();
        session.forEach(
                "SELECT series, min(minute), max(minute), " + Terms.largeSum("samples") + ", "
                        + Terms.largeSum("weight") + ", max(longest_period) FROM "
                        + reading.rowsOf(Table.TOTALS, span.whole(), span.state())
                        + (services.isEmpty() ? "" : " AND series GLOBAL IN (SELECT id" + ofServices + ")")
                        + " GROUP BY series LIMIT " + maxCount,
                row -> sums.put(
                        row.int64(), new Sums(row.int32(), row.int32(), row.float64(), row.float64(), row.int64())));
        if (sums.isEmpty()) return List.of();
        Function<String, Map<String, String>> labels = LabelText.rememberingReader();
        List<StoredSeries> all = new ArrayList<>();
        // Each writer stores a series once, and the first of those rows tells its arrival.
        session.forEach(
                "SELECT id, service, version, labels, event, unit, measure, uncounted, secondary, sender" + ofServices
                        + " ORDER BY arrival, id",
                row -> {
                    long id = row.int64();
                    String service = row.text();
                    String version = row.text();
                    String labelText = row.text();
                    EventType event = EventType.stated(
                            row.text(), row.text(), Measure.ofLabel(row.text()), row.flag(), row.flag());
                    long sender = row.int64();
                    Sums own = sums.remove(id);
                    if (own != null)
                        all.add(new StoredSeries(
                                id,
                                service,
                                Seen.between(version, own.first, own.last),
                                labels.apply(labelText),
                                event,
                                sender,
                                own.samples,
                                own.weight,
                                own.longestPeriodNanos));
                });
        if (!sums.isEmpty()) throw new HistoryException("a row names a series that the history lacks.");
        return all;
    }

    @Override
    public List<Hour> hours(Span.Part part, State state) {
        return session.list(
                "SELECT min(minute) AS first, max(minute) FROM " + reading.rowsOf(Table.TOTALS, part, state)
                        + " GROUP BY intDiv(minute, 60) ORDER BY first",
                row -> new Hour(row.int32(), row.int32()));
    }

    @Override
    public List<Sum> sums(Span span, Filter filter, Per per) {
        String part = switch (per) {
            case SERIES -> "0 * minute";
            case HOUR -> "intDiv(minute, 60)";
            case SNAPSHOT -> "snapshot";
        };
        return session.list(
                "SELECT series, toInt64(" + part + ") AS part, "
                        + Stream.of("samples", "weight", "down_sampled", "down_sampled_weight")
                                .map(Terms::largeSum)
                                .collect(Collectors.joining(", "))
                        + " FROM " + rows(span, filter) + " GROUP BY series, part",
                row -> new Sum(row.int64(), row.int64(), row.float64(), row.float64(), row.float64(), row.float64()));
    }

    @Override
    public List<Sender> senders(Span span, Filter filter) {
        if (filter.series().isEmpty()) return List.of();
        Numbered<Origin> origins = Numbered.of(filter, Origin.by(Split.NONE));
        return session.list(
                "SELECT " + origins.expression + " AS origin, uniqExact(" + SNAPSHOT + "), max(" + SNAPSHOT + ") FROM "
                        + rows(span, filter) + " AND samples > 0 GROUP BY origin",
                row -> origins.read(row).withSnapshotsIn(row));
    }

    private static String stepOf(long stepMinutes) {
        return "toInt64(intDiv(minute, " + stepMinutes + ")) AS step";
    }

    @Override
    public List<Step> steps(Span span, Filter filter, long stepMinutes, Split split) {
        Numbered<String> names = Numbered.of(filter, series -> series.nameBy(split));
        return session.list(
                "SELECT " + names.expression + " AS name, " + stepOf(stepMinutes) + ", " + Terms.eitherSum("samples")
                        + ", " + Terms.eitherSum("weight") + " FROM " + rows(span, filter) + " GROUP BY name, step",
                row -> new Step(
                        new Cell(names.read(row), row.int64()), Terms.readEitherSum(row), Terms.readEitherSum(row)));
    }

    @Override
    public List<Height> heights(
            Span span, Filter kin, Filter selected, long stepMinutes, Split split, boolean isLevel) {
        if (kin.series().isEmpty()) return List.of();
        Numbered<Origin> origins = Numbered.of(kin, Origin.by(split));
        Numbered<String> units = Numbered.of(kin, series -> series.event().unit());
        String inStep = isLevel ? "sum(%s)" : "argMax(%s, number)";
        return session.list(
                "SELECT origin, count(), max(number), step, event_unit, " + inStep.formatted("own_samples") + ", "
                        + inStep.formatted("own_weight")
                        + " FROM (SELECT origin, step, number, min(unit) AS event_unit, "
                        + Terms.largeSum("samples * is_selected") + " AS own_samples, "
                        + Terms.largeSum("weight * is_selected") + " AS own_weight"
                        + " FROM (SELECT " + origins.expression + " AS origin, " + stepOf(stepMinutes) + ", " + SNAPSHOT
                        + " AS number, " + units.expression + " AS unit, "
                        + ClickReading.conditionOf(selected) + " AS is_selected, samples, weight FROM "
                        + rows(span, kin) + " AND samples > 0)"
                        + " GROUP BY origin, step, number) GROUP BY origin, step, event_unit",
                row -> {
                    Origin origin = origins.read(row);
                    Sender sender = origin.withSnapshotsIn(row);
                    return new Height(
                            new Cell(origin.name, row.int64()), sender, units.read(row), row.float64(), row.float64());
                });
    }
}
