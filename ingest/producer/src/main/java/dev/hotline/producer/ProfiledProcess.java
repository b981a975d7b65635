package dev.hotline.producer;

import dev.hotline.model.Amount;
import dev.hotline.model.Limits;
import dev.hotline.protocol.batch.BatchWriter;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.Label;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Takes one process's code changes and samples, and cuts its life into epochs.
 *
 * <p>First remember a change for the {@link CodeSource}, and then report it here, before any sample that comes after it
 * in time. Between epochs changes are not sent, since the next epoch opens with a replay; one that is both replayed and
 * reported does no harm. Do not call with a lock held that the replay takes.
 *
 * <p>After an {@code exec}, close this and start another. Any thread may call; {@link HotlineProducer} says what blocks
 * and fails.
 */
public final class ProfiledProcess implements CodeChanges, AutoCloseable {
    /** An epoch's dates are fixed as it opens, so only a new one learns that the host's clock has been set. */
    private static final long MISDATED_EPOCH_NANOS = TimeUnit.MINUTES.toNanos(1);
    /** Dead entries are kept until their epoch ends. An epoch with this many changes is mostly those. */
    private static final long MIN_CHANGES_TO_RENEW = 50_000;

    private static final long CHANGES_PER_LIVE_ENTRY_TO_RENEW = 4;

    private final HotlineProducer producer;
    private final ProcessLabels labels;
    private final CodeSource source;
    private final LongUnaryOperator toWallNanos;
    private final List<OpenBatch> batches = new ArrayList<>();
    private final Map<Event, OpenBatch> batchesByEvent = new HashMap<>();
    private @Nullable OpenBatch lastBatch;
    private @Nullable EpochWriter epoch;
    private long epochStartNanos;
    private long epochEndNanos;
    private long epochEndSampleNanos;
    private long changesToRenew;
    private long nextOpeningNanos;
    private long lastSampleNanos;
    private long accountedHeapBytes;
    private boolean closed;

    ProfiledProcess(HotlineProducer producer, ProcessLabels labels, CodeSource source, LongUnaryOperator toWallNanos) {
        this.producer = producer;
        this.labels = labels;
        this.source = source;
        this.toWallNanos = toWallNanos;
        nextOpeningNanos = producer.nowNanos();
    }

    @Override
    public void load(long timeNanos, long address, long sizeBytes, Code code) {
        change(address, sizeBytes, changes -> changes.load(timeNanos, address, sizeBytes, code));
    }

    @Override
    public void move(long timeNanos, long fromAddress, long toAddress, long sizeBytes) {
        change(toAddress, sizeBytes, changes -> changes.move(timeNanos, fromAddress, toAddress, sizeBytes));
    }

    @Override
    public void unload(long timeNanos, long address, long sizeBytes) {
        change(address, sizeBytes, changes -> changes.unload(timeNanos, address, sizeBytes));
    }

    @Override
    public void map(long timeNanos, long address, long sizeBytes, MappedModule module, long moduleOffset) {
        change(address, sizeBytes, changes -> changes.map(timeNanos, address, sizeBytes, module, moduleOffset));
    }

    private void change(long address, long sizeBytes, Consumer<CodeChanges> change) {
        EpochWriter.checkRange(address, sizeBytes);
        synchronized (producer.lock) {
            checkOpen();
            if (epoch == null) return;
            change.accept(epoch);
            if (epoch.codeLost() || epoch.changeCount() > changesToRenew) closeEpoch();
            accountHeap();
            producer.relieveHeap();
        }
    }

    /** Adds a sample to its event's batch, which is sent within 10 seconds. */
    public void sample(Sample sample) {
        synchronized (producer.lock) {
            BatchWriter writer = admit(sample.event, sample.timeNanos, sample.count, sample.weight);
            if (writer != null) {
                writer.add(
                        sample.timeNanos,
                        sample.weight,
                        sample.thread,
                        sample.flags,
                        sample.stack,
                        sample.stack.length);
                writer.describeLast(sample.count, sample.spanNanos, sample.labels);
            }
            if (epoch != null && epoch.observer != null)
                epoch.observer.sample(
                        sample.event,
                        sample.timeNanos,
                        sample.weight,
                        sample.thread,
                        sample.stack,
                        sample.stack.length);
            accountHeap();
            producer.relieveHeap();
        }
    }

    /** Internal, and free to change: the same with no object and no checks. {@link BatchWriter#add} has the parameters. */
    public void sample(
            Event event,
            long timeNanos,
            long weight,
            int threadId,
            List<Label> sampleLabels,
            int flags,
            long[] stack,
            int depth) {
        synchronized (producer.lock) {
            BatchWriter writer = admit(event, timeNanos, 1, weight);
            if (writer != null) {
                writer.add(timeNanos, weight, threadId, flags, stack, depth);
                writer.describeLast(1, 0, sampleLabels);
            }
            if (epoch != null && epoch.observer != null)
                epoch.observer.sample(event, timeNanos, weight, threadId, stack, depth);
            accountHeap();
            producer.relieveHeap();
        }
    }

    /** Internal, and free to change: the same for a source that states more, and so adds the sample to its batch itself. */
    public void sample(Event event, long timeNanos, long count, long weight, Consumer<BatchWriter> add) {
        synchronized (producer.lock) {
            BatchWriter writer = admit(event, timeNanos, count, weight);
            if (writer != null) add.accept(writer);
            accountHeap();
            producer.relieveHeap();
        }
    }

