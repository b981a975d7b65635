package dev.hotline.resolver.count;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.batch.Batch;
import dev.hotline.resolver.frame.Frame;
import dev.hotline.resolver.frame.FrameCache;
import dev.hotline.resolver.frame.Sites;
import dev.hotline.resolver.frame.Target;
import dev.hotline.resolver.space.AddressSpace;
import dev.hotline.resolver.space.Entry;
import dev.hotline.store.code.table.Table;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/** The {@link Frame}, or the chain of them, at each distinct address of a batch, resolved once. */
final class BatchFrames {
    private static final int CHANGING = Frame.of(Sites.NO_CODE_ID, Frame.CHANGING);

    private final Batch batch;
    private final SampledSpans spans;
    private long[] keys = {};
    /** For each address, the frame that was on the machine's stack: one site, or a chain of inlined ones. */
    private int[] physical = {};

    private boolean lacksTable;
    private AddressSpace space = new AddressSpace();

    @SuppressWarnings("NullAway.Init") // Set for each batch.
    private Service service;

    BatchFrames(Batch batch) {
        this.batch = batch;
        spans = new SampledSpans(batch);
    }

    /** {@code batchSpace} is null if the batch's code is lost. Returns false if a table is still being fetched. */
    boolean resolve(@Nullable AddressSpace batchSpace, Service batchService) {
        service = batchService;
        lacksTable = false;
        int count = batch.addressCount();
        if (keys.length < count) {
            keys = new long[2 * count];
            physical = new int[2 * count];
        }
        if (batchSpace == null) {
            Arrays.fill(physical, 0, count, Frame.of(Sites.CODE_LOST_ID, 0));
        } else {
            space = batchSpace;
            if (resolveOverBatch()) resolveOverOwnSpans();
        }
        return !lacksTable;
    }

    /** Returns whether any address changed hands. */
    private boolean resolveOverBatch() {
        int count = batch.addressCount();
        long[] addresses = batch.addresses();
        FrameCache cache = service.targets().frames();
        // These two arrays first hold target ids and offsets.
        space.findAll(addresses, count, batch.firstNanos(), batch.lastNanos(), physical, keys);
        for (int index = 0; index < count; index++) keys[index] = FrameCache.key(physical[index], keys[index]);
        cache.getAll(keys, count, physical);
        boolean anyChanges = false;
        for (int index = 0; index < count; index++) {
            if (physical[index] != FrameCache.MISSING) continue;
            physical[index] = frameAt(addresses[index], batch.firstNanos(), batch.lastNanos());
            if (!lacksTable) cache.put(keys[index], physical[index]);
            anyChanges |= physical[index] == CHANGING;
        }
        return anyChanges;
    }

    /** Code that loads during a batch is sampled only after that, so its addresses are steady over their own samples. */
    private void resolveOverOwnSpans() {
        spans.measure(physical, CHANGING);
        boolean stillChanges = false;
        for (int index = 0; index < batch.addressCount(); index++) {
            if (physical[index] != CHANGING || !spans.isSampled(index)) continue;
            physical[index] = frameAt(batch.addresses()[index], spans.firstNanos(index), spans.lastNanos(index));
            stillChanges |= physical[index] == CHANGING;
        }
        // Such samples are resolved one by one as they are counted, when it is too late to wait for a table.
        if (stillChanges)
            spans.forEachUse((index, timeNanos) -> frameAt(batch.addresses()[index], timeNanos, timeNanos));
    }

    private int frameAt(long address, long firstNanos, long lastNanos) {
        Entry entry = space.find(address, firstNanos, lastNanos);
        if (entry == null) return Frame.of(Sites.NO_CODE_ID, Frame.NO_CODE);
        if (entry.id() == AddressSpace.CHANGING) return CHANGING;
        long offset = entry.offsetOf(address);
        return switch (service.targets().get(entry.id())) {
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

    Sites sites() {
        return service.sites();
    }

    /** For each of the batch's addresses. */
    int[] physical() {
        return physical;
    }

    /** The frame or the chain of a node of this sample's stack, at the sample's own time. */
    int physicalFrame(int node, int sample) {
        int index = batch.nodeAddresses()[node];
        if (physical[index] != CHANGING) return physical[index];
        return frameAt(batch.addresses()[index], batch.timeNanos(sample), batch.timeNanos(sample));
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
