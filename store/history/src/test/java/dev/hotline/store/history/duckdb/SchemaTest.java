package dev.hotline.store.history.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotline.store.history.History;
import dev.hotline.store.history.db.HistoryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchemaTest {
    @TempDir
    Path folder;

    private void migrate(String... more) throws Exception {
        try (Sql sql = connect()) {
            Schema.migrate(
                    sql,
                    Stream.concat(Schema.migrations().stream(), Stream.of(more)).toList(),
                    _ -> {});
        }
    }

    private Sql connect() throws SQLException {
        return new Sql(
                (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:" + folder.resolve(DuckDb.FILE_NAME)),
                null);
    }

    @Test
    void eachMigrationRunsOnceAndAFailedOneChangesNothing() throws Exception {
        String step = "UPDATE state SET batch = batch + 5";
        migrate();
        assertThatThrownBy(() -> migrate(step, "DROP TABLE absent")).isInstanceOf(HistoryException.class);
        migrate(step);
        migrate(step);

        try (Sql sql = connect()) {
            assertThat(Batches.last(Batches.readState(sql))).isEqualTo(5);
        }
    }

    @Test
    void historyOfALaterReleaseIsRefusedByItsVersion() throws Exception {
        migrate("CREATE TABLE later (id INTEGER)");

        assertThatThrownBy(() -> new History(DuckDb.open(folder, 1 << 28, _ -> {})))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll("history.duckdb", "version 4", "up to version 3");
    }

    @Test
    void otherFileIsRefusedAndKept() throws IOException {
        Path file = Files.writeString(folder.resolve(DuckDb.FILE_NAME), "notes ".repeat(5000));

        assertThatThrownBy(() -> new History(DuckDb.open(folder, 1 << 28, _ -> {})))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll(file.toString(), "cannot open it as a history");
        assertThat(file).hasSize(30_000);
    }
}
