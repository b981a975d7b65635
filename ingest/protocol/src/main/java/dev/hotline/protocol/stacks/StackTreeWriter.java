package dev.hotline.protocol.stacks;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.hotline.model.EventType;
import dev.hotline.model.Limits;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.column.StringPool;
import dev.hotline.protocol.wire.StackTree;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes merged stacks as records of {@code hotline.stacks}, each of which stands alone and fits Kafka's limit. */
public final class StackTreeWriter {
    /** A record is closed past this, and any one stack may take the rest. */
    static final int FULL_BYTES = 700_000;

    /** Leaves room for the series, and for the site that passes it. */
    private static final int LIMIT_BYTES = Limits.MAX_RECORD_BYTES - 150_000;

    // Upper bounds on encoded sizes.
    private static final int NODE_BYTES = 4;
    private static final int STACK_BYTES = 26;
    private static final int NOT_WRITTEN = -1;

    private final Series series;
    private final MergedStacks stacks;
    private final SiteTree merged;
    private final Consumer<byte[]> records;
    /** For each frame, its site's index in this record. */
    private final int[] siteIndexes;

    /** For each node, its place among all that were written. Those from {@link #firstPlace} up are in this record. */
    private final int[] places;

    private int[] missingNodes = new int[64];
    private int firstPlace = 1;
    private int lastStackNode;
    private StackTree.Builder tree = StackTree.newBuilder();
    private StringPool strings = new StringPool();
    private long boundBytes;

    private StackTreeWriter(Series series, MergedStacks stacks, Consumer<byte[]> records) {
        this.series = series;
        this.stacks = stacks;
        this.records = records;
        merged = stacks.tree();
        places = new int[merged.nodeCount()];
        siteIndexes = new int[stacks.frameCount()];
        Arrays.fill(siteIndexes, NOT_WRITTEN);
    }

    public static void write(Series series, MergedStacks stacks, Consumer<byte[]> records) {
        StackTreeWriter writer = new StackTreeWriter(series, stacks, records);
        // In this order, records have few nodes and sites in common.
        for (int node : stacks.tree().preOrder()) {
            if (stacks.tree().samples(node) == 0) continue;
            writer.addStack(node);
            if (writer.boundBytes > FULL_BYTES) writer.closeRecord();
        }
        if (writer.boundBytes > 0) writer.closeRecord();
    }

    static StackTree.Builder withSeries(Series series, StackTree.Builder record) {
        EventType event = series.type();
        if (series.snapshot() != null)
            record.setSender(series.snapshot().sender())
                    .setSnapshot(series.snapshot().number());
        return record.setFormat(Limits.FORMAT)
                .setWindowStartMillis(series.windowStartMillis())
                .setService(series.service())
                .setVersion(series.version())
                .addAllLabels(Labels.toWire(series.labels()))
                .setEvent(event.name())
                .setUnit(event.unit())
                .setMeasureValue(event.measure().wireNumber())
                .setUncounted(!event.counted())
                .setSecondary(event.secondary());
    }

    private void addStack(int leaf) {
        int missingCount = 0;
        int outer = leaf;
        // A stack whose names alone would overflow a record loses its outer frames.
        for (;
                outer != MergedStacks.NO_PARENT && places[outer] < firstPlace && boundBytes < LIMIT_BYTES;
                outer = merged.parent(outer)) {
            int frame = merged.frame(outer);
            if (siteIndexes[frame] == NOT_WRITTEN) siteIndexes[frame] = addSite(frame);
            boundBytes += NODE_BYTES;
            if (missingCount == missingNodes.length) missingNodes = Arrays.copyOf(missingNodes, 2 * missingCount);
            missingNodes[missingCount++] = outer;
        }
        int place = firstPlace + tree.getNodeSitesCount();
        int distance = outer == MergedStacks.NO_PARENT || places[outer] < firstPlace ? 0 : place - places[outer];
        for (; missingCount > 0; distance = 1) {
            int node = missingNodes[--missingCount];
            tree.addNodeParentDistances(distance).addNodeSites(siteIndexes[merged.frame(node)]);
            places[node] = place++;
        }
        int index = places[leaf] - firstPlace;
        tree.addStackNodeDeltas(index - lastStackNode)
                .addStackSamples(merged.samples(leaf))
                .addStackWeights(merged.weight(leaf));
        lastStackNode = index;
        boundBytes += STACK_BYTES;
    }

    private int addSite(int frame) {
        Site site = stacks.siteOf(frame);
        Position position = site.position();
        SourceFunction function = position.function();
        StackTree.Site.Builder wire = StackTree.Site.newBuilder()
                .setFile(text(position.file()))
                .setLine(requireNonNullElse(position.line(), 0))
                .setColumn(requireNonNullElse(position.column(), 0))
                .setFunction(text(function.name()))
                .setFunctionFile(text(function.file()))
                .setFunctionLine(requireNonNullElse(function.line(), 0))
                .setFunctionColumn(requireNonNullElse(function.column(), 0))
                .setKindValue(site.kind().wireNumber())
                .setTier(text(site.tier()))
                .setInlined(stacks.isInlined(frame))
                .setHidden(position.hidden())
                .setInferred(position.inferred())
                .setUncertain(site.uncertain())
                .setModule(text(site.module()))
                .setBuildId(text(site.buildId()))
                .setReason(site.reason() == null ? 0 : text(site.reason().label()));
        if (position.bytecodeIndex() != null) wire.setBytecodeIndex(position.bytecodeIndex());
        if (position.end() != null)
            wire.setEndLine(position.end().line()).setEndColumn(position.end().column());
        if (site.offset() != null) wire.setOffset(site.offset());
        if (site.mapping() != null)
            wire.setMappingOffset(site.mapping().fileOffset())
                    .setMappingSize(site.mapping().sizeBytes());
        StackTree.Site built = wire.build();
        tree.addSites(built);
        boundBytes += built.getSerializedSize() + 2L;
        return tree.getSitesCount() - 1;
    }

    private int text(@Nullable String text) {
        int reference = strings.referenceTo(text);
        if (text != null && reference > tree.getStringsCount()) {
            ByteString utf8 = ByteString.copyFromUtf8(Limits.clip(text));
            tree.addStringsBytes(utf8);
            boundBytes += utf8.size() + 3L;
        }
        return reference;
    }

    private void closeRecord() {
        records.accept(withSeries(series, tree)
                .setDownSampled(stacks.downSampled())
                .build()
                .toByteArray());
        firstPlace += tree.getNodeSitesCount();
        lastStackNode = 0;
        tree = StackTree.newBuilder();
        strings = new StringPool();
        Arrays.fill(siteIndexes, NOT_WRITTEN);
        boundBytes = 0;
    }
}
