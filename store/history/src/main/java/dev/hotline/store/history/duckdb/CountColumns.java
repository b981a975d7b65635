package dev.hotline.store.history.duckdb;

import dev.hotline.model.Counts;
import dev.hotline.store.history.db.CountFields;
import dev.hotline.store.profile.blend.Factor;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.duckdb.DuckDBAppender;

/** The columns that hold a row's {@link Counts}. */
final class CountColumns {
    /** For where the totals show that they fit. What was shed is in no total, and stops at the largest number. */
    static final String SUMS = CountFields.each(CountColumns::sumOf);

    private static final String LARGE_SUMS = CountFields.each(name -> "sum(" + name + ")::DOUBLE");

    private CountColumns() {}

    static String sumOf(String column) {
        return "coalesce(try_cast(sum(" + column + ") AS BIGINT), " + Long.MAX_VALUE + ")";
    }

    static DuckDBAppender append(DuckDBAppender row, Counts counts) throws SQLException {
        for (long field : CountFields.of(counts)) row.append(field);
        return row;
    }

    static String sumsFor(Factor factor) {
        return factor.equals(Factor.ONE) ? SUMS : LARGE_SUMS;
    }

    /** From {@link #sumsFor} that factor, which start at column {@code first}. */
    static Counts read(ResultSet row, int first, Factor factor) throws SQLException {
        if (factor.equals(Factor.ONE)) {
            long[] fields = new long[CountFields.NAMES.size()];
            for (int at = 0; at < fields.length; at++) fields[at] = row.getLong(first + at);
            return CountFields.countsOf(fields);
        }
        double[] fields = new double[CountFields.NAMES.size()];
        for (int at = 0; at < fields.length; at++) fields[at] = row.getDouble(first + at);
        return CountFields.countsOf(fields, factor);
    }
}
