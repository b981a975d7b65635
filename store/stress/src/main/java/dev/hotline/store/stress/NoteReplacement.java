package dev.hotline.store.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import com.google.protobuf.ByteString;
import dev.hotline.store.code.TableStore;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A checkpoint that one thread replaces is, for another, the old one or the new one. */
@JCStressTest
@Outcome(id = "whole", expect = ACCEPTABLE, desc = "It was one that a writer kept.")
@Outcome(expect = FORBIDDEN, desc = "It was missing for a moment, or mixed.")
@State
public class NoteReplacement {
    private static final List<ByteString> NOTES =
            List.of(ByteString.copyFromUtf8("a".repeat(9000)), ByteString.copyFromUtf8("b".repeat(100)));
    private static final AtomicInteger NUMBERS = new AtomicInteger();
    private static final TableStore STORE = Stores.open(-2, TableStore.MIN_SHARED_BYTES);

    static {
        STORE.keepNote("code", NOTES.getFirst());
    }

    @Actor
    public void writer() {
        STORE.keepNote("code", NOTES.get(NUMBERS.getAndIncrement() & 1));
    }

    @Actor
    public void reader(L_Result result) {
        ByteString found = STORE.findNote("code");
        result.r1 = found == null ? "missing" : NOTES.contains(found) ? "whole" : "mixed";
    }
}
