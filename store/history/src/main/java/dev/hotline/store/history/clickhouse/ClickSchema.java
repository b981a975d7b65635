package dev.hotline.store.history.clickhouse;

import java.util.ArrayList;
import java.util.List;

/** Makes the tables and the view. ClickHouse has no transaction for that, so every step may run again, also from two servers at once. */
final class ClickSchema {
    static final int VERSION = 1;

    private ClickSchema() {}

    static void make(Session session, Layout layout) {
        layout.alter(session, "CREATE DATABASE IF NOT EXISTS " + session.database(), "");
        layout.alter(
                session,
                "CREATE VIEW IF NOT EXISTS " + session.database() + ".seed",
                "AS SELECT toInt64(" + ClickHouse.newId() + ") AS id");
        for (Table table : Table.values()) {
            if (table == Table.FACTS)
                layout.alter(
                        session,
                        "CREATE VIEW IF NOT EXISTS " + session.database() + ".lines",
                        "AS " + LinesView.query(session, layout));
            String columns = "(" + table.columns + ") ENGINE = ";
            layout.alter(
                    session,
                    "CREATE TABLE IF NOT EXISTS " + layout.storeOf(session, table),
                    columns + engineOf(session, layout, table));
            if (layout.cluster() != null)
                layout.alter(
                        session,
                        "CREATE TABLE IF NOT EXISTS " + session.nameOf(table),
                        columns
                                + "Distributed(`%s`, %s, %s_local, %s)"
                                        .formatted(
                                                layout.cluster(),
                                                session.database(),
                                                table.sqlName(),
                                                table.shardingKey));
        }
    }

    /** A random number that all servers agree on though they start at once, since a view is made only once. */
    static long seed(Session session, Layout layout) {
        return session.number("SELECT min(id) FROM " + layout.onEachShard(session.database() + ".seed"));
    }

    private static String engineOf(Session session, Layout layout, Table table) {
        List<String> arguments = new ArrayList<>(table.engineArguments());
        if (layout.isReplicated())
            arguments.addAll(
                    0,
                    List.of(
                            "'/clickhouse/tables/{shard}/" + session.databaseName() + "/" + table.sqlName() + "'",
                            "'{replica}'"));
        return (layout.isReplicated() ? "Replicated" : "") + table.engine() + "(" + String.join(", ", arguments) + ")"
                + (table.life.partition() == null ? "" : " PARTITION BY " + table.life.partition())
                + " ORDER BY (" + table.order + ") SETTINGS index_granularity = " + table.granuleRows();
    }
}
