package dev.hotline.store.history.duckdb;

import dev.hotline.store.history.db.HistoryException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Makes the tables, and brings those of an earlier release up to date. */
final class Schema {
    /** Each has a file, {@code schema-N.sql}, that leads to it from the one before. A released one never changes. */
    private static final int VERSION = 3;

    private static final int FIRST_WITHOUT_BOOKS = 3;

    private Schema() {}

    static List<String> migrations() throws IOException {
        List<String> scripts = new ArrayList<>();
        for (int version = 1; version <= VERSION; version++) {
            try (InputStream script =
                    Objects.requireNonNull(Schema.class.getResourceAsStream("schema-" + version + ".sql"))) {
                scripts.add(new String(script.readAllBytes(), StandardCharsets.UTF_8));
            }
        }
        return scripts;
    }

    /** All or nothing. */
    static void migrate(Sql sql, List<String> migrations, Consumer<String> progress) {
        sql.begin();
        sql.run("CREATE TABLE IF NOT EXISTS schema_version AS SELECT 0 AS version");
        int found = sql.list("FROM schema_version", row -> row.getInt(1)).getFirst();
        if (found > migrations.size()) {
            throw new HistoryException("its schema has version " + found + ", and this release reads up to version "
                    + migrations.size() + ". Use the release that wrote it, or a later one.");
        }
        for (int version = found + 1; version <= migrations.size(); version++) {
            sql.run(migrations.get(version - 1));
            if (version == FIRST_WITHOUT_BOOKS) BookMigration.run(sql, progress);
        }
        sql.run("UPDATE schema_version SET version = ?", migrations.size());
        sql.commit();
    }
}
