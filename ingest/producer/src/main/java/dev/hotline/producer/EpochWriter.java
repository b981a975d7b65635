package dev.hotline.producer;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.Amount;
import dev.hotline.model.Limits;
import dev.hotline.protocol.batch.BatchColumns;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.Epoch;
import java.util.ArrayList;
import java.util.List;

/** Numbers one epoch's code changes into records, and stamps its batches with the code that they need. */
final class EpochWriter implements CodeChanges {
    private static final int TARGET_RECORD_BYTES = 256 << 10;
    private static final int EVENT_HEAP_BYTES = 160;

    private final Epoch epoch;
    private final Outbox outbox;
    private final Outbox.Route route;
    private final List<CodeEvent> pendingEvents = new ArrayList<>();
    private long pendingWireBytes;
    private long sequence;
    private long changeCount;
    private boolean codeLost;

    EpochWriter(Epoch epoch, Outbox outbox, long partitionKey) {
        this.epoch = epoch;
        this.outbox = outbox;
        route = new Outbox.Route(epoch, partitionKey);
    }

    static void checkRange(long address, long sizeBytes) {
        if (sizeBytes == 0 || Long.compareUnsigned(address + sizeBytes - 1, address) < 0) {
            throw new IllegalArgumentException(
                    "the range of 0x%x bytes at 0x%x is empty or wraps around".formatted(sizeBytes, address));
        }
    }

    @Override
    public void load(long timeNanos, long address, long sizeBytes, Code code) {
        add(event(timeNanos, address, sizeBytes).setLoad(code.toWire()));
    }

    @Override
    public void move(long timeNanos, long fromAddress, long toAddress, long sizeBytes) {
        add(event(timeNanos, toAddress, sizeBytes)
                .setMove(CodeEvent.Move.newBuilder().setFromAddress(fromAddress)));
    }

    @Override
    public void unload(long timeNanos, long address, long sizeBytes) {
        add(event(timeNanos, address, sizeBytes).setUnload(CodeEvent.Unload.getDefaultInstance()));
    }

    @Override
    public void map(long timeNanos, long address, long sizeBytes, MappedModule module, long moduleOffset) {
        add(event(timeNanos, address, sizeBytes)
                .setMapping(CodeEvent.Mapping.newBuilder()
                        .setModule(Limits.clip(requireNonNullElse(module.path(), "")))
                        .setBuildId(Limits.clip(requireNonNullElse(module.buildId(), "")))
                        .setModuleOffset(moduleOffset)
                        .setFileOffsets(module.fileOffsets())
                        .setKindValue(module.kind().wireNumber())));
    }

    private static CodeEvent.Builder event(long timeNanos, long address, long sizeBytes) {
        checkRange(address, sizeBytes);
        return CodeEvent.newBuilder()
                .setTimeNanos(timeNanos)
                .setAddress(address)
                .setSizeBytes(sizeBytes);
    }

    private void add(CodeEvent.Builder builder) {
        CodeEvent event = builder.build();
        if (!pendingEvents.isEmpty() && pendingWireBytes + event.getSerializedSize() > TARGET_RECORD_BYTES) sendCode();
        if (codeLost) return;
        pendingEvents.add(event);
        pendingWireBytes += event.getSerializedSize();
        changeCount++;
    }

    void sendCode() {
        sendCode(Outbox.Priority.CODE);
    }

    /** Sends the changes so far, and the opening even if there are none. */
    void sendCode(Outbox.Priority priority) {
        if (codeLost || (pendingEvents.isEmpty() && sequence > 0)) return;
        CodeRecord record = CodeRecord.newBuilder()
                .setFormat(Limits.FORMAT)
                .setEpoch(epoch)
                .setSequence(sequence + 1)
                .addAllEvents(pendingEvents)
                .build();
        if (outbox.offerCode(route, record, priority)) sequence++;
        else codeLost = true;
        pendingEvents.clear();
        pendingWireBytes = 0;
    }

    /** Returns false if the batch must be shed. Samples are, once code is lost, since they might meet stale code. */
    boolean sendBatch(Event event, BatchColumns batch, Amount shed, boolean closesEpoch) {
        sendCode();
        boolean hasSamples = batch.amount().samples() > 0;
        if (sequence == 0 || (codeLost && hasSamples)) return false;
        BatchHeader header = batch.header().toBuilder()
                .setEpoch(epoch)
                .setEvent(event.name())
                .setUnit(event.unit())
                .setMeasureValue(event.measure().wireNumber())
                .setUncounted(!event.counted())
                .setSecondary(event.secondary())
                .setCodeSequence(sequence)
                .setShedSamples(shed.samples())
                .setShedWeight(shed.weight())
                .setClosesEpoch(closesEpoch)
                .build();
        return outbox.offerBatch(route, header, batch, hasSamples ? Outbox.Priority.SAMPLES : Outbox.Priority.CLOSING);
    }

    boolean codeLost() {
        return codeLost;
    }

    /** Whether some of its code was lost, or went to topics that have since been made anew. */
    boolean isUnusable() {
        return codeLost || outbox.isOrphaned(route);
    }

    /** Whether resolvers reject its samples for their dates. */
    boolean isMisdated() {
        return route.isMisdated;
    }

    long changeCount() {
        return changeCount;
    }

    long heapBytes() {
        return pendingWireBytes + (long) EVENT_HEAP_BYTES * pendingEvents.size();
    }
}
