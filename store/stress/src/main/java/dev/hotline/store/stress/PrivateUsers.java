package dev.hotline.store.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.hotline.store.code.TableStore;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;

/** A table in the heap is counted once while two threads use it, and is freed when both have released it. */
@JCStressTest
@Outcome(id = "0", expect = ACCEPTABLE, desc = "It was freed.")
@Outcome(expect = FORBIDDEN, desc = "A thread's use or release was lost.")
@State
public class PrivateUsers {
    private static final NumberedTable TABLE = new NumberedTable(1, 1);

    private final TableStore store = TableStore.inHeap(1 << 20);

    @Actor
    public void first() {
        TABLE.acquireIn(store).release();
    }

    @Actor
    public void second() {
        TABLE.acquireIn(store).release();
    }

    @Arbiter
    public void left(J_Result result) {
        result.r1 = store.privateBytes();
    }
}
