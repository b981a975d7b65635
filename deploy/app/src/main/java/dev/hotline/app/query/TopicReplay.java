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
    private static final long MAX_NOTES = Runtime.getRuntime().maxMemory() / 4 / 300;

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
        Instant from = Instant.ofEpochMilli(plan.selection().fromMillis());
        // The epochs of the first samples have opened up to this long before them.
        Instant start = from.minus(Limits.EPOCH_LIMIT).minus(Limits.MAX_AHEAD);
        try (KafkaTables symbols = new KafkaTables(cluster, console::warn);
                SinkReader reader = new SinkReader(
                        cluster,
                        start,
                        List.of(Topic.LINES, Topic.STACKS),
                        filter::acceptsWhateverItsLabels,
                        console::warn);
                Progress progress = new Progress(console, "Reading", 0, null)) {
            KafkaReplayer replayer = new KafkaReplayer(cluster, symbols, console::warn);
            replayer.checkKeptFrom(from);
            reader.readAvailable(this, progress::set);
            withCode.forEach(plan::addCode);
            symbols.catchUp();
            AtomicLong readCount = new AtomicLong();
            long wholeCount = plan.recordCount();
            long foundSamples = replayer.run(
                    plan, withLabels(profile), () -> progress.set(readCount.incrementAndGet(), wholeCount));
            String shortfall = plan.shortfall(countedSamples, tracedSamples, foundSamples);
            if (shortfall != null) console.warn(shortfall);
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
        if (withCode.size() > MAX_NOTES)
            throw new ReplayException(
                    "The processes' notes of where their code lies would take over a quarter of the heap, which is the limit. Choose a service, or use `export --replay`.");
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
