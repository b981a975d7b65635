package dev.hotline.host.follow;

import dev.hotline.binaries.symbols.SymbolFiles;
import dev.hotline.binaries.symbols.SymbolFinder;
import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.binaries.symbols.TableCache;
import dev.hotline.model.Warning;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.PrunedSymbols;
import dev.hotline.protocol.topics.SymbolPublisher;
import dev.hotline.protocol.wire.NativeTableInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** Converts and publishes binaries on a thread of its own, each build id once. It keeps trying through an outage. */
final class SymbolQueue implements AutoCloseable {
    private static final int MAX_REMEMBERED = 50_000;
    private static final int MAX_WAITING = 256;
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);

    private static final Duration PRUNING_CHECK = Duration.ofSeconds(15);

    private final Cluster cluster;
    private final SymbolSettings settings;
    private final Consumer<Warning> warnings;
    private final BlockingQueue<Binary> waiting = new ArrayBlockingQueue<>(MAX_WAITING);
    private final Set<String> unsettled = ConcurrentHashMap.newKeySet();
    private final SequencedSet<String> submitted = new LinkedHashSet<>();
    private final Thread thread;
    private final Queue<String> pruned = new ConcurrentLinkedQueue<>();
    private volatile boolean mustSendAgain;

    /** For the queue's thread. It starts before the first question to Kafka, so that no removal falls in between. */
    private @Nullable PrunedSymbols removals;

    SymbolQueue(Cluster cluster, SymbolSettings settings, Consumer<Warning> warnings) {
        this.cluster = cluster;
        this.settings = settings;
        this.warnings = warnings;
        thread = Thread.ofPlatform().daemon().name("hotline-symbols").start(this::run);
    }

    /** Whether Kafka has its symbols, or never will. The first question starts the work. */
    boolean isSettled(Binary binary) {
        if (mustSendAgain) {
            mustSendAgain = false;
            submitted.clear();
        }
        for (String buildId = pruned.poll(); buildId != null; buildId = pruned.poll()) submitted.remove(buildId);
        if (!submitted.contains(binary.buildId())) {
            if (waiting.remainingCapacity() == 0) return false;
            unsettled.add(binary.buildId());
            waiting.add(binary);
            submitted.add(binary.buildId());
            if (submitted.size() > MAX_REMEMBERED) submitted.removeFirst();
        }
        return !unsettled.contains(binary.buildId());
    }

    void sendAgain() {
        mustSendAgain = true;
    }

    private void run() {
        try {
            for (Binary next = null; ; ) {
                while (next == null) {
                    checkRemovals();
                    next = waiting.poll(PRUNING_CHECK.toMillis(), TimeUnit.MILLISECONDS);
                }
                // There is seldom work, so the publisher's Kafka clients are closed between bursts of it.
                try (SymbolPublisher publisher = new SymbolPublisher(cluster, warnings)) {
                    if (removals == null) removals = new PrunedSymbols(cluster);
                    for (; next != null; next = waiting.poll(RETRY_PAUSE.toMillis(), TimeUnit.MILLISECONDS)) {
                        publish(next, publisher);
                        unsettled.remove(next.buildId());
                    }
                } catch (RetriableException outage) {
                    Thread.sleep(RETRY_PAUSE);
                } catch (InterruptException closed) {
                    return;
                } catch (RuntimeException | OutOfMemoryError e) {
                    warnings.accept(Warning.of(
                            Warning.Kind.UNNAMED,
                            "some symbols are not sent, so resolvers will use those that they have: " + e));
                    if (next != null) unsettled.remove(next.buildId());
                    next = null;
                }
                // Only a collection shrinks the heap after a conversion, and unmaps the files that it read.
                if (next == null) System.gc();
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        } finally {
            if (removals != null) removals.close();
        }
    }

    /** The next sample in a binary that was pruned has it sent again. */
    private void checkRemovals() {
        try {
            if (removals != null) removals.forEachNew(pruned::add);
        } catch (KafkaException _) {
            // The next check goes on from the same place, and the producer reports an outage.
        }
        if (pruned.size() > MAX_REMEMBERED) {
            pruned.clear();
            sendAgain();
        }
    }

    private void publish(Binary binary, SymbolPublisher publisher) {
        NativeTable table = binary.table();
        if (binary.file() != null) {
            SymbolFiles files = new SymbolFinder(settings, null, warnings, _ -> {}).withDebugFiles(binary.file());
            // So that of a fleet's hosts only the first converts a build.
            if (publisher.has(NativeTableInfo.newBuilder()
                    .setBuildId(binary.buildId())
                    .setQuality(files.qualityAtBest())
                    .build())) return;
            try {
                table = new TableCache(settings.cache(), warnings, _ -> {}).tableOf(files);
            } catch (IOException e) {
                warnings.accept(Warning.of(Warning.Kind.UNNAMED, String.valueOf(e.getMessage())));
            }
        }
        if (table != null && !publisher.has(table.info())) publisher.publish(table);
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
