package dev.hotline.bench;

import dev.hotline.model.Counts;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Reason;
import dev.hotline.model.Series;
import dev.hotline.model.SiteTree;
import dev.hotline.protocol.lines.LineRowWriter;
import dev.hotline.protocol.stacks.StackRecords;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Encodes a flush as the resolver does for Kafka, and keeps what is needed to check it. */
final class Output extends StackRecords {
    long rowCount;
    long nodeCount;
    long sizeBytes;

    private final Set<String> comparedServices;
    private final List<LineRow> compared = new ArrayList<>();
    private final LineRowWriter rowWriter = new LineRowWriter();
    long self;
    private long charged;
    long inStacks;
    private long inNoCode;

    Output(Set<String> comparedServices) {
        this.comparedServices = comparedServices;
    }

    @Override
    public void line(LineRow row) {
        sizeBytes += rowWriter.write(row).length;
        rowCount++;
        self += row.counts().self();
        charged += row.counts().charged();
        Reason reason = row.site().reason();
        if (reason == Reason.CODE_LOST) throw new IllegalStateException("code was lost: " + row);
        if (reason != null && reason != Reason.NO_SYMBOLS)
            inNoCode += row.counts().total();
        if (comparedServices.contains(row.series().service())) compared.add(row);
    }

    @Override
    public void stacks(Series series, MergedStacks stacks) {
        super.stacks(series, stacks);
        SiteTree tree = stacks.tree();
        nodeCount += tree.nodeCount();
        for (int node = 0; node < tree.nodeCount(); node++) inStacks += tree.samples(node);
    }

    @Override
    protected void write(Series series, byte[] record) {
        sizeBytes += record.length;
    }

    /** For another thread. */
    Output newPart() {
        return new Output(comparedServices);
    }

    void add(Output part) {
        rowCount += part.rowCount;
        nodeCount += part.nodeCount;
        sizeBytes += part.sizeBytes;
        self += part.self;
        charged += part.charged;
        inStacks += part.inStacks;
        inNoCode += part.inNoCode;
        compared.addAll(part.compared);
    }

    /** Only the everyday fleet has frames in no code. */
    void check(long sampleCount, FleetKind kind) {
        if (kind == FleetKind.EVERYDAY) inNoCode = 0;
        if (self != sampleCount || charged != sampleCount || inStacks != sampleCount || inNoCode != 0) {
            throw new IllegalStateException(
                    "of %d samples, %d are self, %d charged, %d in stacks, and %d have a frame in no code"
                            .formatted(sampleCount, self, charged, inStacks, inNoCode));
        }
    }

    void checkAgainst(Output other) {
        Map<List<Object>, Counts> own = comparedRows();
        Map<List<Object>, Counts> others = other.comparedRows();
        Stream.concat(own.keySet().stream(), others.keySet().stream()).forEach(key -> {
            if (!Objects.equals(own.get(key), others.get(key)))
                throw new IllegalStateException(key + " has " + own.get(key) + ", and not " + others.get(key));
        });
    }

    private Map<List<Object>, Counts> comparedRows() {
        return compared.stream()
                .collect(Collectors.toMap(row -> List.of(row.series(), row.site()), LineRow::counts, Counts::plus));
    }
}
