package dev.hotline.store.history;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.store.profile.blend.Factor;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.duckdb.DuckDBAppender;

/** The columns that hold a row's {@link Counts}, in the order of the tables. */
final class CountColumns {
    static final List<String> NAMES = List.of(
            "self",
            "charged",
            "total",
            "self_weight",
            "charged_weight",
            "total_weight",
            "unconfirmed",
            "broken",
            "shed",
            "unconfirmed_weight",
            "broken_weight",
            "shed_weight");

    /** For where the totals show that they fit. What was shed is in no total, and stops at the largest number. */
    static final String SUMS = sums(sumOf("%s"));

    private static final String LARGE_SUMS = sums("sum(%s)::DOUBLE");

    private CountColumns() {}

    static String sumOf(String column) {
        return "coalesce(try_cast(sum(" + column + ") AS BIGINT), " + Long.MAX_VALUE + ")";
    }

    private static String sums(String pattern) {
        return NAMES.stream().map(name -> pattern.replace("%s", name)).collect(Collectors.joining(", "));
    }

    static DuckDBAppender append(DuckDBAppender row, Counts counts) throws SQLException {
        row.append(counts.self()).append(counts.charged()).append(counts.total());
        row.append(counts.selfWeight()).append(counts.chargedWeight()).append(counts.totalWeight());
        row.append(counts.unconfirmed().samples())
                .append(counts.broken().samples())
                .append(counts.shed().samples());
        return row.append(counts.unconfirmed().weight())
                .append(counts.broken().weight())
                .append(counts.shed().weight());
    }

    /** Sums that are still to be scaled may pass a long. */
    static String sumsFor(Factor factor) {
        return factor.equals(Factor.ONE) ? SUMS : LARGE_SUMS;
    }

    /** From {@link #sumsFor} that factor, which start at column {@code first}. */
    static Counts read(ResultSet row, int first, Factor factor) throws SQLException {
        Amount self = amount(row, first, factor);
        Amount charged = amount(row, first + 1, factor);
        Amount total = amount(row, first + 2, factor);
        return new Counts(
                        self.samples(),
                        charged.samples(),
                        total.samples(),
                        self.weight(),
                        charged.weight(),
                        total.weight())
                .withDoubts(
                        amount(row, first + 6, factor), amount(row, first + 7, factor), amount(row, first + 8, factor));
    }

    /** Each count has its weight three columns on. */
    private static Amount amount(ResultSet row, int column, Factor factor) throws SQLException {
        return factor.equals(Factor.ONE)
                ? new Amount(row.getLong(column), row.getLong(column + 3))
                : factor.times(row.getDouble(column), row.getDouble(column + 3));
    }
}
