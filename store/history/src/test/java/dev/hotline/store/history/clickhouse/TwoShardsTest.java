package dev.hotline.store.history.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hotline.store.history.History;
import dev.hotline.store.history.HistoryWriter;
import dev.hotline.store.history.Samples;
import dev.hotline.store.history.db.HistoryException;
import dev.hotline.testkit.ClickHouseLab;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Debian's server, as two shards with no ZooKeeper. */
class TwoShardsTest extends OnClickHouse {
    @Override
    ClickHouseLab start(Path folder) throws IOException {
        assumeTrue(ClickHouseLab.hasServer(), "it needs clickhouse-server and zookeeper");
        return ClickHouseLab.start(folder, 2, 1);
    }

    @Test
    void shardThatIsAddedTakesNewRowsAndTheOldOnesStay(@TempDir Path folder) throws IOException {
        try (ClickHouseLab lab = start(folder)) {
            ClickHouseLab.Node first = lab.servers().getFirst();
            Path config = folder.resolve("server-0/config.xml");
            String withBoth = Files.readString(config);
            String withOne = withBoth.replaceFirst("</shard><shard>.*?</shard>", "</shard>");
            Samples samples = new Samples(1, 30);
            long total = 0;
            for (List<URI> urls : List.of(List.of(first.url()), lab.urls())) {
                first.kill();
                Files.writeString(config, urls.size() == 1 ? withOne : withBoth);
                first.start();
                ClickHouseAddress address = new ClickHouseAddress(
                        urls, "grown", ClickHouseLab.CLUSTER, ClickHouseLab.USER, ClickHouseLab.PASSWORD, null);
                try (ClickHouse database = new ClickHouse(address, InstantSource.system(), _ -> {});
                        History history = new History(database)) {
                    database.prepare();
                    try (HistoryWriter writer = history.writer(_ -> {})) {
                        for (int minute = 0; minute < 10; minute++, total += 100) {
                            samples.add(Samples.minute(minute), 100, writer);
                            writer.commit(Map.of());
                        }
                    }
                    assertThat(Samples.samplesIn(history, Samples.START, Samples.minute(10)))
                            .isEqualTo(total);
                    assertThat(lab.ask("SELECT sum(self) FROM grown.lines")).isEqualTo(Long.toString(total));
                }
            }
            assertThat(Long.parseLong(lab.servers().getLast().ask("SELECT sum(self) FROM grown.minute_lines_local")))
                    .isBetween(1L, 999L);
        }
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
