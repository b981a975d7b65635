package dev.hotline.store.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
                (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:" + folder.resolve(History.FILE_NAME)),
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
            assertThat(State.read(sql).batch()).isEqualTo(5);
        }
    }

    @Test
    void historyOfALaterReleaseIsRefusedByItsVersion() throws Exception {
        migrate("CREATE TABLE later (id INTEGER)");

        assertThatThrownBy(() -> History.open(folder, 1 << 28, _ -> {}))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll("history.duckdb", "version 4", "up to version 3");
    }

    @Test
    void otherFileIsRefusedAndKept() throws IOException {
        Path file = Files.writeString(folder.resolve(History.FILE_NAME), "notes ".repeat(5000));

        assertThatThrownBy(() -> History.open(folder, 1 << 28, _ -> {}))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll(file.toString(), "cannot open it as a history");
        assertThat(file).hasSize(30_000);
    }
}
