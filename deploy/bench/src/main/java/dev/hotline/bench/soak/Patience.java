package dev.hotline.bench.soak;

import dev.hotline.protocol.topics.Cluster;
import dev.hotline.store.profile.kafka.Backlog;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionState;

/** Waits for what must happen, long enough for a loaded machine. */
final class Patience {
    private static final Duration LIMIT = Duration.ofMinutes(3);
    private static final Duration PAUSE = Duration.ofMillis(200);

    private static final ListTransactionsOptions UNDECIDED = new ListTransactionsOptions()
            .filterStates(
                    Set.of(TransactionState.ONGOING, TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_ABORT));

    interface Condition {
        boolean holds() throws IOException, InterruptedException;
    }

    /** Throws if there is no use in waiting. */
    interface Check {
        void run() throws IOException, InterruptedException;
    }

    private Patience() {}

    static void await(Check check, String what, Condition isDone) throws IOException, InterruptedException {
        if (!holdsInTime(check, isDone)) throw new IOException("it took too long for " + what);
    }

    /** An open transaction may still add batches or rows, and hides from readers all that was committed after its first record. */
    static void awaitAllCounted(Check check, Cluster cluster) throws IOException, InterruptedException {
        try (Admin admin = cluster.newAdmin()) {
            Condition allAreDecided =
                    () -> Cluster.await(admin.listTransactions(UNDECIDED).all()).isEmpty();
            await(
                    check,
                    "every batch to be counted",
                    () -> allAreDecided.holds()
                            && Backlog.batches(cluster, admin).orElse(1) == 0
                            && allAreDecided.holds());
        }
    }

    static boolean holdsInTime(Check check, Condition isDone) throws IOException, InterruptedException {
        for (long startNanos = System.nanoTime(); !isDone.holds(); Thread.sleep(PAUSE)) {
            check.run();
            if (System.nanoTime() - startNanos > LIMIT.toNanos()) return false;
        }
        return true;
    }
}
