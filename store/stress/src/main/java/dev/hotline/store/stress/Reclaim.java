package dev.hotline.store.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.hotline.store.code.StoredTable;
import dev.hotline.store.code.TableStore;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A table that is held stays whole while another user starts generations and reclaims segments. */
@JCStressTest
@Outcome(id = "whole", expect = ACCEPTABLE, desc = "Its generation lasted.")
@Outcome(id = "whole and draining", expect = ACCEPTABLE, desc = "It outlived its generation.")
@Outcome(id = "torn", expect = FORBIDDEN, desc = "It changed while it was held.")
@State
public class Reclaim {
    /** Some 30 KB, so that a generation lasts about 50 rounds. */
    private static final int ROWS = 2000;

    private static final int HELD_ROUNDS = 12;
    private static final AtomicInteger NUMBERS = new AtomicInteger();
    private static final TableStore CHURNER = Stores.open(0, TableStore.MIN_SHARED_BYTES);
    private static final TableStore HOLDER = Stores.open(0, TableStore.MIN_SHARED_BYTES);

    private record Held(NumberedTable table, StoredTable stored) {}

    /** Oldest first. Only the holder touches it. */
    private static final Queue<Held> HELD = new ArrayDeque<>();

    private final NumberedTable table = new NumberedTable(NUMBERS.getAndIncrement(), ROWS);
    private volatile boolean isChurned;

    @Actor
    public void churner() {
        try {
            table.acquireIn(CHURNER).release();
            CHURNER.refresh();
        } finally {
            isChurned = true;
        }
    }

    @Actor
    public void holder(L_Result result) {
        boolean isWhole = true;
        do {
            for (Held held : HELD) isWhole &= held.table.isWholeIn(held.stored);
        } while (!isChurned);
        HOLDER.refresh();
        // Mostly the churner's copy, in a segment that it will try to reclaim.
        HELD.add(new Held(table, table.acquireIn(HOLDER)));
        boolean isDraining = HOLDER.isDraining(HELD.element().stored.era());
        if (HELD.size() > HELD_ROUNDS) HELD.remove().stored.release();
        result.r1 = !isWhole ? "torn" : isDraining ? "whole and draining" : "whole";
    }
}
