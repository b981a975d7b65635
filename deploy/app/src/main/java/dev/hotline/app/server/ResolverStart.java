package dev.hotline.app.server;

import dev.hotline.model.Warning;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.resolver.kafka.ResolverLoop;
import dev.hotline.resolver.setup.BrokerFeatures;
import dev.hotline.resolver.setup.Finding;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** Makes a resolver's loop once Kafka answers. It waits on a thread of its own, so that a stop need not wait too. */
final class ResolverStart {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);

    private final Cluster cluster;
    private final Supplier<ResolverLoop> newLoop;
    private final Consumer<Warning> warnings;
    private final CompletableFuture<ResolverLoop> loop = new CompletableFuture<>();

    ResolverStart(Cluster cluster, Supplier<ResolverLoop> newLoop, Consumer<Warning> warnings) {
        this.cluster = cluster;
        this.newLoop = newLoop;
        this.warnings = warnings;
    }

    /** Null if it was cancelled. {@code onWaiting} runs once, if Kafka does not answer at first. */
    @Nullable
    ResolverLoop await(Runnable onWaiting) {
        try {
            return loop.completeAsync(
                            () -> makeLoop(onWaiting),
                            Thread.ofPlatform().daemon().name("resolver-start")::start)
                    .join();
        } catch (CancellationException _) {
            return null;
        }
    }

    private ResolverLoop makeLoop(Runnable onWaiting) {
        for (boolean isFirstTry = true; !loop.isCancelled(); isFirstTry = false) {
            try (Admin admin = cluster.newAdmin()) {
                for (Finding finding : BrokerFeatures.check(admin)) {
                    if (finding.level() != Finding.Level.OK)
                        warnings.accept(Warning.of(Warning.Kind.SETUP, finding.text()));
                }
                return newLoop.get();
            } catch (RetriableException _) {
                if (isFirstTry) onWaiting.run();
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
        }
        throw new CancellationException();
    }

    void cancel() {
        loop.cancel(false);
    }

    boolean isWorking() {
        return loop.state() == Future.State.SUCCESS && loop.resultNow().isWorking();
    }

    /** Waiting for Kafka is not being stuck. */
    Duration sinceLastStep() {
        return loop.state() == Future.State.SUCCESS ? loop.resultNow().sinceLastStep() : Duration.ZERO;
    }
}
