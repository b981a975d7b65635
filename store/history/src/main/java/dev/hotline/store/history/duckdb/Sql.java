package dev.hotline.store.history.duckdb;

import dev.hotline.store.history.db.HistoryException;
import dev.hotline.store.history.db.QueryLimitException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** One connection, for one thread. Users' text goes in only as parameters. */
final class Sql implements AutoCloseable {
    interface RowAction {
        void accept(ResultSet row) throws SQLException;
    }

    interface RowMapper<T> {
        T apply(ResultSet row) throws SQLException;
    }

    interface Work {
        void run() throws SQLException;
    }

    /** A commit and an appender give the cause without its kind. */
    private static final Pattern OUT_OF_MEMORY =
            Pattern.compile("(?i)out of memory|(allocate|pin) (block|data) of size");

    private final DuckDBConnection connection;
    private final @Nullable Duration patience;
    private final long startNanos = System.nanoTime();
    private boolean inTransaction;

    Sql(DuckDBConnection connection, @Nullable Duration patience) {
        this.connection = connection;
        this.patience = patience;
    }

    /** Another connection to the same database, all of whose work must be done within {@code otherPatience}. */
    Sql another(@Nullable Duration otherPatience) {
        try {
            return new Sql(connection.duplicate(), otherPatience);
        } catch (SQLException e) {
            throw new HistoryException(e);
        }
    }

    /** A condition on whole numbers. The range lets the database skip blocks. */
    static String isIn(String expression, Collection<? extends Number> values) {
        long[] inOrder =
                values.stream().mapToLong(Number::longValue).distinct().sorted().toArray();
        if (inOrder.length == 0) return "false";
        return expression + " BETWEEN " + inOrder[0] + " AND " + inOrder[inOrder.length - 1] + " AND " + expression
                + Arrays.stream(inOrder).mapToObj(Long::toString).collect(Collectors.joining(",", " IN (", ")"));
    }

    /** A parameter that is a list. */
    Object listOf(String type, Collection<?> values) {
        try {
            return connection.createArrayOf(type, values.toArray());
        } catch (SQLException e) {
            throw new HistoryException(e);
        }
    }

    void begin() {
        run("BEGIN");
        inTransaction = true;
    }

    void commit() {
        inTransaction = false;
        run("COMMIT");
    }

    void run(String statement, Object... parameters) {
        attempt(() -> {
            try (PreparedStatement prepared = prepare(statement, parameters)) {
                prepared.execute();
            }
        });
    }

    /** Rows are streamed, so the action may not use this connection. */
    void forEach(String query, RowAction action, Object... parameters) {
        boolean hasOwnTransaction = !inTransaction;
        if (hasOwnTransaction) begin();
        attempt(() -> {
            try (PreparedStatement prepared = prepare(query, parameters);
                    ResultSet rows = prepared.executeQuery()) {
                while (rows.next()) {
                    checkPatience();
                    action.accept(rows);
                }
            }
        });
        checkStreamWasWhole();
        if (hasOwnTransaction) commit();
    }

    /** The driver ends a stream that has failed like a whole one. The only sign is that its transaction is aborted. */
    private void checkStreamWasWhole() {
        try {
            run("SELECT 1");
        } catch (HistoryException e) {
            if (!String.valueOf(e.getMessage()).contains("Current transaction is aborted")) throw e;
            throw new HistoryException("the history's database broke off an answer, as it does when out of memory.");
        }
    }

    <T> List<T> list(String query, RowMapper<T> mapper, Object... parameters) {
        List<T> all = new ArrayList<>();
        forEach(query, row -> all.add(mapper.apply(row)), parameters);
        return all;
    }

    /** Of a query that gives just that. */
    long number(String query) {
        return list(query, row -> row.getLong(1)).getFirst();
    }

    private PreparedStatement prepare(String statement, Object[] parameters) throws SQLException {
        checkPatience();
        PreparedStatement prepared = connection.prepareStatement(statement);
        if (patience != null)
            prepared.setQueryTimeout(
                    (int) patience.minusNanos(System.nanoTime() - startNanos).toSeconds() + 1);
        for (int at = 0; at < parameters.length; at++) prepared.setObject(at + 1, parameters[at]);
        return prepared;
    }

    /** False while a transaction is open that began before the last commit, since it may read what that replaced. */
    boolean tryCheckpoint() {
        try {
            run("CHECKPOINT");
            return true;
        } catch (HistoryException e) {
            if (String.valueOf(e.getMessage()).contains("Cannot CHECKPOINT: there are other")) return false;
            throw e;
        }
    }

    /** It joins the open transaction only if a statement has run in that. */
    DuckDBAppender appender(String table) throws SQLException {
        return connection.createAppender(table);
    }

    void attempt(Work work) {
        try {
            work.run();
        } catch (SQLException e) {
            checkPatience();
            String message = String.valueOf(e.getMessage());
            if (!OUT_OF_MEMORY.matcher(message).find() || message.contains("FATAL Error"))
                throw new HistoryException(e);
            if (patience != null) throw QueryLimitException.ofMemory();
            // Queries share the memory, and soon give it back.
            throw HistoryException.passing("The history's database is out of memory: "
                    + message.lines().findFirst().orElse("") + " If that goes on, raise --history-memory.");
        }
    }

    private void checkPatience() {
        if (patience != null && System.nanoTime() - startNanos > patience.toNanos())
            throw QueryLimitException.ofTime(patience);
    }

    /** What is not committed is undone. */
    @Override
    public void close() {
        attempt(connection::close);
    }
}
