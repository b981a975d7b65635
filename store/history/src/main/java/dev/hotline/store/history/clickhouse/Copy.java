package dev.hotline.store.history.clickhouse;

import com.google.protobuf.ByteString;
import dev.hotline.protocol.table.TableName;
import dev.hotline.store.history.db.HistoryException;
import dev.hotline.store.history.db.Referee;
import dev.hotline.store.history.db.State;
import dev.hotline.store.history.duckdb.DuckDb;
import dev.hotline.store.history.duckdb.DuckDump;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Copies a DuckDB history into a database that has none, with its offsets. Until it has ended no server writes there, so
 * a run after a failure can empty the tables and start again.
 */
public final class Copy {
    private Copy() {}

    /** Returns false if that very history was copied before. {@code onStep} hears what is being copied. */
    public static boolean run(DuckDb from, ClickHouse to, Consumer<String> onStep) {
        Layout layout = to.survey();
        Session session = to.sessionIn(layout);
        Facts facts = to.makeTables(session, layout);
        try (DuckDump dump = new DuckDump(from)) {
            String print = fingerprintOf(dump);
            if (facts.valuesOf(Facts.COPY_DONE).contains(print)) return false;
            if (facts.isHalfCopied()) {
                onStep.accept("all over again, since an earlier copy did not end");
                for (Table table : Table.values()) {
                    if (table != Table.FACTS)
                        layout.alter(session, "TRUNCATE TABLE " + layout.storeOf(session, table), "");
                }
            } else if (!facts.valuesOf(Facts.ID).isEmpty()
                    || !facts.valuesOf(Facts.COPY_DONE).isEmpty()) {
                throw new HistoryException(
                        "the database " + session.databaseName() + " of " + to.servers.address
                                + " has a history already. Name another with --clickhouse-database, or stop its servers and drop it.");
            }
            Facts.note(session, layout, Facts.COPY_BEGUN, print);
            copy(dump, session, to.clock, onStep);
            facts.markShards(session, layout);
            Facts.note(session, layout, Facts.COPY_DONE, print);
            return true;
        }
    }

    private static void copy(DuckDump dump, Session session, InstantSource clock, Consumer<String> onStep) {
        ClickAppending rolledUp = new ClickAppending(session, Referee.NONE, () -> 0, clock);
        ClickAppending later = new ClickAppending(session, Referee.NONE, () -> 0, clock);
        dump.copyTo(rolledUp, later, onStep);
        rolledUp.commit(Map.of());
        later.commit(dump.offsets);
        State state = dump.state;
        new Round(
                        /* generation= */ 1,
                        ClickHouse.newId(),
                        /* readAtSeconds= */ 0,
                        clock.instant().getEpochSecond(),
                        state.rolledTo(),
                        state.minutesFrom(),
                        state.keptFrom(),
                        new TreeMap<>(Map.of(rolledUp.writer, 1L)),
                        List.of(new Round.HourWriter(rolledUp.writer, state.keptFrom(), state.rolledTo())))
                .write(session);
    }

    private static String fingerprintOf(DuckDump dump) {
        List<String> offsets = dump.offsets.entrySet().stream()
                .map(next -> next.getKey().topicId() + " " + next.getKey().partition() + " " + next.getValue())
                .sorted()
                .toList();
        return HexFormat.of()
                .toHexDigits(TableName.of(ByteString.copyFromUtf8(dump.state.commits() + " " + offsets))
                        .high());
    }
}
