package dev.hotline.app.query;

import dev.hotline.app.cli.FilterOptions;
import dev.hotline.app.output.Console;
import dev.hotline.app.output.Progress;
import dev.hotline.model.Limits;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Provenance;
import dev.hotline.model.SampleSelection;
import dev.hotline.model.Series;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.replay.ReplayException;
import dev.hotline.protocol.replay.ReplayPlan;
import dev.hotline.protocol.topics.Cluster;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.resolver.replay.KafkaReplayer;
import dev.hotline.store.profile.Profile;
import dev.hotline.store.profile.blend.Views;
import dev.hotline.store.profile.kafka.FilteredSink;
import dev.hotline.store.profile.kafka.SinkReader;
import dev.hotline.store.symbols.kafka.KafkaTables;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A replay with no history: what resolvers have committed to Kafka shows where the samples lie, and how many there are. */
final class TopicReplay implements CountSink {
    private final ReplayPlan plan;
    private final @Nullable String event;

    /** An epoch's code may be reported before it is known to be wanted. */
    private final List<Provenance> withCode = new ArrayList<>();

    private long countedSamples;
    private long tracedSamples;

    TopicReplay(SampleSelection selection, @Nullable String event) {
        plan = new ReplayPlan(selection);
        this.event = event;
    }

    void countInto(Profile profile, Cluster cluster, FilterOptions filter, Console console) throws IOException {
        // The epochs of the first samples have opened up to this long before them.
        Instant start = Instant.ofEpochMilli(plan.selection().fromMillis())
                .minus(Limits.EPOCH_LIMIT)
                .minus(Limits.MAX_AHEAD);
        try (SinkReader reader = new SinkReader(
                        cluster,
                        start,
                        List.of(Topic.LINES, Topic.STACKS),
                        filter::acceptsWhateverItsLabels,
                        console::warn);
                Progress progress = new Progress(console, "Reading", 0, null)) {
            reader.readAvailable(this, progress::set);
            withCode.forEach(plan::addCode);
            try (KafkaTables symbols = new KafkaTables(cluster, console::warn)) {
                symbols.catchUp();
                AtomicLong readCount = new AtomicLong();
                long wholeCount = plan.recordCount();
                long foundSamples = new KafkaReplayer(cluster, symbols, console::warn)
                        .run(plan, withLabels(profile), () -> progress.set(readCount.incrementAndGet(), wholeCount));
                String shortfall = plan.shortfall(countedSamples, tracedSamples, foundSamples);
                if (shortfall != null) console.warn(shortfall);
            }
        } catch (ReplayException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** A replay counts a snapshot whole. */
    private CountSink withLabels(Profile profile) {
        return new FilteredSink(profile, origin -> plan.selection().hasLabels(origin.labels()));
    }

    private boolean isWanted(Series series) {
        return plan.selection().meetsWindowOf(series.windowStartMillis())
                && (event == null || Views.isCalled(series.type(), event));
    }

    @Override
    public void line(LineRow row) {
        if (isWanted(row.series())) countedSamples += row.counts().self();
    }

    @Override
    public void stacks(Series series, MergedStacks stacks) {}

    @Override
    public void provenance(Series series, List<Provenance> sources) {
        for (Provenance source : sources) {
            if (!source.codeOffsets().isEmpty())
                withCode.add(new Provenance(
                        source.partition(),
                        source.epoch(),
                        source.openedMillis(),
                        Map.of(),
                        Set.of(),
                        0,
                        source.batchOffsets(),
                        source.codeOffsets()));
            if (!isWanted(series)) continue;
            tracedSamples += source.samples();
            plan.addBatches(source);
        }
    }
}
