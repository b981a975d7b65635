package dev.hotline.store.history.clickhouse;

import dev.hotline.store.history.db.HistoryException;
import dev.hotline.store.history.db.Referee;
import dev.hotline.store.history.db.Source;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Commits a batch with its offsets. ClickHouse cannot refuse the commit of a writer that has lost its partitions, so the
 * {@link Referee} decides first, and only what it has granted is then published here. Whoever has the partitions next
 * publishes what their last owner could not.
 */
final class Offsets {
    /** After so many commits, a partition is read up to there. */
    private record Place(long turn, long next) {
        static final Place START = new Place(0, 0);
    }

    /** What a grant's note says. */
    private record Claim(long turn, Commits.Batch batch) {
        private static final Pattern TEXT = Pattern.compile("(\\d{1,18}) (\\d{1,19}) (\\d{1,18})");

        static @Nullable Claim parse(String note) {
            Matcher numbers = TEXT.matcher(note);
            return numbers.matches()
                    ? new Claim(
                            Long.parseLong(numbers.group(1)),
                            new Commits.Batch(
                                    Long.parseUnsignedLong(numbers.group(2)), Long.parseLong(numbers.group(3))))
                    : null;
        }

        String note() {
            return turn + " " + batch.writer() + " " + batch.number();
        }
    }

    private final Session session;
    private final Referee referee;
    private final Map<Source, Place> places = new HashMap<>();

    Offsets(Session session, Referee referee) {
        this.session = session;
        this.referee = referee;
    }

    Map<Source, Long> resume() {
        Map<Source, Referee.Grant> grants = referee.lastGrants();
        places.clear();
        session.forEach(
                "SELECT topic_id, kafka_partition, max(turn), argMax(next, turn) FROM " + session.nameOf(Table.OFFSETS)
                        + " GROUP BY topic_id, kafka_partition",
                row -> places.put(new Source(row.text(), row.int32()), new Place(row.int64(), row.int64())));
        Set<Commits.Batch> batches = new HashSet<>();
        Map<Source, Place> unpublished = new HashMap<>();
        grants.forEach((source, grant) -> {
            Claim claim = Claim.parse(grant.note());
            long turn = places.getOrDefault(source, Place.START).turn;
            if (claim == null || claim.turn <= turn) return;
            if (claim.turn > turn + 1)
                throw HistoryException.passing(
                        "ClickHouse lacks commits that Kafka has seen, as a replica does that is behind."
                                + " If it was restored from a backup, stop every server, and delete the history's consumer group.");
            batches.add(claim.batch);
            unpublished.put(source, new Place(claim.turn, grant.nextOffset()));
        });
        if (!batches.isEmpty()) publish(batches, unpublished);
        return places.entrySet().stream().collect(Collectors.toMap(Map.Entry::getKey, each -> each.getValue().next));
    }

    /** Once all its rows are stored. */
    void commit(Commits.Batch batch, Map<Source, Long> nextOffsets) {
        Map<Source, Place> moved = new HashMap<>();
        Map<Source, Referee.Grant> grants = new HashMap<>();
        nextOffsets.forEach((source, next) -> {
            long turn = places.getOrDefault(source, Place.START).turn + 1;
            moved.put(source, new Place(turn, next));
            grants.put(source, new Referee.Grant(next, new Claim(turn, batch).note()));
        });
        referee.grant(grants);
        publish(Set.of(batch), moved);
    }

    /** The offsets come last, so that a turn that is stored shows its batch to be. Either may be stored twice. */
    private void publish(Set<Commits.Batch> batches, Map<Source, Place> moved) {
        Commits.add(session, batches);
        if (moved.isEmpty()) return;
        RowWriter rows = new RowWriter();
        moved.forEach((source, place) -> rows.text(source.topicId())
                .int32(source.partition())
                .int64(place.turn)
                .int64(place.next));
        session.insert(Table.OFFSETS, rows);
        places.putAll(moved);
    }
}
