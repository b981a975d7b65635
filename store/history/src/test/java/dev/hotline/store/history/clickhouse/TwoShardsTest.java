package dev.hotline.store.history.clickhouse;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hotline.store.history.History;
import dev.hotline.store.history.Samples;
import dev.hotline.store.history.db.HistoryException;
import dev.hotline.testkit.ClickHouseLab;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;

/** Debian's server, as two shards with no ZooKeeper. */
class TwoShardsTest extends OnClickHouse {
    @Override
    ClickHouseLab start(Path folder) throws IOException {
        assumeTrue(ClickHouseLab.hasServer(), "it needs clickhouse-server and zookeeper");
        return ClickHouseLab.start(folder, 2, 1);
    }

    @Test
    void shardThatComesBackEmptyIsNotTakenForANewOne() {
        String name = installation.newName();
        try (ClickHouse database = installation.open(name, InstantSource.system());
                History history = new History(database)) {
            installation.lab().servers().getLast().ask("DROP DATABASE " + name);
            assertThatThrownBy(database::prepare).hasMessageContaining("has lost its rows");
            assertThatThrownBy(() -> Samples.samplesIn(history, Samples.START, Samples.minute(1)))
                    .isInstanceOf(HistoryException.class);
        }
    }
}
