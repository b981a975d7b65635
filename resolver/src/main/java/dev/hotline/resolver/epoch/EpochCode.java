package dev.hotline.resolver.epoch;

import dev.hotline.model.Limits;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.protocol.wire.CodeRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.agrona.collections.IntArrayList;

/** The targets of one epoch's code, and its records that wait until a batch names them. */
public abstract sealed class EpochCode permits AddressedCode, NumberedCode {
    public static final long NOT_CLOSED = Long.MAX_VALUE;

    /** Where an epoch's first code record lies in Kafka. */
    public record Opening(long offset, long kafkaTimeMillis) {}

    record QueuedRecord(long offset, int changeCount) {}

    public final ServiceCode service;
    public final Opening opening;

    /** Its producer's word that the batch at this offset is its last. */
    public long closingBatchOffset = NOT_CLOSED;

    /** Of each load and mapping, in the order of their coming. */
    final IntArrayList targetIds = new IntArrayList();

    final Deque<QueuedRecord> queue = new ArrayDeque<>(1);
    /** Of the records that were applied since {@link #takeUnreportedOffsets}. */
    List<Long> unreportedOffsets = new ArrayList<>();

    long appliedSequence;
    int appliedChanges;

    private final int bytesPerChange;
    private int takenChanges;

    EpochCode(ServiceCode service, Opening opening, int bytesPerChange) {
        this.service = service;
        this.opening = opening;
        this.bytesPerChange = bytesPerChange;
        service.epochOpened();
    }

    /** In the format of its first record. */
    public static EpochCode openedBy(CodeRecord first, ServiceCode service, Opening opening) {
        return first.getFormat() == Limits.FORMAT
                ? new AddressedCode(service, opening)
                : new NumberedCode(service, opening);
    }

    abstract int format();

    /** Acquires the targets of the record's changes, and keeps the rest of them unless it throws. */
    abstract void take(CodeRecord record) throws BadRecordException;

    /** Applies the record that has waited longest. */
    abstract void applyNext();

    public final long nextSequence() {
        return appliedSequence + queue.size() + 1;
    }

    public final boolean isFor(Batch batch, ServiceCode batchService, long earliestOpeningMillis) {
        return batchService.equals(service)
                && opening.kafkaTimeMillis >= earliestOpeningMillis
                && batch.hasEntries() == (format() == Limits.ENTRY_FORMAT);
    }

    /** The tables enter the store now, so that what waits is small and known to be good. Returns the number of changes. */
    public final int enqueue(long offset, CodeRecord record) throws BadRecordException {
        if (record.getFormat() != format())
            throw new BadRecordException("its format is " + record.getFormat() + ", and its epoch's is " + format());
        int changeCount = record.getEventsCount() + record.getEntriesCount();
        if (takenChanges + changeCount > Limits.MAX_EPOCH_CHANGES)
            throw new BadRecordException(
                    "its epoch has over " + Limits.MAX_EPOCH_CHANGES + " changes to code, which is the limit");
        int acquiredBefore = targetIds.size();
        try {
            take(record);
        } catch (BadRecordException e) {
            releaseFrom(acquiredBefore);
            throw e;
        }
        queue.add(new QueuedRecord(offset, changeCount));
        account(changeCount);
        return changeCount;
    }

    final void account(int changeCount) {
        takenChanges += changeCount;
        service.account.addBytes((long) bytesPerChange * changeCount);
    }

    /** Returns how many changes left the queue. */
    public final int applyThrough(long sequence, long offset) {
        int changeCount = 0;
        for (; appliedSequence < sequence && !queue.isEmpty() && queue.getFirst().offset <= offset; appliedSequence++) {
            unreportedOffsets.add(queue.getFirst().offset);
            changeCount += queue.removeFirst().changeCount;
            applyNext();
        }
        appliedChanges += changeCount;
        return changeCount;
    }

    public final List<Long> takeUnreportedOffsets() {
        List<Long> taken = unreportedOffsets;
        unreportedOffsets = new ArrayList<>();
        return taken;
    }

    public final boolean hasApplied(long sequence) {
        return appliedSequence >= sequence;
    }

    public final int queuedChanges() {
        return takenChanges - appliedChanges;
    }

    public final void close() {
        releaseFrom(0);
        service.epochClosed();
        account(-takenChanges);
    }

    private void releaseFrom(int index) {
        while (targetIds.size() > index) service.targets().release(targetIds.popInt());
    }
}
