package dev.hotline.store.history.clickhouse;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.store.history.db.HistoryException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What a history knows of itself. A fact is only ever added, so that several servers can note theirs at once, and every shard gets it. */
final class Facts {
    static final String SCHEMA = "schema";
    static final String ID = "id";
    static final String COPY_BEGUN = "copy begun";
    static final String COPY_DONE = "copy done";
    static final String HALF_COPIED =
            "A copy into the database has begun and not ended. Let `hotline history copy` finish, or run it again.";

    /** Empty for one server. */
    static final String CLUSTER = "cluster";

    /** The value is a number of {@link Layout#slotCount slots}. The second is noted once the first is in them all. */
    private static final String SLOTS = "slots";

    private static final String SLOTS_FILLED = "slots filled";

    private record Fact(String name, String value, int slot) {}

    private final List<Fact> all = new ArrayList<>();

    /** There are none before the tables are made. */
    Facts(Session session, Layout layout) {
        try {
            session.read(
                    "SELECT DISTINCT name, value, slot FROM " + session.nameOf(Table.FACTS),
                    row -> all.add(new Fact(row.text(), row.text(), row.int32())));
        } catch (IOException e) {
            if (!(e instanceof Servers.Failure failure && failure.lacksTable())) throw session.failure(e);
        }
        String tables = "the tables in " + session.databaseName();
        if (schemaVersion() > ClickSchema.VERSION)
            throw new HistoryException(
                    tables + " have version " + schemaVersion() + ", and this release reads up to version "
                            + ClickSchema.VERSION + ". Use the release that wrote them, or a later one.");
        for (String cluster : valuesOf(CLUSTER)) {
            if (!cluster.equals(requireNonNullElse(layout.cluster(), "")))
                throw new HistoryException(tables + " were made "
                        + (cluster.isEmpty()
                                ? "for one server, so leave out --clickhouse-cluster."
                                : "with --clickhouse-cluster " + cluster + ", so give that."));
        }
    }

    static void note(Session session, Layout layout, String name, String value) {
        RowWriter rows = new RowWriter();
        for (int slot = 0; slot < layout.slotCount(); slot++)
            rows.text(name).text(value).int32(slot);
        session.insert(Table.FACTS, rows);
    }

    /** Each once. */
    List<String> valuesOf(String name) {
        return all.stream()
                .filter(fact -> fact.name.equals(name))
                .map(Fact::value)
                .distinct()
                .toList();
    }

    /** 0 if there are no tables. */
    int schemaVersion() {
        return valuesOf(SCHEMA).stream().mapToInt(Integer::parseInt).max().orElse(0);
    }

    boolean isHalfCopied() {
        return !valuesOf(COPY_BEGUN).isEmpty() && valuesOf(COPY_DONE).isEmpty();
    }

    /** Leaves a mark on every shard that there is now, by which its loss will show. */
    void markShards(Session session, Layout layout) {
        String count = Integer.toString(layout.slotCount());
        if (valuesOf(SLOTS_FILLED).contains(count)) return;
        note(session, layout, SLOTS, count);
        note(session, layout, SLOTS_FILLED, count);
    }

    /** A shard that comes back empty looks like a new one, but for its missing mark. */
    void checkShards() {
        for (String count : valuesOf(SLOTS_FILLED)) {
            if (all.stream()
                            .filter(fact -> fact.name.equals(SLOTS) && fact.value.equals(count))
                            .count()
                    < Integer.parseInt(count))
                throw HistoryException.passing(
                        "A shard of ClickHouse has lost its rows, or has left the cluster, so every sum would be too low."
                                + " Bring it back, or start a new history with --clickhouse-database.");
        }
    }
}
