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
import org.openjdk.jcstress.infra.results.LL_Result;

/** Two threads of one process add, read and release the same tables through one store, while its generations turn over. */
@JCStressTest
@Outcome(id = "whole, whole", expect = ACCEPTABLE, desc = "Each thread's table outlasted the other's release.")
@Outcome(expect = FORBIDDEN, desc = "A table changed while it was held, or seemed damaged.")
@State
public class SharedInstance {
    private static final AtomicInteger NUMBERS = new AtomicInteger();
    private static final TableStore STORE = Stores.open(-1, TableStore.MIN_SHARED_BYTES);

    /** Some 30 KB, so that every few rounds one thread's release unmaps a segment. */
    private final NumberedTable table = new NumberedTable(NUMBERS.getAndIncrement(), 2000);

    @Actor
    public void first(LL_Result result) {
        result.r1 = use();
    }

    @Actor
    public void second(LL_Result result) {
        result.r2 = use();
        STORE.refresh();
    }

    private String use() {
        StoredTable stored = table.acquireIn(STORE);
        boolean isWhole = table.isWholeIn(stored);
        stored.release();
        STORE.checkReadTables();
        return isWhole ? "whole" : "torn";
    }
}
