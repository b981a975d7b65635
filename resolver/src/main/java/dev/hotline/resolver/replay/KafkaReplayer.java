package dev.hotline.resolver.replay;

import dev.hotline.model.Warning;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.protocol.replay.ReplayException;
import dev.hotline.protocol.replay.ReplayPlan;
import dev.hotline.protocol.replay.Replayer;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.resolver.PartitionResolver;
import dev.hotline.resolver.Resolver;
import dev.hotline.resolver.settings.Accounts;
import dev.hotline.resolver.settings.Quotas;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.code.StoreFullException;
import dev.hotline.store.code.TableStore;
import dev.hotline.store.symbols.Symbols;
import dev.hotline.store.symbols.TableSource;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;

/** Gives the records of a plan to the resolver's own core, with tables of its own on the heap. */
public final class KafkaReplayer implements Replayer {
    private static final Duration MAX_TIME = Duration.ofMinutes(2);
    private static final Duration SYMBOLS_PAUSE = Duration.ofMillis(5);

    /** For its code, and as much again for its counts. */
    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 8;

    private static final int HEAP_BYTES_PER_ROW = 250;
    private static final String NARROW = " Choose a shorter time range, or one host or pod.";

    private final Cluster cluster;
    private final TableSource nativeTables;
    private final Consumer<Warning> warnings;

    public KafkaReplayer(Cluster cluster, TableSource nativeTables, Consumer<Warning> warnings) {
        this.cluster = cluster;
        this.nativeTables = nativeTables;
        this.warnings = warnings;
    }

    @Override
    public long run(ReplayPlan plan, CountSink sink, Runnable onRecord) {
        if (plan.recordCount() == 0) return 0;
        return fromKafka(() -> {
            try (TableStore store = TableStore.inHeap(MAX_BYTES)) {
                return new Run(plan, store, onRecord).countInto(sink);
            } catch (StoreFullException _) {
                throw tooLarge("code");
            }
        });
    }

    /** Throws a {@link ReplayException} if Kafka has dropped samples, and now has none as old as that. It needs no plan. */
    public void checkKeptFrom(Instant from) {
        fromKafka(() -> {
            try (ChosenRecords records = new ChosenRecords(cluster, () -> {})) {
                records.checkKeptFrom(cluster.name(Topic.SAMPLES), from);
                return from;
            }
        });
    }

    private <T> T fromKafka(Supplier<T> reading) {
        try {
            return reading.get();
        } catch (InterruptException _) {
            throw cancelled();
        } catch (AuthorizationException e) {
            throw new ReplayException("A replay needs the right to read " + cluster.name(Topic.SAMPLES) + " and "
                    + cluster.name(Topic.CODE) + ", and Kafka says: " + e.getMessage());
        } catch (KafkaException e) {
            throw new ReplayException("The replay cannot read from Kafka: " + e.getMessage());
        }
    }

    private static ReplayException tooLarge(String what) {
        return new ReplayException("The replay's " + what + " would take over " + (MAX_BYTES >> 20)
                + " MiB, which is the limit: an eighth of the heap." + NARROW);
    }

    private static ReplayException cancelled() {
        return new ReplayException("The replay was cancelled.");
    }

    private final class Run {
        private final ReplayPlan plan;
        private final Resolver resolver;
        private final Accounts accounts = new Accounts(Quotas.NONE);
        private final Runnable onRecord;
        private final long startNanos = System.nanoTime();
        private long flushedBytes;
        private long foundSamples;

        Run(ReplayPlan plan, TableStore store, Runnable onRecord) {
            this.plan = plan;
            this.onRecord = onRecord;
            resolver = new Resolver(
                    store,
                    new Symbols(store, nativeTables, warnings),
                    new ResolverSettings(
                            plan.selection().labels().keySet(),
                            ResolverSettings.ALL_STACKS,
                            Quotas.NONE,
                            plan.selection()),
                    accounts);
        }

        long countInto(CountSink sink) {
            try (ChosenRecords records = new ChosenRecords(cluster, this::checkLimits)) {
                plan.batchOffsets().forEach((number, batches) -> {
                    records.checkKept(cluster.partition(Topic.SAMPLES, number), batches);
                    records.checkKept(cluster.partition(Topic.CODE, number), plan.codeOffsetsIn(number));
                });
                plan.batchOffsets().forEach((number, batches) -> {
                    try (PartitionResolver partition = resolver.newPartition()) {
                        // With a Kafka time of 0 no epoch ages, whatever limit the resolvers had.
                        records.read(cluster.partition(Topic.CODE, number), plan.codeOffsetsIn(number), code -> {
                            partition.addCode(code.offset(), 0, code.value());
                            onRecord.run();
                        });
                        records.read(
                                cluster.partition(Topic.SAMPLES, number),
                                batches,
                                batch -> count(batch.value(), partition));
                        flushedBytes += bytesOf(partition);
                        partition.flush(sink);
                    }
                });
            }
            return foundSamples;
        }

        private void count(byte[] record, PartitionResolver partition) throws BadRecordException {
            Epoch epoch = Batch.headerOf(record).getEpoch();
            if (!plan.epochs().containsKey(new UUID(epoch.getIdHigh(), epoch.getIdLow()))) return;
            while (!partition.countBatch(0, record)) {
                checkLimits();
                LockSupport.parkNanos(SYMBOLS_PAUSE.toNanos());
            }
            Batch batch = resolver.lastBatch();
            for (int sample = 0; sample < batch.sampleCount(); sample++) {
                long unixMillis = TimeUnit.NANOSECONDS.toMillis(batch.wallNanos(batch.timeNanos(sample)));
                if (plan.selection().meetsWindowOf(unixMillis)) foundSamples += batch.count(sample);
            }
            if (flushedBytes + bytesOf(partition) > MAX_BYTES) throw tooLarge("counts");
            onRecord.run();
        }

        private long bytesOf(PartitionResolver partition) {
            return partition.heldBytes() + HEAP_BYTES_PER_ROW * partition.pendingRows();
        }

        private void checkLimits() {
            if (accounts.codeBytes() > MAX_BYTES) throw tooLarge("code");
            if (Thread.currentThread().isInterrupted()) throw cancelled();
            if (System.nanoTime() - startNanos > MAX_TIME.toNanos())
                throw new ReplayException(
                        "The replay took over " + MAX_TIME.toMinutes() + " minutes, which is the limit." + NARROW);
        }
    }
}
