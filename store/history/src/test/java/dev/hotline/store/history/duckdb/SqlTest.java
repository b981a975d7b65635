package dev.hotline.store.history.duckdb;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotline.store.history.db.HistoryException;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.duckdb.DuckDBConnection;
import org.junit.jupiter.api.Test;

class SqlTest {
    @Test
    void failureInMidStreamIsNotTheEndOfTheRows() throws SQLException {
        try (Sql sql = new Sql(
                DriverManager.getConnection("jdbc:duckdb:;jdbc_stream_results=true")
                        .unwrap(DuckDBConnection.class),
                null)) {
            assertThatThrownBy(() -> sql.forEach(
                            "SELECT CASE WHEN i < 1000000 THEN i ELSE error('late') END FROM range(1100000) t(i)",
                            _ -> {}))
                    .isInstanceOf(HistoryException.class)
                    .hasMessageContaining("broke off an answer");
        }
    }
}
