package dev.hotline.store.history.duckdb;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.duckdb.DuckDBAppender;

/** The appenders of one transaction, in which a statement has already run. */
final class Appenders {
    private final Sql sql;
    private final Map<String, DuckDBAppender> byTable = new HashMap<>();

    Appenders(Sql sql) {
        this.sql = sql;
    }

    DuckDBAppender of(String table) throws SQLException {
        DuckDBAppender appender = byTable.get(table);
        if (appender == null) {
            appender = sql.appender(table);
            byTable.put(table, appender);
        }
        return appender;
    }

    /** Puts their rows into the transaction. */
    void finish() throws SQLException {
        for (DuckDBAppender appender : byTable.values()) {
            // Closing alone would keep silent about a failure.
            appender.flush();
            appender.close();
        }
        byTable.clear();
    }
}
