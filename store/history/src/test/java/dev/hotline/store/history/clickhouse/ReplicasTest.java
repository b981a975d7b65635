package dev.hotline.store.history.clickhouse;

import static dev.hotline.store.history.Samples.START;
import static dev.hotline.store.history.Samples.minute;
import static dev.hotline.store.history.Samples.samplesIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hotline.store.history.History;
import dev.hotline.store.history.HistoryWriter;
import dev.hotline.store.history.Retention;
import dev.hotline.store.history.Samples;
import dev.hotline.store.history.db.HistoryException;
import dev.hotline.testkit.ClickHouseLab;
import dev.hotline.testkit.Live;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Debian's server, as one shard of two replicas with ZooKeeper. */
@Live
class ReplicasTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private static long samplesOrNone(History history) {
        try {
            return samplesIn(history, START, minute(600));
        } catch (HistoryException e) {
            assertThat(e.isPassing()).as(e.getMessage()).isTrue();
            return -1;
        }
    }

    private static void awaitSamples(History history, long expected, Long... meanwhile) {
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(500)).until(() -> {
            long found = samplesOrNone(history);
            if (found != expected) assertThat(found).isIn((Object[]) meanwhile);
            return found == expected;
        });
    }

    /** It is ClickHouse's default. */
    @Test
    void clusterWithNoInternalReplicationStoresNothingTwice(@TempDir Path folder) throws IOException {
        assumeTrue(ClickHouseLab.hasServer(), "it needs clickhouse-server and zookeeper");
        try (ClickHouseLab lab = ClickHouseLab.start(folder, 1, 2, /* replicatesInternally= */ false);
                History history = new History(new Installation(lab).open("twice", InstantSource.system()));
                HistoryWriter writer = history.writer(_ -> {})) {
            new Samples(1, 30).add(minute(0), 10, writer);
            writer.commit(Map.of());
            awaitSamples(history, 10, 0L);
        }
    }

    @Test
    void replicaThatLagsOrHasLostZooKeeperGivesNoLowSum(@TempDir Path folder) throws IOException {
        assumeTrue(ClickHouseLab.hasServer(), "it needs clickhouse-server and zookeeper");
        Samples samples = new Samples(1, 30);
        try (ClickHouseLab lab = ClickHouseLab.start(folder, 1, 2)) {
            Installation installation = new Installation(lab);
            String name = installation.newName();
            try (History history = new History(installation.open(name, InstantSource.system()));
                    HistoryWriter writer = history.writer(_ -> {})) {
                String lines = name + ".minute_lines_local";
                lab.servers().forEach(server -> server.ask("SYSTEM STOP FETCHES " + lines));
                samples.add(minute(0), 10, writer);
                samples.add(minute(590), 100, writer);
                writer.commit(Map.of());
                int written = lab.ask("SELECT sum(self) FROM " + lines).equals("110") ? 0 : 1;
                ClickHouseLab.Node current = lab.servers().get(written);
                ClickHouseLab.Node lagging = lab.servers().get(1 - written);
                awaitSamples(history, 110, 0L);
                assertThat(lagging.ask("SELECT sum(self) FROM " + name + ".lines"))
                        .isEqualTo("110");

                current.kill();
                assertThat(samplesOrNone(history)).isEqualTo(-1);
                assertThatThrownBy(() -> lagging.ask("SELECT sum(self) FROM " + name + ".lines"))
                        .hasMessageContaining("up-to-date replicas");

                current.start();
                lagging.ask("SYSTEM START FETCHES " + lines);
                awaitSamples(history, 110, -1L);
                lagging.ask("SYSTEM SYNC REPLICA " + lines);
                history.upkeep(new Retention(Duration.ofDays(1), Duration.ofHours(1), Long.MAX_VALUE), _ -> {})
                        .run(minute(600));
                await().atMost(PATIENCE)
                        .until(() -> lagging.ask("SELECT sum(self) FROM " + name + ".lines WHERE window_seconds = 3600")
                                .equals("10"));
                current.kill();
                awaitSamples(history, 110, -1L);

                lab.zooKeeper().kill();
                assertThat(samplesOrNone(history)).isEqualTo(-1);
            }
        }
    }
}
