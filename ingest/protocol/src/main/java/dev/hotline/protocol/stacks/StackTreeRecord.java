package dev.hotline.protocol.stacks;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.model.Amount;
import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.FileMapping;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Provenance;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import dev.hotline.model.SnapshotId;
import dev.hotline.model.Usage;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.event.Measure;
import dev.hotline.protocol.wire.StackTree;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One record of {@code hotline.stacks}, read and checked. */
public final class StackTreeRecord implements MergedStacks {
    private final StackTree tree;
    private final SiteTree merged = new SiteTree();
    private final List<Site> sites = new ArrayList<>();

    public StackTreeRecord(byte[] record) throws BadRecordException {
        try {
            tree = StackTree.parseFrom(record);
        } catch (InvalidProtocolBufferException e) {
            throw new BadRecordException("it is not a tree of stacks", e);
        }
        BadRecordException.checkFormat(tree.getFormat());
        for (StackTree.Site site : tree.getSitesList()) sites.add(read(site));
        readStacks(readNodes());
    }

    /** Returns each one's node in the merged tree. */
    private int[] readNodes() throws BadRecordException {
        int[] nodes = new int[tree.getNodeSitesCount()];
        if (tree.getNodeParentDistancesCount() != nodes.length)
            throw new BadRecordException("its node columns differ in length");
        for (int node = 0; node < nodes.length; node++) {
            int distance = tree.getNodeParentDistances(node);
            if (Integer.compareUnsigned(distance, node) > 0
                    || Integer.compareUnsigned(tree.getNodeSites(node), sites.size()) >= 0) {
                throw new BadRecordException("node " + node + " names a parent or a site that the record lacks");
            }
            nodes[node] = merged.child(distance == 0 ? NO_PARENT : nodes[node - distance], tree.getNodeSites(node));
        }
        return nodes;
    }

    private void readStacks(int[] nodes) throws BadRecordException {
        int count = tree.getStackNodeDeltasCount();
        if (tree.getStackSamplesCount() != count || tree.getStackWeightsCount() != count)
            throw new BadRecordException("its stack columns differ in length");
        long node = 0;
        for (int stack = 0; stack < count; stack++) {
            node += Integer.toUnsignedLong(tree.getStackNodeDeltas(stack));
            if (node >= nodes.length)
                throw new BadRecordException("stack " + stack + " names a node that the record lacks");
            merged.add(nodes[(int) node], tree.getStackSamples(stack), tree.getStackWeights(stack));
        }
    }

    private Site read(StackTree.Site site) throws BadRecordException {
        SourceFunction function = new SourceFunction(
                text(site.getFunction()),
                text(site.getFunctionFile()),
                site.getFunctionLine(),
                site.getFunctionColumn());
        Position position = new Position(
                function,
                text(site.getFile()),
                site.getLine(),
                site.getColumn(),
                site.hasBytecodeIndex() ? site.getBytecodeIndex() : null,
                site.getHidden(),
                site.getInferred(),
                null,
                new Position.End(site.getEndLine(), site.getEndColumn()));
        return new Site(
                position,
                Kind.ofWireNumber(site.getKindValue()),
                text(site.getTier()),
                site.getUncertain(),
                text(site.getModule()),
                text(site.getBuildId()),
                site.hasOffset() ? site.getOffset() : null,
                BadRecordException.checkedReason(text(site.getReason())),
                site.hasMappingSize() ? new FileMapping(site.getMappingOffset(), site.getMappingSize()) : null);
    }

    private @Nullable String text(int reference) throws BadRecordException {
        if (Integer.compareUnsigned(reference, tree.getStringsCount()) > 0) {
            throw new BadRecordException("a site names string " + reference + " of " + tree.getStringsCount());
        }
        return reference == 0 ? null : tree.getStrings(reference - 1);
    }

    public Series series() {
        return new Series(
                tree.getWindowStartMillis(),
                tree.getService(),
                tree.getVersion(),
                Labels.fromWire(tree.getLabelsList()),
                EventType.stated(
                        tree.getEvent(),
                        tree.getUnit(),
                        Measure.ofWireNumber(tree.getMeasureValue()),
                        tree.getUncounted(),
                        tree.getSecondary()),
                tree.getSnapshot() == 0 ? null : new SnapshotId(tree.getSender(), tree.getSnapshot()));
    }

    /** Gives the sink whatever it has. */
    public void writeTo(CountSink sink) {
        Series series = series();
        if (merged.nodeCount() > 0) sink.stacks(series, this);
        if (tree.getSampledProcessesCount() > 0) sink.coverage(series, coverage());
        if (tree.getUsageCount() > 0) sink.usage(series, usage());
        if (tree.getProvenanceCount() > 0) sink.provenance(series, provenance());
    }

    private List<Usage> usage() {
        return tree.getUsageList().stream()
                .map(each ->
                        new Usage(each.getLabel(), each.getValue(), new Amount(each.getSamples(), each.getWeight())))
                .toList();
    }

    private List<Provenance> provenance() {
        return tree.getProvenanceList().stream()
                .map(each -> new Provenance(
                        each.getPartition(),
                        new UUID(each.getEpochIdHigh(), each.getEpochIdLow()),
                        each.getOpenedMillis(),
                        Labels.fromWire(each.getLabelsList()),
                        Set.copyOf(each.getSampleLabelsList()),
                        each.getSamples(),
                        each.getBatchOffsetsList(),
                        each.getCodeOffsetsList()))
                .toList();
    }

    public List<Coverage> coverage() {
        return tree.getSampledProcessesList().stream()
                .map(each -> new Coverage(
                        Labels.fromWire(each.getLabelsList()),
                        each.getFromMillis(),
                        each.getToMillis(),
                        each.getPeriodNanos()))
                .toList();
    }

    @Override
    public SiteTree tree() {
        return merged;
    }

    @Override
    public int frameCount() {
        return sites.size();
    }

    @Override
    public Site siteOf(int frame) {
        return sites.get(frame);
    }

    @Override
    public boolean isInlined(int frame) {
        return tree.getSites(frame).getInlined();
    }

    @Override
    public boolean downSampled() {
        return tree.getDownSampled();
    }
}
