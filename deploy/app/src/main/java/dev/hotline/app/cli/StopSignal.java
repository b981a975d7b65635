package dev.hotline.app.cli;

import dev.hotline.host.linux.Signals;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Lets a command finish its own way on SIGINT or SIGTERM: the JVM stays until this is closed. */
public final class StopSignal implements AutoCloseable {
    private static final long GRACE_SECONDS = 30;

    private final CompletableFuture<Void> requested = new CompletableFuture<>();
    private final CountDownLatch finished = new CountDownLatch(1);
    private volatile Runnable lastWords = () -> {};

    public StopSignal() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            requested.complete(null);
            awaitFinish();
        }));
    }

    /** A supervisor stops a server by SIGTERM, and takes any status but 0 for a failure. So the command ends the JVM itself. */
    public static StopSignal forServer() {
        StopSignal signal = new StopSignal();
        Signals.onTerminate(() -> {
            // A command that has failed in a JVM that lives on, as a test's does, has nothing left to stop.
            if (signal.finished.getCount() == 0) Runtime.getRuntime().exit(0);
            signal.requested.complete(null);
            if (signal.awaitFinish()) return;
            signal.lastWords.run();
            Runtime.getRuntime().halt(1);
        });
        return signal;
    }

    private boolean awaitFinish() {
        try {
            return finished.await(GRACE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    public // Stopping reports through the command's own thread.
    void onRequest(Runnable stop) {
        requested.thenRun(stop);
    }

    /** Runs if a server has not finished in time, just before the JVM halts. It must not block. */
    public void onGivingUp(Runnable action) {
        lastWords = action;
    }

    public boolean isRequested() {
        return requested.isDone();
    }

    public void await() {
        requested.join();
    }

    @Override
    public void close() {
        finished.countDown();
    }
}
