package dev.hotline.store.history.duckdb;

import dev.hotline.model.Provenance;
import dev.hotline.store.history.db.LabelText;
import dev.hotline.store.history.db.Minutes;
import dev.hotline.store.history.db.StoredProvenance;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;

/** A {@link Provenance} as a row of the table {@code provenance}. */
final class ProvenanceRows {
    private ProvenanceRows() {}

    /** For a row that has its minute, batch and series. */
    static DuckDBAppender append(DuckDBAppender row, Provenance source) throws SQLException {
        row.append(Minutes.at(source.openedMillis())).append(source.partition());
        row.append(source.epoch().getMostSignificantBits())
                .append(source.epoch().getLeastSignificantBits());
        row.append(LabelText.of(source.labels())).append(StoredProvenance.ofNames(source.sampleLabels()));
        return row.append(source.samples())
                .append(toArray(source.batchOffsets()))
                .append(toArray(source.codeOffsets()));
    }

    private static long[] toArray(List<Long> offsets) {
        return offsets.stream().mapToLong(Long::longValue).toArray();
    }

    /** For whole rows. */
    static Sql.RowMapper<Provenance> reader() {
        Function<String, Map<String, String>> labels = LabelText.rememberingReader();
        return row -> new Provenance(
                row.getInt(5),
                new UUID(row.getLong(6), row.getLong(7)),
                Minutes.startOf(row.getInt(4)).toEpochMilli(),
                labels.apply(row.getString(8)),
                labels.apply(row.getString(9)).keySet(),
                row.getLong(10),
                offsetsIn(row, 11),
                offsetsIn(row, 12));
    }

    private static List<Long> offsetsIn(ResultSet row, int column) throws SQLException {
        return Stream.of((Object[]) row.getArray(column).getArray())
                .map(Long.class::cast)
                .toList();
    }
}
