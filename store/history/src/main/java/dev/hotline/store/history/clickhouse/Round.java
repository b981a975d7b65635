package dev.hotline.store.history.clickhouse;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * What one round of upkeep left. Each builds on the last and names all the rows that its hours consist of, so two that run
 * at once do no harm: readers take one of them, and the other's rows never count.
 *
 * @param readAtSeconds the server's time as it read the commits
 * @param endedAtSeconds its own time as it ended
 * @param rolledUp each writer's last batch that is rolled up
 * @param hourWriters those of the rows in the tables of hours
 */
record Round(
        long generation,
        long id,
        long readAtSeconds,
        long endedAtSeconds,
        int rolledTo,
        int minutesFrom,
        int keptFrom,
        SortedMap<Long, Long> rolledUp,
        List<HourWriter> hourWriters) {
    static final Round NONE = new Round(0, 0, 0, 0, 0, 0, 0, Collections.emptySortedMap(), List.of());

    /** With the minutes at which its first hour and its last one start. */
    record HourWriter(long id, long first, long last) {}

    static Optional<Round> read(Session session, long generation, long id) {
        return session
                .list(
                        "SELECT " + Table.ROUNDS.givenColumns() + " FROM " + session.nameOf(Table.ROUNDS)
                                + " WHERE generation = " + generation + " AND id = " + id,
                        row -> new Round(
                                row.int64(),
                                row.int64(),
                                row.int64(),
                                row.int64(),
                                row.int32(),
                                row.int32(),
                                row.int32(),
                                batchesIn(row),
                                hourWritersIn(row)))
                .stream()
                .findFirst();
    }

    private static SortedMap<Long, Long> batchesIn(RowReader row) throws IOException {
        List<Long> writers = row.int64s();
        List<Long> batches = row.int64s();
        SortedMap<Long, Long> byWriter = new TreeMap<>();
        for (int at = 0; at < writers.size(); at++) byWriter.put(writers.get(at), batches.get(at));
        return byWriter;
    }

    private static List<HourWriter> hourWritersIn(RowReader row) throws IOException {
        List<Long> ids = row.int64s();
        List<Long> firsts = row.int64s();
        List<Long> lasts = row.int64s();
        return IntStream.range(0, ids.size())
                .mapToObj(at -> new HourWriter(ids.get(at), firsts.get(at), lasts.get(at)))
                .toList();
    }

    void write(Session session) {
        RowWriter row =
                new RowWriter().int64(generation).int64(id).int64(readAtSeconds).int64(endedAtSeconds);
        row.int32(rolledTo)
                .int32(minutesFrom)
                .int32(keptFrom)
                .int64s(rolledUp.keySet())
                .int64s(rolledUp.values());
        for (Function<HourWriter, Long> field :
                List.<Function<HourWriter, Long>>of(HourWriter::id, HourWriter::first, HourWriter::last))
            row.int64s(hourWriters.stream().map(field).toList());
        session.insert(Table.ROUNDS, row);
    }
}
