package dev.hotline.store.history.db;

import com.github.luben.zstd.Zstd;
import com.google.protobuf.CodedInputStream;
import dev.hotline.model.Amount;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.SiteTree;
import dev.hotline.protocol.column.ColumnWriter;
import dev.hotline.store.profile.blend.Factor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongToIntFunction;
import org.agrona.collections.LongArrayList;

/**
 * A tree as the history stores it: a count of sites in 4 bytes, each one's id in 8, and then these varints, compressed with zstd.
 *
 * <pre>
 * node count | estimated samples | each node's distance to its parent | each one's frame | each one's samples | weights
 *   | the weight of the estimated samples, which the trees of schema 1 lack
 * </pre>
 *
 * A frame is twice its site's place in that list, plus 1 if it was inlined. Only a node with samples has a weight.
 */
public final class TreeBytes {
    private static final int ZSTD_LEVEL = 1;

    private TreeBytes() {}

    /** The tree's frames are numbered below {@code frameCount}. */
    @SuppressWarnings("ByteBufferBackingArray") // It is allocated here.
    public static byte[] write(
            SiteTree tree, int frameCount, IntToLongFunction siteIdOf, IntPredicate isInlined, Amount estimated) {
        int nodeCount = tree.nodeCount();
        LongArrayList siteIds = new LongArrayList();
        int[] storedFrames = new int[frameCount];
        Arrays.fill(storedFrames, -1);
        for (int node = 0; node < nodeCount; node++) {
            int frame = tree.frame(node);
            if (storedFrames[frame] >= 0) continue;
            storedFrames[frame] = 2 * siteIds.size() + (isInlined.test(frame) ? 1 : 0);
            siteIds.addLong(siteIdOf.applyAsLong(frame));
        }
        ColumnWriter out = new ColumnWriter(6 * nodeCount);
        out.add(nodeCount);
        out.add(estimated.samples());
        for (int node = 0; node < nodeCount; node++) out.add(node - tree.parent(node));
        for (int node = 0; node < nodeCount; node++) out.add(storedFrames[tree.frame(node)]);
        for (int node = 0; node < nodeCount; node++) out.add(tree.samples(node));
        for (int node = 0; node < nodeCount; node++) {
            if (tree.samples(node) != 0) out.add(tree.weight(node));
        }
        out.add(estimated.weight());
        byte[] nodes = Zstd.compress(out.toByteString().toByteArray(), ZSTD_LEVEL);
        ByteBuffer stored = ByteBuffer.allocate(Integer.BYTES + Long.BYTES * siteIds.size() + nodes.length);
        stored.putInt(siteIds.size());
        siteIds.forEachOrderedLong(stored::putLong);
        return stored.put(nodes).array();
    }

    /** A number for each of the tree's sites. */
    public static int[] numberSites(byte[] stored, LongToIntFunction numberOfSite) {
        ByteBuffer in = ByteBuffer.wrap(stored);
        int[] numbers = new int[in.getInt()];
        for (int site = 0; site < numbers.length; site++) numbers[site] = numberOfSite.applyAsInt(in.getLong());
        return numbers;
    }

    /**
     * Adds a stored tree to {@code sum}, and returns the part of it that has estimated stacks. A frame there is twice its
     * site's number, plus 1 if it was inlined.
     */
    public static Amount addTo(SiteTree sum, byte[] stored, int[] numbers, Factor factor) {
        return addNodesTo(
                sum,
                Arrays.copyOfRange(stored, Integer.BYTES + Long.BYTES * numbers.length, stored.length),
                frame -> 2 * numbers[frame >> 1] + (frame & 1),
                factor);
    }

    /** The same for the compressed part alone. */
    public static Amount addNodesTo(SiteTree sum, byte[] stored, IntUnaryOperator frameOf, Factor factor) {
        CodedInputStream in =
                CodedInputStream.newInstance(Zstd.decompress(stored, (int) Zstd.getFrameContentSize(stored)));
        try {
            int[] nodes = new int[in.readRawVarint32()];
            long estimatedCount = in.readRawVarint64();
            for (int node = 0; node < nodes.length; node++) nodes[node] = node - in.readRawVarint32();
            for (int node = 0; node < nodes.length; node++) {
                int parent = nodes[node];
                nodes[node] = sum.child(
                        parent == MergedStacks.NO_PARENT ? parent : nodes[parent],
                        frameOf.applyAsInt(in.readRawVarint32()));
            }
            int leafCount = 0;
            long[] counts = new long[nodes.length];
            for (int node : nodes) {
                counts[leafCount] = in.readRawVarint64();
                if (counts[leafCount] != 0) nodes[leafCount++] = node;
            }
            boolean isPlain = factor.equals(Factor.ONE);
            long allSamples = 0;
            long allWeight = 0;
            for (int leaf = 0; leaf < leafCount; leaf++) {
                long weight = in.readRawVarint64();
                allSamples += counts[leaf];
                allWeight += weight;
                if (isPlain) sum.add(nodes[leaf], counts[leaf], weight);
                else sum.add(nodes[leaf], factor.samples(counts[leaf]), factor.weight(counts[leaf], weight));
            }
            return factor.times(
                    in.isAtEnd()
                            ? new Amount(allSamples, allWeight).partOf(estimatedCount)
                            : new Amount(estimatedCount, in.readRawVarint64()));
        } catch (IOException e) {
            throw new HistoryException(e);
        }
    }
}
