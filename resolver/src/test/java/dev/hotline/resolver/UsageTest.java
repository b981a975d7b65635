package dev.hotline.resolver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hotline.model.Amount;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Provenance;
import dev.hotline.model.Series;
import dev.hotline.model.Usage;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.Checkpoint;
import dev.hotline.protocol.wire.SampleBatch;
import dev.hotline.resolver.count.BatchPlace;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.code.TableStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What a flush says of who took the samples, and of where they lie. */
class UsageTest implements CountSink {
    private final Resolver thread = new Resolver(TableStore.inHeap(1 << 20), new ResolverSettings(Set.of(), 0));
    private PartitionResolver resolver = thread.newPartition();
    private final List<LineRow> rows = new ArrayList<>();
    private final List<Usage> usage = new ArrayList<>();
    private final List<Provenance> provenance = new ArrayList<>();

    @Override
    public void line(LineRow row) {
        rows.add(row);
    }

    @Override
    public void stacks(Series series, MergedStacks stacks) {}

    @Override
    public void usage(Series series, List<Usage> busiest) {
        usage.addAll(busiest);
    }

    @Override
    public void provenance(Series series, List<Provenance> sources) {
        provenance.addAll(sources);
    }

    private void count(long offset, SampleBatch.Builder batch) throws BadRecordException {
        resolver.countBatch(new BatchPlace(3, offset), 0, 0, Wire.bytes(batch));
    }

    @Test
    void busiestValuesAreKeptWithinTheCapAndMakeNoRows() throws Exception {
        resolver.addCode(0, 0, Wire.bytes(Wire.entries(1, 1, "f")));
        for (int number = 1; number <= 3000; number++) {
            SampleBatch.Builder batch = Wire.batchIn(1, 1, 1, 0).addSampleLabelSets(1);
            Map<String, String> own = number == 1 ? Map.of("pod", "own") : Map.of("thread_name", "t" + number);
            batch.getHeaderBuilder().setPeriod(number).addLabelSetsBuilder().addAllLabels(Labels.toWire(own));
            batch.getHeaderBuilder().getEpochBuilder().addAllLabels(Labels.toWire(Map.of("pod", "p", "zone", "z")));
            count(number, batch);
        }
        resolver.flush(this);

        assertThat(rows)
                .singleElement()
                .satisfies(row -> assertThat(row.series().labels()).isEmpty());
        assertThat(usage)
                .hasSize(2 + Usage.MAX_VALUES)
                .contains(
                        new Usage("pod", "own", new Amount(1, 1)),
                        new Usage("pod", "p", new Amount(2999, 3000 * 3001 / 2 - 1)),
                        new Usage("thread_name", "t3000", new Amount(1, 3000)),
                        new Usage("thread_name", "t2501", new Amount(1, 2501)));
    }

    @Test
    void batchOfShedSamplesAloneIsReportedForAReplay() throws Exception {
        resolver.addCode(0, 0, Wire.bytes(Wire.entries(1, 1, "f")));
        count(
                4,
                SampleBatch.newBuilder()
                        .setFormat(2)
                        .setHeader(Wire.batchIn(1, 1, 1, 0).getHeaderBuilder().setShedSamples(7)));
        resolver.flush(this);

        assertThat(provenance)
                .extracting(Provenance::batchOffsets, Provenance::samples)
                .containsExactly(tuple(List.of(4L), 0L));
    }

    @Test
    void codeThatAnEmptyBatchAppliedIsReportedByTheNextAlsoAfterACheckpoint() throws Exception {
        resolver.addCode(10, 0, Wire.bytes(Wire.entries(1, 1, "f")));
        resolver.addCode(20, 0, Wire.bytes(Wire.entries(1, 2, "g")));
        count(
                0,
                SampleBatch.newBuilder()
                        .setFormat(2)
                        .setHeader(Wire.batchIn(1, 1, 1, 10).getHeader()));
        Checkpoint.Builder saved = Checkpoint.newBuilder().setNextCodeOffset(21);
        Checkpoints.save(resolver, saved);
        resolver = thread.resumePartition(1);
        Checkpoints.restore(saved.build(), resolver);

        count(5, Wire.batchIn(2, 1, 2, 20));
        resolver.flush(this);
        count(7, Wire.batchIn(2, 1, 2, 20));
        resolver.flush(this);

        assertThat(provenance)
                .extracting(Provenance::partition, Provenance::batchOffsets, Provenance::codeOffsets)
                .containsExactly(tuple(3, List.of(5L), List.of(10L, 20L)), tuple(3, List.of(7L), List.of()));
    }
}
