package dev.hotline.protocol.batch;

import dev.hotline.model.Limits;
import dev.hotline.protocol.column.ColumnWriter;
import dev.hotline.protocol.column.LongNumbers;
import dev.hotline.protocol.space.AddressSpace;
import dev.hotline.protocol.space.Entry;
import dev.hotline.protocol.wire.SampleBatch;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** A batch's stacks with each address turned into an offset in an entry, written as {@link EntryColumns} reads them. */
final class PlacedStacks {
    private record Place(int id, long offset) {}

    /** Of each sample, by the order of its coming. */
    private final int[] sampleNodes;

    private AddressTree tree;
    /** For each node, its index into the next two. */
    private int[] nodePlaces;

    private int[] ids;
    private long[] offsets;
    private int placeCount;

    /** It takes over the array of nodes. */
    PlacedStacks(AddressTree addresses, int[] sampleNodes, long[] timesNanos, AddressSpace space) {
        this.sampleNodes = sampleNodes;
        tree = addresses;
        nodePlaces = new int[tree.nodeCount() + 1];
        long[] ascending = numberAddresses();
        placeCount = ascending.length;
        ids = new int[placeCount];
        offsets = new long[placeCount];
        LongSummaryStatistics span = new LongSummaryStatistics();
        for (long timeNanos : timesNanos) span.accept(timeNanos);
        space.findAll(ascending, placeCount, span.getMin(), span.getMax(), ids, offsets);
        if (!narrowChanging(ascending, timesNanos, space)) placeEachSample(ascending, timesNanos, space);
    }

    /** Returns the distinct addresses in unsigned order, and leaves each node's index among them as its place. */
    private long[] numberAddresses() {
        LongNumbers distinct = new LongNumbers(tree.nodeCount() / 4);
        // Flipping the sign bit makes the signed sort below an unsigned one.
        for (int node = 1; node < nodePlaces.length; node++)
            nodePlaces[node] = distinct.numberOf(tree.addressOf(node) ^ Long.MIN_VALUE);
        long[] ascending = distinct.sorted();
        int[] ranks = new int[ascending.length];
        for (int rank = 0; rank < ascending.length; rank++) {
            ranks[distinct.numberOf(ascending[rank])] = rank;
            ascending[rank] ^= Long.MIN_VALUE;
        }
        for (int node = 1; node < nodePlaces.length; node++) nodePlaces[node] = ranks[nodePlaces[node]];
        return ascending;
    }

    /**
     * Code that loads during a batch is sampled only after that, so nearly every address is steady over its own samples.
     * Returns whether all are.
     */
    private boolean narrowChanging(long[] addresses, long[] timesNanos, AddressSpace space) {
        SampledSpans spans = new SampledSpans();
        if (!spans.choose(ids, placeCount, AddressSpace.CHANGING)) return true;
        spans.measure(tree.parents(), nodePlaces, tree.nodeCount(), sampleNodes, timesNanos, sampleNodes.length);
        boolean allAreSteady = true;
        for (int place = 0; place < placeCount; place++) {
            if (ids[place] != AddressSpace.CHANGING) continue;
            Place found = find(space, addresses[place], spans.firstNanos(place), spans.lastNanos(place));
            ids[place] = found.id;
            offsets[place] = found.offset;
            allAreSteady &= found.id != AddressSpace.CHANGING;
        }
        return allAreSteady;
    }

    private static Place find(AddressSpace space, long address, long firstNanos, long lastNanos) {
        Entry entry = space.find(address, firstNanos, lastNanos);
        return entry == null ? new Place(AddressSpace.NOTHING, 0) : new Place(entry.id(), entry.offsetOf(address));
    }

    /** An address that changed hands between its samples is several frames, so the tree is made anew, with places for addresses. */
    private void placeEachSample(long[] addresses, long[] timesNanos, AddressSpace space) {
        AddressTree ofPlaces = new AddressTree(sampleNodes.length, tree.nodeCount());
        Map<Place, Integer> added = new HashMap<>();
        long[] stack = new long[Limits.MAX_STACK_DEPTH];
        for (int sample = 0; sample < sampleNodes.length; sample++) {
            int depth = 0;
            for (int node = sampleNodes[sample]; node != Batch.ROOT; node = tree.parents()[node]) {
                int place = nodePlaces[node];
                if (ids[place] == AddressSpace.CHANGING)
                    place = added.computeIfAbsent(
                            find(space, addresses[place], timesNanos[sample], timesNanos[sample]), this::add);
                stack[depth++] = place;
            }
            sampleNodes[sample] = ofPlaces.add(stack, depth);
        }
        tree = ofPlaces;
        nodePlaces = new int[tree.nodeCount() + 1];
        for (int node = 1; node < nodePlaces.length; node++) nodePlaces[node] = (int) tree.addressOf(node);
    }

