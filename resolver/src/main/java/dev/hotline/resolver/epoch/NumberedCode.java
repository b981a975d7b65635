package dev.hotline.resolver.epoch;

import com.google.protobuf.CodedInputStream;
import dev.hotline.model.Limits;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.protocol.column.ColumnWriter;
import dev.hotline.protocol.space.AddressSpace;
import dev.hotline.protocol.wire.Checkpoint;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.EpochEntry;
import dev.hotline.resolver.frame.Target;
import java.io.IOException;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** An epoch of format 2, whose batches name entries by number. All that it keeps for one is the id of its target. */
public final class NumberedCode extends EpochCode {
    /** With the room that its list keeps to grow in. */
    private static final int BYTES_PER_ENTRY = 6;

    NumberedCode(ServiceCode service, Opening opening) {
        super(service, opening, BYTES_PER_ENTRY);
    }

    /** {@code targets} has the service's by their saved ids. Returns null if one of its own is missing there. */
    public static @Nullable NumberedCode restore(
            Checkpoint.Entries saved, Int2ObjectHashMap<Target> targets, ServiceCode service, Opening opening)
            throws IOException {
        NumberedCode epoch = new NumberedCode(service, opening);
        for (CodedInputStream ids = saved.getTargetIds().newCodedInput(); !ids.isAtEnd(); ) {
            Target target = targets.get(ids.readRawVarint32());
            if (target == null) {
                epoch.close();
                return null;
            }
            epoch.targetIds.addInt(service.targets().use(target).id);
        }
        epoch.appliedSequence = saved.getAppliedSequence();
        epoch.unreportedOffsets.addAll(saved.getUnreportedOffsetsList());
        epoch.appliedChanges = epoch.targetIds.size();
        for (int i = 0; i < saved.getQueuedOffsetsCount(); i++) {
            epoch.queue.add(new QueuedRecord(saved.getQueuedOffsets(i), saved.getQueuedEntryCounts(i)));
            epoch.appliedChanges -= saved.getQueuedEntryCounts(i);
        }
        epoch.account(epoch.targetIds.size());
        return epoch;
    }

    public Checkpoint.Entries.Builder save() {
        Checkpoint.Entries.Builder saved = Checkpoint.Entries.newBuilder()
                .setAppliedSequence(appliedSequence)
                .addAllUnreportedOffsets(unreportedOffsets);
        for (QueuedRecord record : queue)
            saved.addQueuedOffsets(record.offset()).addQueuedEntryCounts(record.changeCount());
        ColumnWriter ids = new ColumnWriter(3 * targetIds.size() + 16);
        for (int i = 0; i < targetIds.size(); i++) ids.add(targetIds.getInt(i));
        return saved.setTargetIds(ids.toByteString());
    }

    /** Entries of records that no batch has named yet do not count, or an answer would depend on how far code was read. */
    public void checkHas(int entry) throws BadRecordException {
        if (entry > appliedChanges)
            throw new BadRecordException("it names entry " + entry + ", and its epoch has " + appliedChanges);
    }

    /** {@link AddressSpace#NOTHING} for {@link Batch#NO_ENTRY}. */
    public int targetIdOf(int entry) {
        return entry == Batch.NO_ENTRY ? AddressSpace.NOTHING : targetIds.getInt(entry - 1);
    }

    @Override
    int format() {
        return Limits.ENTRY_FORMAT;
    }

    @Override
    void take(CodeRecord record) throws BadRecordException {
        for (int i = 0; i < record.getEntriesCount(); i++) {
            EpochEntry entry = record.getEntries(i);
            try {
                Target target = entry.hasLoad()
                        ? service.targets().acquire(entry.getLoad())
                        : service.targets().acquire(entry.getMapping(), entry.getSizeBytes());
                targetIds.addInt(target.id);
            } catch (BadRecordException e) {
                throw new BadRecordException("entry " + i, e);
            }
        }
    }

    @Override
    void applyNext() {}
}
