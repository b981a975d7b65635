package dev.hotline.resolver.count;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.batch.Batch;
import dev.hotline.protocol.batch.SampledSpans;
import dev.hotline.protocol.space.AddressSpace;
import dev.hotline.protocol.space.Entry;
import dev.hotline.resolver.epoch.AddressedCode;
import dev.hotline.resolver.epoch.EpochCode;
import dev.hotline.resolver.epoch.NumberedCode;
import dev.hotline.resolver.frame.Frame;
import dev.hotline.resolver.frame.FrameCache;
import dev.hotline.resolver.frame.Sites;
import dev.hotline.resolver.frame.Target;
import dev.hotline.store.code.table.Table;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/** The {@link Frame}, or the chain of them, that each distinct address or offset of a batch stands for, resolved once. */
final class BatchFrames {
    private static final int CHANGING = Frame.of(Sites.NO_CODE_ID, Frame.CHANGING);

    private final Batch batch;
    private final SampledSpans spans = new SampledSpans();
    private int[] targetIds = {};
    private long[] addressOffsets = {};
    private long[] keys = {};
    /** For each of the batch's frames, what was on the machine's stack: one site, or a chain of inlined ones. */
    private int[] physical = {};

    private boolean lacksTable;
    private boolean hasChanging;
    private AddressSpace space = new AddressSpace();

    @SuppressWarnings("NullAway.Init") // Set for each batch.
    private Service service;

    BatchFrames(Batch batch) {
        this.batch = batch;
    }

    /** {@code code} is null if it is lost. Returns false if a table is still being fetched. */
    boolean resolve(@Nullable EpochCode code, Service batchService) throws BadRecordException {
        service = batchService;
        lacksTable = false;
        hasChanging = false;
        int count = batch.frameCount();
        if (keys.length < count) {
            targetIds = new int[2 * count];
            addressOffsets = new long[2 * count];
            keys = new long[2 * count];
            physical = new int[2 * count];
        }
        switch (code) {
            case null -> Arrays.fill(physical, 0, count, Frame.of(Sites.CODE_LOST_ID, 0));
            case NumberedCode numbered -> {
                int[] entries = batch.frameEntries();
                numbered.checkHas(entries[count - 1]);
                for (int index = 0; index < count; index++) targetIds[index] = numbered.targetIdOf(entries[index]);
                lookUp(batch.frameOffsets());
            }
            case AddressedCode addressed -> {
                space = addressed.space();
                space.findAll(
                        batch.frameOffsets(), count, batch.firstNanos(), batch.lastNanos(), targetIds, addressOffsets);
                lookUp(addressOffsets);
                if (spans.choose(physical, count, CHANGING)) resolveOverOwnSpans();
            }
        }
        return !lacksTable;
    }

    private void lookUp(long[] offsets) {
        int count = batch.frameCount();
        FrameCache cache = service.targets().frames();
        for (int index = 0; index < count; index++) keys[index] = FrameCache.key(targetIds[index], offsets[index]);
        cache.getAll(keys, count, physical);
        for (int index = 0; index < count; index++) {
            if (physical[index] != FrameCache.MISSING) continue;
            physical[index] = frameIn(targetIds[index], offsets[index]);
            if (!lacksTable) cache.put(keys[index], physical[index]);
        }
    }

    /** Code that loads during a batch is sampled only after that, so its addresses are steady over their own samples. */
    private void resolveOverOwnSpans() {
        spans.measure(batch);
        for (int index = 0; index < batch.frameCount(); index++) {
            if (physical[index] != CHANGING || !spans.isSampled(index)) continue;
            physical[index] = frameAt(index, spans.firstNanos(index), spans.lastNanos(index));
            hasChanging |= physical[index] == CHANGING;
        }
        // Such samples are resolved one by one as they are counted, when it is too late to wait for a table.
        if (hasChanging) spans.forEachUse(batch, (index, timeNanos) -> frameAt(index, timeNanos, timeNanos));
    }

    private int frameAt(int addressIndex, long firstNanos, long lastNanos) {
        long address = batch.frameOffsets()[addressIndex];
        Entry entry = space.find(address, firstNanos, lastNanos);
        return entry == null ? frameIn(AddressSpace.NOTHING, 0) : frameIn(entry.id(), entry.offsetOf(address));
    }

    private int frameIn(int targetId, long offset) {
        if (targetId == AddressSpace.NOTHING) return Frame.of(Sites.NO_CODE_ID, Frame.NO_CODE);
        if (targetId == AddressSpace.CHANGING) return CHANGING;
        return switch (service.targets().get(targetId)) {
            case Target.Compiled code ->
                code.frames.frameOf(code.frames.stored.table().positionAt(offset), service.sites());
            case Target.Mapped mapping -> {
                lacksTable |= !mapping.table.settle();
                int position = mapping.table.positionAt(offset);
                yield position == Table.FUNCTION_ONLY
                        ? mapping.unresolvedFrameAt(offset, service.sites())
                        : requireNonNull(mapping.table.frames()).frameOf(position, service.sites());
            }
        };
    }

    /** Whether one node may stand for different frames in different samples. */
    boolean hasChanging() {
        return hasChanging;
    }

    Sites sites() {
        return service.sites();
    }

    /** For each of the batch's frames. */
    int[] physical() {
        return physical;
    }

    /** The frame or the chain of a node of this sample's stack, at the sample's own time. */
    int physicalFrame(int node, int sample) {
        int index = batch.nodeFrames()[node];
        if (physical[index] != CHANGING) return physical[index];
        return frameAt(index, batch.timeNanos(sample), batch.timeNanos(sample));
    }

    /** Replaces the list with one sample's frames at its own time, innermost first, inlined calls included. */
    void stackOf(int sample, IntArrayList stack) {
        stack.clear();
        IntConsumer add = stack::addInt;
        for (int node = batch.node(sample); node != Batch.ROOT; node = batch.nodeParents()[node]) {
            service.sites().forEachFrame(physicalFrame(node, sample), add);
        }
    }
}