    private int add(Place place) {
        if (placeCount == ids.length) {
            ids = Arrays.copyOf(ids, 2 * placeCount);
            offsets = Arrays.copyOf(offsets, ids.length);
        }
        ids[placeCount] = place.id;
        offsets[placeCount] = place.offset;
        return placeCount++;
    }

    boolean fitsBatch() {
        return placeCount <= Limits.MAX_BATCH_FRAMES;
    }

    /** Returns the samples in the order in which it has written them. */
    int[] writeTo(ColumnWriter batch, EpochEntries entries) {
        int[] placeFrames = writeFrames(batch, entries);
        int[] preOrder = tree.placesInPreOrder();
        int[] order = samplesIn(preOrder);
        int[] parents = tree.parents();
        int[] depths = new int[nodePlaces.length];
        char[] newFrames = new char[tree.nodeCount()];
        for (int node = 1; node < depths.length; node++) {
            depths[node] = depths[parents[node]] + 1;
            newFrames[preOrder[node]] = (char) placeFrames[nodePlaces[node]];
        }
        int[] keptCounts = new int[order.length];
        int[] newCounts = new int[order.length];
        // Every leaf is some sample's, so the nodes from one sample's up to the next one's are all on the latter's
        // stack.
        for (int at = 0, lastWritten = -1; at < order.length; at++) {
            int node = sampleNodes[order[at]];
            newCounts[at] = preOrder[node] - lastWritten;
            keptCounts[at] = depths[node] - newCounts[at];
            lastWritten = preOrder[node];
        }
        batch.column(SampleBatch.SAMPLE_KEPT_FRAMES_FIELD_NUMBER, keptCounts, order.length);
        batch.column(SampleBatch.SAMPLE_NEW_FRAMES_FIELD_NUMBER, newCounts, order.length);
        ByteBuffer bytes =
                ByteBuffer.allocate(Character.BYTES * newFrames.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asCharBuffer().put(newFrames);
        batch.bytes(SampleBatch.NEW_FRAMES_FIELD_NUMBER, bytes.array());
        return order;
    }

    /** A counting sort, which leaves the samples of one stack in the order of their coming. */
    private int[] samplesIn(int[] preOrder) {
        int[] starts = new int[tree.nodeCount() + 1];
        for (int node : sampleNodes) starts[preOrder[node] + 1]++;
        for (int at = 1; at < starts.length; at++) starts[at] += starts[at - 1];
        int[] order = new int[sampleNodes.length];
        for (int sample = 0; sample < order.length; sample++) order[starts[preOrder[sampleNodes[sample]]]++] = sample;
        return order;
    }

    /** Returns each place's index among the frames. */
    private int[] writeFrames(ColumnWriter batch, EpochEntries entries) {
        long[] byEntry = new long[placeCount];
        for (int place = 0; place < placeCount; place++) {
            boolean isInCode = ids[place] > AddressSpace.CHANGING;
            if (!isInCode) offsets[place] = 0;
            byEntry[place] = (long) (isInCode ? entries.numberOf(ids[place]) : Batch.NO_ENTRY) << Integer.SIZE | place;
        }
        // Within an entry, the places stay in the order of their addresses, so their offsets mostly ascend.
        Arrays.sort(byEntry);
        int[] placeFrames = new int[placeCount];
        int[] entryDeltas = new int[placeCount];
        int frameCount = 0;
        int lastEntry = Batch.NO_ENTRY;
        long lastOffset = 0;
        int start = batch.open(SampleBatch.FRAME_OFFSET_DELTAS_FIELD_NUMBER);
        for (long entryAndPlace : byEntry) {
            int entry = (int) (entryAndPlace >>> Integer.SIZE);
            long offset = offsets[(int) entryAndPlace];
            if (frameCount == 0 || entry != lastEntry || offset != lastOffset) {
                entryDeltas[frameCount++] = entry - lastEntry;
                batch.add(entry == lastEntry ? offset - lastOffset : offset);
                lastEntry = entry;
                lastOffset = offset;
            }
            placeFrames[(int) entryAndPlace] = frameCount - 1;
        }
        batch.close(start);
        batch.column(SampleBatch.FRAME_ENTRY_DELTAS_FIELD_NUMBER, entryDeltas, frameCount);
        return placeFrames;
    }
}
