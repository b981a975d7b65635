package dev.hotline.store.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.hotline.store.code.StoredTable;
import dev.hotline.store.code.TableStore;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A table that one user publishes is, for another, either absent or whole. */
@JCStressTest
@Outcome(id = "whole", expect = ACCEPTABLE, desc = "The writer was first.")
@Outcome(id = "absent then whole", expect = ACCEPTABLE, desc = "The reader was looking as it was published.")
@Outcome(id = "torn", expect = FORBIDDEN, desc = "The store gave out a part of a table.")
@Outcome(id = "refused", expect = FORBIDDEN, desc = "The catalog named a table that failed its checksum.")
@Outcome(id = "lost", expect = FORBIDDEN, desc = "It was published, and stayed absent.")
@State
public class Publication {
    private static final long BUDGET_BYTES = 64 << 20;
    /** Too few to fill a generation, so that only damage can start another. */
    private static final int ROUNDS_PER_FOLDER = 10_000;

    private static final AtomicInteger NUMBERS = new AtomicInteger();
    private static final User WRITER = new User();
    private static final User READER = new User();

    /** Both actors take the rounds in one order, so they move to a new folder at the same round. */
    private static final class User {
        private TableStore store = Stores.open(0, BUDGET_BYTES);
        private int rounds;

        TableStore forNextRound() {
            if (++rounds % ROUNDS_PER_FOLDER == 0) {
                store.close();
                Stores.delete(rounds / ROUNDS_PER_FOLDER - 2);
                store = Stores.open(rounds / ROUNDS_PER_FOLDER, BUDGET_BYTES);
            }
            return store;
        }
    }

    private final NumberedTable table = new NumberedTable(NUMBERS.getAndIncrement(), 50);
    private volatile boolean isPublished;

    @Actor
    public void writer() {
        try {
            table.acquireIn(WRITER.forNextRound()).release();
        } finally {
            isPublished = true;
        }
    }

    @Actor
    public void reader(L_Result result) {
        result.r1 = awaitTable(READER.forNextRound());
    }

    /** Looking again and again keeps the reader at the very table that is being written. */
    private String awaitTable(TableStore store) {
        for (boolean isFirst = true; ; isFirst = false) {
            boolean wasPublished = isPublished;
            StoredTable found = store.find(table.name);
            if (found != null) {
                boolean isWhole = table.isWholeIn(found);
                found.release();
                return !isWhole ? "torn" : isFirst ? "whole" : "absent then whole";
            }
            // The store hides a bad checksum as a miss, and leaves its first era.
            if (store.isDraining(0)) return "refused";
            if (wasPublished) return "lost";
        }
    }
}
