package dev.hotline.store.history;

import dev.hotline.store.history.db.TreeBytes;
import dev.hotline.store.profile.blend.Factor;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongToIntFunction;

/** A {@link TreeSum} on two threads, which take the trees in turn. Merging mostly waits for memory, and is most of a flame graph's time. */
final class PairedTreeSum {
    private final TreeSum own;
    private final TreeSum helpers;
    private CompletableFuture<Void> helping = CompletableFuture.completedFuture(null);
    private boolean isHelpersTurn;

    PairedTreeSum(int maxNodes) {
        own = new TreeSum(maxNodes);
        helpers = new TreeSum(maxNodes);
    }

    /** {@code numberOfSite} is called on this thread only. */
    void add(byte[] stored, LongToIntFunction numberOfSite, Factor factor) {
        int[] numbers = TreeBytes.numberSites(stored, numberOfSite);
        if (isHelpersTurn) {
            helping.join();
            helping =
                    CompletableFuture.runAsync(() -> helpers.add(stored, numbers, factor), Thread::startVirtualThread);
        } else {
            own.add(stored, numbers, factor);
        }
        isHelpersTurn = !isHelpersTurn;
    }

    /** Call it once, last. */
    TreeSum finish() {
        helping.join();
        own.add(helpers);
        return own;
    }
}
