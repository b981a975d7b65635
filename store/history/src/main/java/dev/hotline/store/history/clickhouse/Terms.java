package dev.hotline.store.history.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Collectors;

/** Pieces of ClickHouse's SQL, in forms that its versions from 18.16 on all take. */
final class Terms {
    /** A sum of whole numbers wraps round with no word, so the same sum in floating point tells whether it has. */
    private static final String FITS = "sum(toFloat64(%1$s)) < 9.2233720368e18";

    private Terms() {}

    /** Old servers have no parameters. In hexadecimal, no text can be taken for SQL. */
    static String text(String value) {
        return "unhex('" + HexFormat.of().formatHex(value.getBytes(UTF_8)) + "')";
    }

    static String contains(String column, String value) {
        return "position(" + column + ", " + text(value) + ") > 0";
    }

    /** For a filter's few names. */
    static String isAnyOf(String column, Collection<String> values) {
        return values.isEmpty()
                ? "0"
                : "has(" + values.stream().map(Terms::text).collect(Collectors.joining(", ", "[", "]")) + ", " + column
                        + ")";
    }

    static String isIn(String expression, Collection<? extends Number> values) {
        return values.isEmpty() ? "0" : expression + " IN (" + listOf(values) + ")";
    }

    private static String listOf(Collection<? extends Number> values) {
        return values.stream().map(Number::toString).distinct().collect(Collectors.joining(","));
    }

    /** An Int64, which is 0 for a key that the map lacks. No key or value is negative. */
    static String lookUp(String expression, Map<Long, ? extends Number> values) {
        if (values.isEmpty()) return "toInt64(0)";
        return "toInt64(transform(" + expression + ", [" + listOf(values.keySet()) + "], ["
                + values.values().stream().map(Number::toString).collect(Collectors.joining(",")) + "], 0))";
    }

    /** An Int64, which stops at the largest. */
    static String sum(String expression) {
        return ("if(" + FITS + ", sum(%1$s), toInt64(" + Long.MAX_VALUE + "))").formatted(expression);
    }

    /** A Float64, which is rounded only once where the sum fits a long. */
    static String largeSum(String expression) {
        return ("if(" + FITS + ", toFloat64(sum(%1$s)), sum(toFloat64(%1$s)))").formatted(expression);
    }

    /** Two columns, for {@link #readEitherSum}. */
    static String eitherSum(String expression) {
        return sum(expression) + ", " + largeSum(expression);
    }

    static Number readEitherSum(RowReader row) throws IOException {
        long exact = row.int64();
        double large = row.float64();
        if (exact == Long.MAX_VALUE) return large;
        return exact;
    }
}
