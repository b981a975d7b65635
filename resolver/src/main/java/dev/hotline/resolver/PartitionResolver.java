package dev.hotline.resolver;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.resolver.count.Service;
import dev.hotline.resolver.epoch.CodeRecords;
import dev.hotline.resolver.epoch.EpochCode;
import dev.hotline.resolver.space.AddressSpace;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * The epochs and the counts of one partition. Give it each topic's records in order, and before a batch, the code up to
 * the offset that the batch names. Code from further on changes no answer, and the only clock is the records' own.
 *
 * <p>A record that throws {@link BadRecordException} has changed nothing.
 */
public final class PartitionResolver implements AutoCloseable {
    private record EpochId(long high, long low) {
        EpochId(Epoch epoch) {
            this(epoch.getIdHigh(), epoch.getIdLow());
        }
    }

    private final Resolver resolver;
    private final long firstBatchOffset;
    /** Oldest first. */
    private final Map<EpochId, EpochCode> epochs = new LinkedHashMap<>();

    private final Map<String, Service> services = new HashMap<>();
    private long queuedChanges;
    private long pendingRows;
    private long frameCount;

    PartitionResolver(Resolver resolver, long firstBatchOffset) {
        this.firstBatchOffset = firstBatchOffset;
        this.resolver = resolver;
    }

    public void addCode(long offset, long kafkaTimeMillis, byte[] record) throws BadRecordException {
        CodeRecord code = CodeRecords.parse(record);
        EpochId id = new EpochId(code.getEpoch());
        EpochCode known = epochs.get(id);
        if (code.hasClosingBatchOffset()) {
            // If this resolver reads the closing batch itself, that closes the epoch, after the batches before it.
            if (code.getClosingBatchOffset() < firstBatchOffset) closeEpoch(id);
            return;
        }
        // Either a repeat, or what follows a gap: batches that need it will find their code lost.
        if (code.getSequence() != (known == null ? 1 : known.nextSequence())) return;
        Service service = known != null ? known.service() : service(code.getEpoch());
        service.account.checkRoom(/* opensEpoch= */ known == null);
        EpochCode epoch = known != null ? known : new EpochCode(service, kafkaTimeMillis);
        try {
            epoch.enqueue(offset, code);
        } catch (BadRecordException e) {
            if (known == null) epoch.close();
            throw e;
        }
        epochs.put(id, epoch);
        queuedChanges += code.getEventsCount();
    }

    /** Returns false, having counted nothing, while a table that the batch needs is being fetched. Give it again. */
    public boolean countBatch(long kafkaTimeMillis, byte[] record) throws BadRecordException {
        Batch batch = resolver.batch;
        batch.decode(record);
        BatchHeader header = batch.header();
        checkTime(batch, kafkaTimeMillis);
        long earliestOpeningMillis = earliestOpeningFor(kafkaTimeMillis);
        closeEpochsOpenedBefore(earliestOpeningMillis);

        Service service = service(header.getEpoch());
        EpochId id = new EpochId(header.getEpoch());
        EpochCode epoch = epochs.get(id);
        AddressSpace space = null;
        if (epoch != null && epoch.isFor(service, earliestOpeningMillis)) {
            queuedChanges -= epoch.applyThrough(header.getCodeSequence(), header.getCodeOffset());
            if (epoch.hasApplied(header.getCodeSequence())) space = epoch.space();
        }
        if (!resolver.counter.resolve(space, service)) return false;
        pendingRows += resolver.counter.count(service, kafkaTimeMillis);
        frameCount += batch.frameCount();
        if (header.getClosesEpoch()) closeEpoch(id);
        return true;
    }

    /** A batch of that Kafka time can use no epoch that opened before the result. */
    public long earliestOpeningFor(long kafkaTimeMillis) {
        return kafkaTimeMillis - resolver.quotas.epochMillis();
    }

    /** A count in the future would outlast the history's retention, and show in no query of the present. */
    private void checkTime(Batch batch, long kafkaTimeMillis) throws BadRecordException {
        if (batch.sampleCount() == 0) return;
        long lastMillis = TimeUnit.NANOSECONDS.toMillis(batch.wallNanos(batch.lastNanos()));
        if (lastMillis - kafkaTimeMillis > resolver.quotas.aheadMillis())
            throw new BadRecordException("a sample is dated " + Instant.ofEpochMilli(lastMillis) + ", over "
                    + TimeUnit.MILLISECONDS.toMinutes(resolver.quotas.aheadMillis())
                    + " minutes ahead of Kafka's time. Set the host's clock.");
    }

    private void closeEpoch(EpochId id) {
        EpochCode epoch = epochs.remove(id);
        if (epoch != null) queuedChanges -= epoch.close();
    }

    private Service service(Epoch epoch) throws BadRecordException {
        Service service = services.get(epoch.getService());
        if (service == null) {
            service = new Service(resolver.store, resolver.symbols, resolver.accounts.open(epoch));
            services.put(epoch.getService(), service);
        }
        return service;
    }

    /** The Kafka time of the oldest epoch's opening, or {@link Long#MAX_VALUE}. */
    public long oldestOpeningMillis() {
        return epochs.isEmpty()
                ? Long.MAX_VALUE
                : epochs.values().iterator().next().openedAtMillis();
    }

    /** It changes no answer if every batch to come is past the limit of those epochs. */
    public void closeEpochsOpenedBefore(long kafkaTimeMillis) {
        for (Iterator<EpochCode> oldestFirst = epochs.values().iterator(); oldestFirst.hasNext(); ) {
            EpochCode epoch = oldestFirst.next();
            if (epoch.openedAtMillis() >= kafkaTimeMillis) return;
            oldestFirst.remove();
            queuedChanges -= epoch.close();
        }
    }

    /**
     * Gives the sink all that was counted since the last flush, and returns how many frames that was.
     *
     * @throws DamagedStoreException before the sink gets anything. Close every partition of this resolver then.
     */
    public long flush(CountSink sink) {
        resolver.store.checkReadTables();
        for (Iterator<Service> each = services.values().iterator(); each.hasNext(); ) {
            Service service = each.next();
            service.flush(resolver.tree, sink);
            if (!service.isUnused()) continue;
            service.account.close();
            each.remove();
        }
        long flushedFrames = frameCount;
        pendingRows = 0;
        frameCount = 0;
        return flushedFrames;
    }

    /** The rows that a flush would write, with other memory that it would free counted as rows. */
    public long pendingRows() {
        return pendingRows;
    }

    /** Changes to code that were read and that no batch has needed yet. */
    public long queuedChanges() {
        return queuedChanges;
    }

    public int openEpochs() {
        return epochs.size();
    }

    /** Releases the tables, and drops what was not flushed. */
    @Override
    public void close() {
        epochs.values().forEach(EpochCode::close);
        epochs.clear();
        services.values().forEach(service -> service.account.close());
        services.clear();
    }
}