    /** Returns where the sample goes, or null if it was shed. */
    private @Nullable BatchWriter admit(Event event, long timeNanos, long count, long weight) {
        checkOpen();
        lastSampleNanos = timeNanos;
        OpenBatch batch = batchOf(event);
        BatchWriter open = batch.openWriterAt(timeNanos);
        // Reading the clock is much of what a sample costs, and the timer ends an open batch's epoch when it is due.
        if (open != null && epoch != null && !epoch.isUnusable() && timeNanos - epochEndSampleNanos < 0) {
            producer.takenSamples.addAndGet(count);
            return open;
        }
        long nowNanos = producer.nowNanos();
        if (epochIsOver(nowNanos) || timeNanos - epochEndSampleNanos >= 0) closeEpoch();
        if (epoch == null && nowNanos - nextOpeningNanos >= 0) openEpoch(nowNanos);
        producer.takenSamples.addAndGet(count);
        if (epoch == null) {
            batch.shed(new Amount(count, weight));
            return null;
        }
        if (!batch.hasRoomAt(timeNanos)) batch.send(epoch);
        return batch.writer(nowNanos);
    }

    @SuppressWarnings("ReferenceEquality") // Samples come in runs with the very same event, which saves hashing it.
    private OpenBatch batchOf(Event event) {
        if (lastBatch == null || lastBatch.event != event) {
            lastBatch = batchesByEvent.computeIfAbsent(event, first -> {
                OpenBatch added = new OpenBatch(first, producer.shedSamples);
                batches.add(added);
                return added;
            });
        }
        return lastBatch;
    }

    /** Sends what is pending and closes the epoch. It does not wait for Kafka. */
    @Override
    public void close() {
        synchronized (producer.lock) {
            if (closed) return;
            closed = true;
            producer.forget(this);
            closeEpoch();
            // An epoch whose code found no room cannot even report what it shed. An empty one has room reserved.
            if (batches.stream().anyMatch(OpenBatch::hasUnreportedShed)) {
                epoch = newEpoch();
                epoch.sendCode(Outbox.Priority.CLOSING);
                closeEpoch();
            }
            accountHeap();
        }
    }

    void sendWhatIsDue(long nowNanos) {
        if (epochIsOver(nowNanos)) closeEpoch();
        if (batches.stream().anyMatch(batch -> batch.isDue(nowNanos))) sendAll();
        accountHeap();
    }

    void sendAll() {
        if (epoch == null) return;
        for (OpenBatch batch : batches) batch.send(epoch);
        accountHeap();
    }

    void sendHeldCode() {
        if (epoch != null) epoch.sendHeldCode();
        accountHeap();
    }

    long heapBytes() {
        return accountedHeapBytes;
    }

    private boolean epochIsOver(long nowNanos) {
        if (epoch == null) return false;
        return epoch.isUnusable()
                || nowNanos - epochEndNanos >= 0
                || (epoch.isMisdated() && nowNanos - epochStartNanos >= MISDATED_EPOCH_NANOS);
    }

    private void openEpoch(long nowNanos) {
        EpochWriter opened = newEpoch();
        source.replayLiveCode(opened);
        epoch = opened;
        // At random, so that a fleet that started together does not replay together.
        long limitNanos = producer.epochLimit.toNanos();
        long lifeNanos = ThreadLocalRandom.current().nextLong(limitNanos / 3 * 2, limitNanos / 5 * 4);
        epochStartNanos = nowNanos;
        epochEndNanos = nowNanos + lifeNanos;
        epochEndSampleNanos = lastSampleNanos + lifeNanos;
        // Short of the limit, unless the live code alone leaves no room: then every sample would open an epoch.
        changesToRenew = Math.max(
                opened.changeCount() + MIN_CHANGES_TO_RENEW,
                Math.min(
                        Limits.MAX_EPOCH_CHANGES - 1,
                        MIN_CHANGES_TO_RENEW + CHANGES_PER_LIVE_ENTRY_TO_RENEW * opened.changeCount()));
        if (opened.codeLost()) {
            closeEpoch();
            // A replay is costly, so one that did not fit is not tried again for every sample.
            nextOpeningNanos = nowNanos + OpenBatch.MAX_AGE_NANOS;
        }
    }

    private EpochWriter newEpoch() {
        UUID id = UUID.randomUUID();
        Epoch wire = labels.toWire()
                .setIdHigh(id.getMostSignificantBits())
                .setIdLow(id.getLeastSignificantBits())
                .setMonotonicNanos(lastSampleNanos)
                .setWallNanos(toWallNanos.applyAsLong(lastSampleNanos))
                .build();
        return producer.newEpochWriter(wire);
    }

    private void closeEpoch() {
        EpochWriter closing = epoch;
        if (closing == null) return;
        epoch = null;
        for (OpenBatch batch : batches) batch.send(closing);
        for (Iterator<OpenBatch> each = batches.iterator(); each.hasNext(); ) {
            each.next().sendReport(closing, !each.hasNext());
        }
    }

    private void accountHeap() {
        long heapBytes = epoch == null ? 0 : epoch.heapBytes();
        // By index, since an iterator would be an object for each sample.
        for (int i = 0; i < batches.size(); i++) heapBytes += batches.get(i).heapBytes();
        producer.addHeapBytes(heapBytes - accountedHeapBytes);
        accountedHeapBytes = heapBytes;
    }

    private void checkOpen() {
        if (closed) throw new IllegalStateException("this process, or its producer, is closed");
    }
}
