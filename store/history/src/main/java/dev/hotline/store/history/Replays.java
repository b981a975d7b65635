package dev.hotline.store.history;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.hotline.model.SampleSelection;
import dev.hotline.protocol.replay.ReplayException;
import dev.hotline.protocol.replay.ReplayPlan;
import dev.hotline.protocol.replay.Replayer;
import dev.hotline.store.symbols.TablesAtHand;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers a selection by resolving its samples again, so that it may have any label and times to the second. One replay runs
 * at a time, on a thread of its own, and its result serves further queries for some minutes. For any thread.
 */
public final class Replays implements Snapshots, AutoCloseable {
    /** For reading plans, which have no sites. The replay itself has all the symbols that there are by now. */
    private static final LateSymbols NO_SYMBOLS = new LateSymbols(new TablesAtHand(List.of()));

    /** In records of Kafka's. */
    public record Progress(long readCount, long wholeCount) {}

    /** Equal selections may have more batches later. */
    private record Key(SampleSelection samples, Map<Integer, NavigableSet<Long>> batchOffsets) {}

    private record Result(HeldCounts counts, long foundSamples) {}

    private final class Job {
        /** Those that wait for it. */
        final Set<Selection> selections = ConcurrentHashMap.newKeySet();

        final AtomicLong readCount = new AtomicLong();
        final long wholeCount;
        final Future<Result> result;

        Job(Key key, ReplayPlan plan) {
            wholeCount = plan.recordCount();
            result = thread.submit(() -> {
                HeldCounts counts = HeldCounts.toTheSecond();
                Result done = new Result(counts, replayer.run(plan, counts, readCount::incrementAndGet));
                results.put(key, done);
                return done;
            });
        }
    }

    private final History history;
    private final Replayer replayer;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("hotline-replay").daemon().factory());
    private final Map<Key, Job> jobs = new ConcurrentHashMap<>();
    private final Cache<Key, Result> results = Caffeine.newBuilder()
            .maximumWeight(Runtime.getRuntime().maxMemory() / 8 / 1024)
            .weigher((Key _, Result result) -> 1 + (int) (result.counts.heapBytes() / 1024))
            .expireAfterWrite(Duration.ofMinutes(10))
            .executor(Runnable::run)
            .build();

    public Replays(History history, Replayer replayer) {
        this.history = history;
        this.replayer = replayer;
    }

    /** Its {@link Snapshot#select} waits for the replay, and throws {@link ReplayException} if that is refused or stopped. */
    @Override
    public Snapshot open(@Nullable Bookmark bookmark) {
        return new Snapshot(notices -> new Replayed(bookmark, notices));
    }

    /** Null unless a query of that very selection waits for a replay. */
    public @Nullable Progress progressOf(Selection selection) {
        return jobsOf(selection)
                .map(job -> new Progress(job.readCount.get(), job.wholeCount))
                .findFirst()
                .orElse(null);
    }

    public void cancel(Selection selection) {
        jobsOf(selection).forEach(job -> job.result.cancel(true));
    }

    private Stream<Job> jobsOf(Selection selection) {
        return jobs.values().stream().filter(job -> job.selections.contains(selection));
    }

    private Result resultOf(Selection selection, ReplayPlan plan) {
        Key key = new Key(plan.selection(), plan.batchOffsets());
        Result known = results.getIfPresent(key);
        if (known != null) return known;
        Job job = jobs.computeIfAbsent(key, _ -> new Job(key, plan));
        job.selections.add(selection);
        try {
            return job.result.get();
        } catch (CancellationException _) {
            throw new ReplayException("The replay was cancelled.");
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e.getCause());
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new ReplayException("The server is stopping.");
        } finally {
            jobs.remove(key, job);
        }
    }

    @Override
    public void close() {
        jobs.values().forEach(job -> job.result.cancel(true));
        thread.shutdownNow();
    }

    /** It reads the database only for moments, since an open transaction would hold up the history's upkeep. */
    private final class Replayed implements Holdings {
        private final @Nullable Bookmark bookmark;
        private final Set<String> notices;

        Replayed(@Nullable Bookmark bookmark, Set<String> notices) {
            this.bookmark = bookmark;
            this.notices = notices;
        }

        private <T> T read(Function<StoredHoldings, T> query) {
            // What the history says of its own counts does not hold for the replay's.
            try (StoredHoldings stored = history.holdings(NO_SYMBOLS, bookmark, new HashSet<>())) {
                return query.apply(stored);
            }
        }

        @Override
        public Bookmark bookmark(Instant now) {
            return read(stored -> stored.bookmark(now));
        }

        @Override
        public List<Seen> services() {
            return read(StoredHoldings::services);
        }

        @Override
        public Range rangeOf(Selection selection) {
            Instant from = selection.from().truncatedTo(ChronoUnit.SECONDS);
            Instant to = selection.to().plusSeconds(1).minusNanos(1).truncatedTo(ChronoUnit.SECONDS);
            SampleSelection samples = new SampleSelection(selection.labels(), from.toEpochMilli(), to.toEpochMilli());
            ProvenanceRows.Planned planned =
                    read(stored -> stored.plan(samples, new Snapshot(_ -> stored).seriesOf(selection.withoutLabels())));
            Result result = resultOf(selection, planned.plan());
            String shortfall =
                    planned.plan().shortfall(planned.countedSamples(), planned.tracedSamples(), result.foundSamples);
            if (shortfall != null) notices.add(shortfall);
            return result.counts.rangeOf(selection.between(from, to));
        }

        @Override
        public void close() {}
    }
}
