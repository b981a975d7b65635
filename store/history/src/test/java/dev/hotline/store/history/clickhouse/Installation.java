package dev.hotline.store.history.clickhouse;

import dev.hotline.testkit.ClickHouseLab;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicInteger;

/** Histories in a lab's servers. */
record Installation(ClickHouseLab lab) {
    private static final AtomicInteger NAMES = new AtomicInteger();

    private boolean isCluster() {
        return lab.servers().size() > 1;
    }

    ClickHouseAddress addressOf(String database) {
        return new ClickHouseAddress(
                lab.urls(),
                database,
                isCluster() ? ClickHouseLab.CLUSTER : null,
                ClickHouseLab.USER,
                ClickHouseLab.PASSWORD,
                null);
    }

    /** What follows the database's name. */
    String storeOf(String table) {
        return "." + table + (isCluster() ? "_local" : "");
    }

    String newName() {
        return "history" + NAMES.incrementAndGet();
    }

    ClickHouse open(String name, InstantSource clock) {
        ClickHouse database = new ClickHouse(addressOf(name), clock, _ -> {});
        database.prepare();
        return database;
    }
}
