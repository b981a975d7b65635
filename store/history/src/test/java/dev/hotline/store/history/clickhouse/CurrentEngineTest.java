package dev.hotline.store.history.clickhouse;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hotline.testkit.ClickHouseLab;
import java.io.IOException;
import java.nio.file.Path;

/** The current engine, from chDB, as one server. */
class CurrentEngineTest extends OnClickHouse {
    @Override
    ClickHouseLab start(Path folder) throws IOException {
        assumeTrue(ClickHouseLab.hasChdb(), "it needs chdb from npm in target/chdb");
        return ClickHouseLab.startChdb(folder);
    }
}
