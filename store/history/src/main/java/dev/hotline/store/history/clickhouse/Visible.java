package dev.hotline.store.history.clickhouse;

import dev.hotline.store.history.db.Span;
import dev.hotline.store.history.db.State;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Which rows count. A writer numbers its batches in order and gives up after its first failure, so its last committed
 * batch stands for all of them.
 *
 * @param lastBatches by writer
 */
record Visible(Round round, SortedMap<Long, Long> lastBatches) {
    /** With that round, and the later commits that {@link #state} lists. */
    static Visible of(Round round, State state) {
        SortedMap<Long, Long> lastBatches = new TreeMap<>(round.rolledUp());
        List<Long> numbers = state.commits();
        for (int at = 2; at + 1 < numbers.size(); at += 2) lastBatches.put(numbers.get(at), numbers.get(at + 1));
        return new Visible(round, lastBatches);
    }

    /** Its commits are the round's generation and id, and then each writer that has gone on since, with its last batch. */
    State state() {
        List<Long> numbers = new ArrayList<>(List.of(round.generation(), round.id()));
        lastBatches.forEach((writer, batch) -> {
            if (!batch.equals(round.rolledUp().get(writer))) numbers.addAll(List.of(writer, batch));
        });
        return new State(List.copyOf(numbers), round.rolledTo(), round.minutesFrom(), round.keptFrom());
    }

    String isCommitted() {
        return "batch <= " + Terms.lookUp("writer", lastBatches);
    }

    String isNotRolledUp() {
        return "batch > " + Terms.lookUp("writer", round.rolledUp());
    }

    String conditionOf(Span.Part part) {
        String inTime = "minute >= " + part.from() + " AND minute < " + part.to() + " AND ";
        return inTime
                + switch (part.commits()) {
                    case ALL -> isCommitted();
                    case NOT_ROLLED_UP -> isCommitted() + " AND " + isNotRolledUp();
                    case ROLLED_UP ->
                        Terms.isIn(
                                "writer",
                                round.hourWriters().stream()
                                        .filter(writer -> writer.first() < part.to() && writer.last() >= part.from())
                                        .map(Round.HourWriter::id)
                                        .toList());
                };
    }
}
