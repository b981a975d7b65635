package dev.hotline.resolver.kafka;

import dev.hotline.model.Reason;
import dev.hotline.store.code.TableStore;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** A resolver's meters. Counters move when a transaction commits, so they agree with the sinks. */
final class ResolverMetrics {
    private final Counter samples;
    private final Counter shedSamples;
    private final Counter frames;
    private final Counter rows;
    private final Counter rejectedRecords;
    private final Counter skippedBatches;
    private final Map<Reason, Counter> unresolvedSamples = new EnumMap<>(Reason.class);
    private final Timer flushTime;
    private final MultiGauge threadShares;
    private List<Load.Heavy> shownServices = List.of();
    private final AtomicLong partitions = new AtomicLong();
    private final AtomicLong openEpochs = new AtomicLong();
    private volatile double lagBatches = Double.NaN;

    ResolverMetrics(MeterRegistry registry, TableStore store) {
        samples = counter("hotline.samples", "Samples counted").register(registry);
        shedSamples = counter("hotline.shed.samples", "Samples that producers gave up")
                .register(registry);
        frames = counter("hotline.frames", "Frames in the samples counted").register(registry);
        rows = counter("hotline.rows", "Rows written to the lines topic").register(registry);
        rejectedRecords = counter("hotline.rejected.records", "Records that could not be used")
                .register(registry);
        skippedBatches = counter("hotline.skipped.batches", "Batches that retention deleted unread")
                .register(registry);
        for (Reason reason : Reason.values()) {
            unresolvedSamples.put(
                    reason,
                    counter("hotline.unresolved.samples", "Samples whose innermost frame has no function")
                            .tag("reason", reason.label())
                            .register(registry));
        }
        flushTime = Timer.builder("hotline.flush")
                .description("Time to encode and commit a flush")
                .register(registry);
        threadShares = MultiGauge.builder("hotline.hottest.service.thread.share")
                .description("The share of one thread that each partition's hottest service took in the last minute")
                .register(registry);
        gauge("hotline.partitions", "Partitions owned", partitions::get).register(registry);
        gauge("hotline.open.epochs", "Epochs in memory", openEpochs::get).register(registry);
        gauge("hotline.lag.batches", "Batches in the owned partitions that are not yet counted", () -> lagBatches)
                .register(registry);
        String storeHelp = "Tables in the host's shared store, and in this resolver's heap";
        gauge("hotline.store.bytes", storeHelp, store::sharedBytes)
                .tag("memory", "shared")
                .register(registry);
        gauge("hotline.store.bytes", storeHelp, store::privateBytes)
                .tag("memory", "private")
                .register(registry);
    }

    private static Counter.Builder counter(String name, String help) {
        return Counter.builder(name).description(help);
    }

    private static Gauge.Builder<Supplier<Number>> gauge(String name, String help, Supplier<Number> value) {
        return Gauge.builder(name, value).description(help);
    }

    /** In one transaction. */
    void committed(List<Flush> flushes) {
        flushes.forEach(this::count);
        flushTime.record(flushes.stream().mapToLong(flush -> flush.elapsedNanos).sum(), TimeUnit.NANOSECONDS);
    }

    private void count(Flush flush) {
        samples.increment((double) flush.sampleCount);
        shedSamples.increment((double) flush.shedSamples);
        frames.increment((double) flush.frameCount);
        rows.increment((double) flush.rowCount());
        rejectedRecords.increment(flush.rejections.size());
        unresolvedSamples.forEach(
                (reason, counter) -> counter.increment((double) flush.unresolvedSamples.getOrDefault(reason, 0L)));
    }

    void skipped(long batchCount) {
        skippedBatches.increment((double) batchCount);
    }

    /** From one thread. */
    void observed(List<Worker.Status> workers) {
        partitions.set(workers.stream().mapToLong(Worker.Status::partitionCount).sum());
        openEpochs.set(workers.stream().mapToLong(Worker.Status::epochCount).sum());
        lagBatches = workers.stream().mapToDouble(Worker.Status::lagBatches).sum();
        List<Load.Heavy> heavy = workers.stream()
                .flatMap(worker -> worker.heavyServices().stream())
                .toList();
        if (heavy.equals(shownServices)) return;
        shownServices = heavy;
        List<MultiGauge.Row<?>> rows = new ArrayList<>();
        for (Load.Heavy each : heavy)
            rows.add(MultiGauge.Row.of(
                    Tags.of("service", each.service(), "partition", Integer.toString(each.partition())),
                    each.threadShare()));
        threadShares.register(rows, /* overwrite= */ true);
    }
}
