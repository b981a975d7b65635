package dev.hotline.resolver.epoch;

import dev.hotline.model.Limits;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.resolver.count.Service;
import dev.hotline.resolver.frame.Target;
import dev.hotline.resolver.space.AddressSpace;
import java.util.ArrayDeque;
import java.util.Deque;
import org.agrona.collections.IntArrayList;

/** One epoch's address space, and the code records that wait until a batch names them. */
public final class EpochCode {
    /** Changes wait as numbers, since a rebuild may have millions waiting. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record QueuedRecord(long offset, long[] changes) {}

    private static final int TYPE_AND_TARGET = 0;
    private static final int TIME_NANOS = 1;
    private static final int ADDRESS = 2;
    private static final int SIZE_BYTES = 3;
    /** A mapping's module offset, or where a move is from. */
    private static final int OPERAND = 4;

    private static final int FIELDS = 5;

    private final Service service;
    private final long openedAtMillis;
    private final AddressSpace space = new AddressSpace();
    private final Deque<QueuedRecord> queue = new ArrayDeque<>(1);
    private final IntArrayList acquiredIds = new IntArrayList();
    private long appliedSequence;
    private int takenChanges;

    public EpochCode(Service service, long openedAtMillis) {
        this.service = service;
        this.openedAtMillis = openedAtMillis;
        service.epochOpened();
    }

    public Service service() {
        return service;
    }

    public long openedAtMillis() {
        return openedAtMillis;
    }

    public long nextSequence() {
        return appliedSequence + queue.size() + 1;
    }

    public boolean isFor(Service batchService, long earliestOpeningMillis) {
        return batchService.equals(service) && openedAtMillis >= earliestOpeningMillis;
    }

    /** The tables enter the store now, so that what waits is small and known to be good. */
    public void enqueue(long offset, CodeRecord record) throws BadRecordException {
        if (takenChanges + record.getEventsCount() > Limits.MAX_EPOCH_CHANGES)
            throw new BadRecordException(
                    "its epoch has over " + Limits.MAX_EPOCH_CHANGES + " changes to code, which is the limit");
        long[] changes = new long[record.getEventsCount() * FIELDS];
        int acquiredBefore = acquiredIds.size();
        for (int i = 0; i < record.getEventsCount(); i++) {
            CodeEvent event = record.getEvents(i);
            int at = i * FIELDS;
            try {
                changes[at + TYPE_AND_TARGET] =
                        (long) event.getChangeCase().getNumber() << Integer.SIZE | acquire(event);
            } catch (BadRecordException e) {
                releaseFrom(acquiredBefore);
                throw new BadRecordException("event " + i, e);
            }
            changes[at + TIME_NANOS] = event.getTimeNanos();
            changes[at + ADDRESS] = event.getAddress();
            changes[at + SIZE_BYTES] = event.getSizeBytes();
            changes[at + OPERAND] = event.hasMove()
                    ? event.getMove().getFromAddress()
                    : event.getMapping().getModuleOffset();
        }
        queue.add(new QueuedRecord(offset, changes));
        takenChanges += record.getEventsCount();
        service.account.addChanges(record.getEventsCount());
    }

    /** Returns the id of the event's target, or 0 if it has none. */
    private int acquire(CodeEvent event) throws BadRecordException {
        if (!event.hasLoad() && !event.hasMapping()) return 0;
        Target target = event.hasLoad()
                ? service.targets().acquire(event.getLoad())
                : service.targets().acquire(event.getMapping(), event.getSizeBytes());
        acquiredIds.addInt(target.id);
        return target.id;
    }

    /** Returns how many changes left the queue. */
    public int applyThrough(long sequence, long offset) {
        int changeCount = 0;
        while (appliedSequence < sequence && !queue.isEmpty() && queue.getFirst().offset <= offset) {
            long[] changes = queue.removeFirst().changes;
            for (int at = 0; at < changes.length; at += FIELDS) apply(changes, at);
            changeCount += changes.length / FIELDS;
            appliedSequence++;
        }
        return changeCount;
    }

    private void apply(long[] changes, int at) {
        int targetId = (int) changes[at + TYPE_AND_TARGET];
        long timeNanos = changes[at + TIME_NANOS];
        long address = changes[at + ADDRESS];
        long sizeBytes = changes[at + SIZE_BYTES];
        switch ((int) (changes[at + TYPE_AND_TARGET] >>> Integer.SIZE)) {
            case CodeEvent.LOAD_FIELD_NUMBER -> space.load(timeNanos, address, sizeBytes, targetId);
            case CodeEvent.MAPPING_FIELD_NUMBER ->
                space.map(timeNanos, address, sizeBytes, changes[at + OPERAND], targetId);
            case CodeEvent.MOVE_FIELD_NUMBER -> space.move(timeNanos, changes[at + OPERAND], address, sizeBytes);
            default -> space.unload(timeNanos, address, sizeBytes);
        }
    }

    public boolean hasApplied(long sequence) {
        return appliedSequence >= sequence;
    }

    public AddressSpace space() {
        return space;
    }

    /** Returns how many changes were still queued. */
    public int close() {
        releaseFrom(0);
        service.epochClosed();
        service.account.addChanges(-takenChanges);
        return queue.stream().mapToInt(record -> record.changes.length / FIELDS).sum();
    }

    private void releaseFrom(int index) {
        while (acquiredIds.size() > index) service.targets().release(acquiredIds.popInt());
    }
}
