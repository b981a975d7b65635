package dev.hotline.store.history;

/**
 * How far the history is written, rolled up and dropped.
 *
 * @param rolledTo a whole hour; the minutes before it are in the hours too, up to {@code rolledBatch}
 * @param minutesFrom a whole hour, before which only hours are kept
 * @param keptFrom a whole hour, before which nothing is kept
 */
record State(int nextId, long batch, long rolledBatch, int rolledTo, int minutesFrom, int keptFrom) {
    static State read(Sql sql) {
        return sql.list(
                        "SELECT next_id, batch, rolled_batch, rolled_to, minutes_from, kept_from FROM state",
                        row -> new State(
                                row.getInt(1),
                                row.getLong(2),
                                row.getLong(3),
                                row.getInt(4),
                                row.getInt(5),
                                row.getInt(6)))
                .getFirst();
    }
}
