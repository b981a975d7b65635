package dev.hotline.producer;

import dev.hotline.model.Amount;
import dev.hotline.model.Limits;
import dev.hotline.protocol.batch.BatchColumns;
import dev.hotline.protocol.batch.EpochEntries;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.wire.BatchHeader;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.EpochEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Numbers one epoch's sampled code into records, and stamps its batches with the code that they need. */
final class EpochWriter implements CodeChanges {
    private static final int TARGET_RECORD_BYTES = 256 << 10;

    final @Nullable EpochObserver observer;

    private final Epoch epoch;
    private final Outbox outbox;
    private final Outbox.Route route;
    private final HeldCode code;
    private final long maxHeldBytes;
    private final List<EpochEntry> pendingEntries = new ArrayList<>();
    private long pendingWireBytes;
    private long sequence;
    private long changeCount;
    private boolean codeLost;

    EpochWriter(Epoch epoch, Outbox outbox, long partitionKey, HotlineProducer producer) {
        this.epoch = epoch;
        this.outbox = outbox;
        route = new Outbox.Route(epoch, partitionKey);
        code = new HeldCode(epoch, producer.sharesLiveCode, this::add);
        maxHeldBytes = producer.maxHeldCodeBytes();
        observer = producer.observers.apply(epoch);
    }

    static void checkRange(long address, long sizeBytes) {
        if (sizeBytes == 0 || Long.compareUnsigned(address + sizeBytes - 1, address) < 0) {
            throw new IllegalArgumentException(
                    "the range of 0x%x bytes at 0x%x is empty or wraps around".formatted(sizeBytes, address));
        }
    }

    @Override
    public void load(long timeNanos, long address, long sizeBytes, Code loaded) {
        change(address, sizeBytes, changes -> changes.load(timeNanos, address, sizeBytes, loaded));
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
        checkRange(address, sizeBytes);
        if (codeLost) return;
        change.accept(code);
        if (observer != null) change.accept(observer);
        changeCount++;
        if (code.chargedBytes() > maxHeldBytes) sendHeldCode();
    }

    EpochEntries entries() {
        return code;
    }

    /** Frees the heap that unsampled code takes, by sending it. */
    void sendHeldCode() {
        if (code.chargedBytes() == 0) return;
        code.sendCharged();
        sendCode(Outbox.Priority.CODE);
    }

    private void add(EpochEntry entry) {
        if (!pendingEntries.isEmpty() && pendingWireBytes + entry.getSerializedSize() > TARGET_RECORD_BYTES)
            sendCode(Outbox.Priority.CODE);
        if (codeLost) return;
        pendingEntries.add(entry);
        pendingWireBytes += entry.getSerializedSize();
    }

    /** Sends the entries so far, and the opening even if there are none. */
    void sendCode(Outbox.Priority priority) {
        if (codeLost || (pendingEntries.isEmpty() && sequence > 0)) return;
        CodeRecord record = CodeRecord.newBuilder()
                .setFormat(Limits.ENTRY_FORMAT)
                .setEpoch(epoch)
                .setSequence(sequence + 1)
                .addAllEntries(pendingEntries)
                .build();
        if (outbox.offerCode(route, record, priority)) sequence++;
        else codeLost = true;
        pendingEntries.clear();
        pendingWireBytes = 0;
    }

    /** Returns false if the batch must be shed. Samples are, once code is lost, since they may name its entries. */
    boolean sendBatch(Event event, BatchColumns batch, Amount shed, boolean closesEpoch) {
        sendCode(Outbox.Priority.CODE);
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
        return code.chargedBytes();
    }
}
