package dev.hotline.resolver;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.resolver.count.BatchPlace;
import dev.hotline.resolver.count.Pending;
import dev.hotline.resolver.count.Service;
import dev.hotline.resolver.epoch.CodeRecords;
import dev.hotline.resolver.epoch.EpochCode;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The epochs and the counts of one partition. Give it each topic's records in order, and before a batch, the code up to
 * the offset that the batch names. Code from further on changes no answer, and the only clock is the records' own.
 *
 * <p>A record that throws {@link BadRecordException} changes no count and no answer.
 */
public final class PartitionResolver implements AutoCloseable {
    /** Oldest first, but for those that were read again after a checkpoint. */
    final Map<EpochId, EpochCode> epochs = new LinkedHashMap<>();

    private final Resolver resolver;
    private final long firstBatchOffset;
    private final Map<String, Service> services = new HashMap<>();
    private long queuedChanges;
    private Pending pending = new Pending();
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
            if (hasCounted(code.getClosingBatchOffset())) closeEpoch(id);
            else if (known != null) known.closingBatchOffset = code.getClosingBatchOffset();
            return;
        }
        // Either a repeat, or what follows a gap: batches that need it will find their code lost.
        if (code.getSequence() != (known == null ? 1 : known.nextSequence())) return;
        Service service = known != null ? serviceOf(known) : service(code.getEpoch());
        service.account.checkRoom(/* opensEpoch= */ known == null);
        EpochCode epoch = known != null
                ? known
                : EpochCode.openedBy(code, service.code, new EpochCode.Opening(offset, kafkaTimeMillis));
        try {
            queuedChanges += epoch.enqueue(offset, code);
        } catch (BadRecordException e) {
            if (known == null) epoch.close();
            throw e;
        }
        epochs.put(id, epoch);
    }

    /** Whether that batch was committed before this resolver began. */
    boolean hasCounted(long batchOffset) {
        return batchOffset < firstBatchOffset;
    }

    void addRestored(EpochId id, EpochCode epoch) {
        epochs.put(id, epoch);
        queuedChanges += epoch.queuedChanges();
    }

    /** Returns false, having counted nothing, while a table that the batch needs is being fetched. Give it again. */
    public boolean countBatch(long kafkaTimeMillis, byte[] record) throws BadRecordException {
        return countBatch(null, kafkaTimeMillis, kafkaTimeMillis, record);
    }

    /**
     * For a batch that is given ahead of other services' earlier ones, none of which is before {@code oldestMillis}. With a
     * place, its counts get their provenance.
     */
    public boolean countBatch(@Nullable BatchPlace place, long kafkaTimeMillis, long oldestMillis, byte[] record)
            throws BadRecordException {
        Batch batch = resolver.batch;
        batch.decode(record);
        BatchHeader header = batch.header();
        checkTime(batch, kafkaTimeMillis);
        long earliestOpeningMillis = earliestOpeningFor(kafkaTimeMillis);
        closeEpochsOpenedBefore(earliestOpeningFor(oldestMillis));

        Service service = service(header.getEpoch());
        EpochId id = new EpochId(header.getEpoch());
        EpochCode epoch = epochs.get(id);
        boolean hasCode = epoch != null && epoch.isFor(batch, service.code, earliestOpeningMillis);
        if (epoch != null && hasCode) {
            queuedChanges -= epoch.applyThrough(header.getCodeSequence(), header.getCodeOffset());
            hasCode = epoch.hasApplied(header.getCodeSequence());
        }
        if (!resolver.counter.resolve(hasCode ? epoch : null, service)) return false;
        resolver.counter.count(hasCode ? epoch : null, service, place, kafkaTimeMillis, pending);
        frameCount += batch.stackFrameCount();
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
        if (epoch != null) close(epoch);
    }

    private void close(EpochCode epoch) {
        queuedChanges -= epoch.queuedChanges();
        epoch.close();
    }

    /** A service stays for as long as it has an epoch. */
    Service serviceOf(EpochCode epoch) {
        return requireNonNull(services.get(epoch.service.name));
    }

    Service service(Epoch epoch) throws BadRecordException {
        Service service = services.get(epoch.getService());
        if (service == null) {
            service = new Service(resolver.store, resolver.symbols, epoch, resolver.accounts.open(epoch));
            services.put(epoch.getService(), service);
        }
        return service;
    }

    /** The Kafka time of the oldest epoch's opening, or {@link Long#MAX_VALUE}. */
    public long oldestOpeningMillis() {
        return epochs.isEmpty()
                ? Long.MAX_VALUE
                : epochs.values().iterator().next().opening.kafkaTimeMillis();
    }

    /** It changes no answer if every batch to come is past the limit of those epochs. */
    public void closeEpochsOpenedBefore(long kafkaTimeMillis) {
        for (Iterator<EpochCode> oldestFirst = epochs.values().iterator(); oldestFirst.hasNext(); ) {
            EpochCode epoch = oldestFirst.next();
            if (epoch.opening.kafkaTimeMillis() >= kafkaTimeMillis) return;
            oldestFirst.remove();
            close(epoch);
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
        pending = new Pending();
        frameCount = 0;
        return flushedFrames;
    }

    /** Call before each checkpoint: new tables stay in the heap until then, in case their process is brief. */
    public void settleTables() {
        services.values().forEach(service -> service.targets().settleTables());
    }

    /** The rows that a flush would write, with its trees counted as rows. */
    public long pendingRows() {
        return pending.rowCount();
    }

    /** The memory that a flush would free. */
    public long heldBytes() {
        return pending.heldBytes();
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
