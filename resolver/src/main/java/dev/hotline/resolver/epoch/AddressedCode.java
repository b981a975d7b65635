package dev.hotline.resolver.epoch;

import dev.hotline.model.Limits;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.space.AddressSpace;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.resolver.frame.Target;
import java.util.ArrayDeque;
import java.util.Deque;

/** An epoch of format 1, which sends every change to its code, so that the resolver keeps its address space. */
public final class AddressedCode extends EpochCode {
    private static final int BYTES_PER_CHANGE = 48;

    private static final int TYPE_AND_TARGET = 0;
    private static final int TIME_NANOS = 1;
    private static final int ADDRESS = 2;
    private static final int SIZE_BYTES = 3;
    /** A mapping's module offset, or where a move is from. */
    private static final int OPERAND = 4;

    private static final int FIELDS = 5;

    private final AddressSpace space = new AddressSpace();
    /** Each record's changes wait as numbers, since a rebuild may have millions waiting. */
    private final Deque<long[]> waiting = new ArrayDeque<>(1);

    AddressedCode(ServiceCode service, Opening opening) {
        super(service, opening, BYTES_PER_CHANGE);
    }

    public AddressSpace space() {
        return space;
    }

    @Override
    int format() {
        return Limits.FORMAT;
    }

    @Override
    void take(CodeRecord record) throws BadRecordException {
        long[] changes = new long[record.getEventsCount() * FIELDS];
        for (int i = 0; i < record.getEventsCount(); i++) {
            CodeEvent event = record.getEvents(i);
            int at = i * FIELDS;
            try {
                changes[at + TYPE_AND_TARGET] =
                        (long) event.getChangeCase().getNumber() << Integer.SIZE | acquire(event);
            } catch (BadRecordException e) {
                throw new BadRecordException("event " + i, e);
            }
            changes[at + TIME_NANOS] = event.getTimeNanos();
            changes[at + ADDRESS] = event.getAddress();
            changes[at + SIZE_BYTES] = event.getSizeBytes();
            changes[at + OPERAND] = event.hasMove()
                    ? event.getMove().getFromAddress()
                    : event.getMapping().getModuleOffset();
        }
        waiting.add(changes);
    }

    /** Returns the id of the event's target, or 0 if it has none. */
    private int acquire(CodeEvent event) throws BadRecordException {
        if (!event.hasLoad() && !event.hasMapping()) return 0;
        Target target = event.hasLoad()
                ? service.targets().acquire(event.getLoad())
                : service.targets().acquire(event.getMapping(), event.getSizeBytes());
        targetIds.addInt(target.id);
        return target.id;
    }

    @Override
    void applyNext() {
        long[] changes = waiting.removeFirst();
        for (int at = 0; at < changes.length; at += FIELDS) apply(changes, at);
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
}
