package dev.hotline.store.history;

import com.github.luben.zstd.Zstd;
import com.google.protobuf.CodedInputStream;
import dev.hotline.model.Amount;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.SiteTree;
import dev.hotline.protocol.column.ColumnWriter;
import dev.hotline.store.profile.blend.Factor;
import java.io.IOException;
import java.util.function.IntUnaryOperator;

/**
 * A tree as the history stores it: these varints, compressed with zstd.
 *
 * <pre>
 * node count | estimated samples | each node's distance to its parent | each one's frame | each one's samples | weights
 *   | the weight of the estimated samples, which older trees lack
 * </pre>
 *
 * A frame is twice its site's number, plus 1 if it was inlined. Only a node with samples has a weight.
 */
final class TreeBytes {
    private static final int ZSTD_LEVEL = 1;

    private TreeBytes() {}

    static byte[] write(SiteTree tree, IntUnaryOperator storedFrameOf, Amount estimated) {
        int nodeCount = tree.nodeCount();
        ColumnWriter out = new ColumnWriter(6 * nodeCount);
        out.add(nodeCount);
        out.add(estimated.samples());
        for (int node = 0; node < nodeCount; node++) out.add(node - tree.parent(node));
        for (int node = 0; node < nodeCount; node++) out.add(storedFrameOf.applyAsInt(tree.frame(node)));
        for (int node = 0; node < nodeCount; node++) out.add(tree.samples(node));
        for (int node = 0; node < nodeCount; node++) {
            if (tree.samples(node) != 0) out.add(tree.weight(node));
        }
        out.add(estimated.weight());
        return Zstd.compress(out.toByteString().toByteArray(), ZSTD_LEVEL);
    }

    /** Adds a stored tree to {@code sum}, and returns the part of it that has estimated stacks. */
    static Amount addTo(SiteTree sum, byte[] stored, IntUnaryOperator frameOf, Factor factor) {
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
