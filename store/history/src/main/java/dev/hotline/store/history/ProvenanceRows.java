package dev.hotline.store.history;

import dev.hotline.model.Provenance;
import dev.hotline.model.SampleSelection;
import dev.hotline.protocol.replay.ReplayException;
import dev.hotline.protocol.replay.ReplayPlan;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;

/** A {@link Provenance} as a row of the table {@code provenance}, and the plan of a replay from such rows. */
final class ProvenanceRows {
    /** The numbers are as {@link ReplayPlan#shortfall} takes them. */
    record Planned(ReplayPlan plan, long countedSamples, long tracedSamples) {}

    private ProvenanceRows() {}

    /** For a row that has its minute, batch and series. */
    static void append(DuckDBAppender row, Provenance source) throws SQLException {
        row.append(Minutes.at(source.openedMillis())).append(source.partition());
        row.append(source.epoch().getMostSignificantBits())
                .append(source.epoch().getLeastSignificantBits());
        row.append(LabelText.of(source.labels()))
                .append(LabelText.of(source.sampleLabels().stream().collect(Collectors.toMap(name -> name, _ -> ""))));
        row.append(source.samples())
                .append(toArray(source.batchOffsets()))
                .append(toArray(source.codeOffsets()))
                .endRow();
    }

    private static long[] toArray(List<Long> offsets) {
        return offsets.stream().mapToLong(Long::longValue).toArray();
    }

    static Planned plan(Sql sql, State state, SampleSelection samples, List<StoredSeries> selected) {
        Span span = new Span(
                Minutes.at(samples.fromMillis()), Minutes.atOrAfter(Instant.ofEpochMilli(samples.toMillis())), state);
        String inWindows = " AND " + StoredSeries.filterOf(selected);
        String rows = span.part("provenance", span.from(), span.to()) + inWindows;
        long countedSamples = sumOfSamples(sql, span.part("totals", span.from(), span.to()) + inWindows);
        long tracedSamples = sumOfSamples(sql, rows);
        if (tracedSamples == 0 && countedSamples > 0 && span.from() < state.minutesFrom())
            throw new ReplayException("A replay goes back only as far as the history keeps minutes, which is to "
                    + Minutes.startOf(state.minutesFrom()) + ". Choose a later time range.");

        ReplayPlan plan = new ReplayPlan(samples);
        // The database leaves out most of the processes that the plan would, and sooner.
        List<String> parameters = new ArrayList<>();
        StringBuilder mayMatch = new StringBuilder();
        samples.labels().forEach((name, value) -> {
            if (value.isEmpty() || name.equals(SampleSelection.THREAD)) return;
            mayMatch.append(
                    " AND (contains(labels, ?) OR sample_labels <> '{}' AND (contains(sample_labels, ?) OR contains(sample_labels, ?)))");
            parameters.addAll(List.of(
                    LabelText.partOf(name, value),
                    LabelText.partOf(name, ""),
                    LabelText.partOf(Provenance.ANY_LABEL, "")));
        });
        forEach(sql, rows + mayMatch, plan::addBatches, parameters.toArray());
        if (!plan.epochs().isEmpty())
            forEach(
                    sql,
                    "provenance WHERE batch <= " + state.batch() + " AND len(code_offsets) > 0 AND "
                            + Sql.isIn(
                                    "opened",
                                    plan.epochs().values().stream()
                                            .map(Minutes::at)
                                            .toList()) + " AND "
                            + Sql.isIn(
                                    "epoch_low",
                                    plan.epochs().keySet().stream()
                                            .map(UUID::getLeastSignificantBits)
                                            .toList()),
                    plan::addCode);
        return new Planned(plan, countedSamples, tracedSamples);
    }

    private static long sumOfSamples(Sql sql, String tableAndFilter) {
        return sql.list("SELECT coalesce(sum(samples), 0)::DOUBLE FROM " + tableAndFilter, row ->
                        (long) row.getDouble(1))
                .getFirst();
    }

    private static void forEach(Sql sql, String tableAndFilter, Consumer<Provenance> action, Object... parameters) {
        Map<String, Map<String, String>> labels = new HashMap<>();
        sql.forEach(
                "SELECT partition, epoch_high, epoch_low, opened, labels, sample_labels, samples, batch_offsets, code_offsets FROM "
                        + tableAndFilter,
                row -> action.accept(new Provenance(
                        row.getInt(1),
                        new UUID(row.getLong(2), row.getLong(3)),
                        Minutes.startOf(row.getInt(4)).toEpochMilli(),
                        labels.computeIfAbsent(row.getString(5), LabelText::read),
                        labels.computeIfAbsent(row.getString(6), LabelText::read)
                                .keySet(),
                        row.getLong(7),
                        offsetsIn(row, 8),
                        offsetsIn(row, 9))),
                parameters);
    }

    private static List<Long> offsetsIn(ResultSet row, int column) throws SQLException {
        return Stream.of((Object[]) row.getArray(column).getArray())
                .map(Long.class::cast)
                .toList();
    }
}
