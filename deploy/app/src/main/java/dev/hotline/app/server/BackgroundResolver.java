package dev.hotline.app.server;

import dev.hotline.app.output.Console;
import dev.hotline.model.HostClock;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.resolver.kafka.ResolverLoop;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.code.TableStore;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A resolver on a thread of its own. Closing stops it, and throws what it failed with. */
public final class BackgroundResolver implements AutoCloseable {
    private final ResolverLoop loop;
    private final CompletableFuture<Void> run;

    public BackgroundResolver(
            Cluster cluster,
            TableStore store,
            ResolverSettings settings,
            Duration flushInterval,
            int threadCount,
            MeterRegistry registry,
            Console console) {
        loop = new ResolverLoop(
                cluster, store, settings, flushInterval, threadCount, HostClock.system(), registry, console::warn);
        run = CompletableFuture.runAsync(loop::run, task -> new Thread(task, "resolver").start());
    }

    public boolean hasEnded() {
        return run.isDone();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Closing reports the failure.
    void onEnd(Runnable action) {
        run.whenComplete((_, _) -> action.run());
    }

    @Override
    public void close() {
        loop.stop();
        run.join();
    }
}
