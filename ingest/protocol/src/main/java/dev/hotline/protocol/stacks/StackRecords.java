package dev.hotline.protocol.stacks;

import com.google.protobuf.MessageLite;
import dev.hotline.model.Coverage;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Provenance;
import dev.hotline.model.Series;
import dev.hotline.model.Usage;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.StackTree;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns all that a resolver flushes, but for the rows, into records of {@code hotline.stacks}. */
public abstract class StackRecords implements CountSink {
    /** So many take at most 100 kB. */
    private static final int OFFSETS_PER_MESSAGE = 10_000;

    protected abstract void write(Series series, byte[] record);

    @Override
    public void stacks(Series series, MergedStacks stacks) {
        StackTreeWriter.write(series, stacks, record -> write(series, record));
    }

    @Override
    public void coverage(Series series, List<Coverage> processes) {
        writeAll(
                series,
                processes.stream()
                        .map(each -> StackTree.SampledProcess.newBuilder()
                                .addAllLabels(Labels.toWire(each.process()))
                                .setFromMillis(each.fromMillis())
                                .setToMillis(each.toMillis())
                                .setPeriodNanos(each.periodNanos())
                                .build()),
                StackTree.Builder::addSampledProcesses);
    }

    @Override
    public void usage(Series series, List<Usage> busiest) {
        writeAll(
                series,
                busiest.stream()
                        .map(each -> StackTree.LabelUsage.newBuilder()
                                .setLabel(each.label())
                                .setValue(each.value())
                                .setSamples(each.amount().samples())
                                .setWeight(each.amount().weight())
                                .build()),
                StackTree.Builder::addUsage);
    }

    @Override
    public void provenance(Series series, List<Provenance> sources) {
        writeAll(series, sources.stream().flatMap(StackRecords::toWire), StackTree.Builder::addProvenance);
    }

    /** Messages add up, so one with too many offsets is split. Each part has a batch, by which readers place its code. */
    private static Stream<StackTree.EpochRecords> toWire(Provenance source) {
        int longest =
                Math.max(source.batchOffsets().size(), source.codeOffsets().size());
        return IntStream.iterate(0, start -> start < longest, start -> start + OFFSETS_PER_MESSAGE)
                .mapToObj(start -> StackTree.EpochRecords.newBuilder()
                        .setPartition(source.partition())
                        .setEpochIdHigh(source.epoch().getMostSignificantBits())
                        .setEpochIdLow(source.epoch().getLeastSignificantBits())
                        .setOpenedMillis(source.openedMillis())
                        .addAllLabels(Labels.toWire(source.labels()))
                        .addAllSampleLabels(source.sampleLabels())
                        .setSamples(start == 0 ? source.samples() : 0)
                        .addAllBatchOffsets(
                                start == 0 ? List.of() : source.batchOffsets().subList(0, 1))
                        .addAllBatchOffsets(partOf(source.batchOffsets(), start))
                        .addAllCodeOffsets(partOf(source.codeOffsets(), start))
                        .build());
    }

    private static List<Long> partOf(List<Long> offsets, int start) {
        return offsets.subList(Math.min(start, offsets.size()), Math.min(start + OFFSETS_PER_MESSAGE, offsets.size()));
    }

    private <M extends MessageLite> void writeAll(
            Series series, Stream<M> messages, BiConsumer<StackTree.Builder, M> add) {
        for (Iterator<M> left = messages.iterator(); left.hasNext(); ) {
            StackTree.Builder record = StackTreeWriter.withSeries(series, StackTree.newBuilder());
            for (long sizeBytes = 0; left.hasNext() && sizeBytes < StackTreeWriter.FULL_BYTES / 2; ) {
                M message = left.next();
                add.accept(record, message);
                sizeBytes += message.getSerializedSize();
            }
            write(series, record.build().toByteArray());
        }
    }
}
