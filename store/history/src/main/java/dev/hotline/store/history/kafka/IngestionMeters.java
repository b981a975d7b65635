package dev.hotline.store.history.kafka;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Coverage;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Provenance;
import dev.hotline.model.Series;
import dev.hotline.model.Usage;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.history.metrics.CpuMeters;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.InstantSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The pipeline's health as a history sees it. It passes rows on, and counts them once they are committed. */
final class IngestionMeters implements CountSink {
    private final CpuMeters cpu;
    private final Counter rows;
    private final Counter skippedRecords;
    private @Nullable CountSink history;
    private long pendingRows;

    IngestionMeters(MeterRegistry registry, InstantSource clock) {
        cpu = new CpuMeters(registry, clock);
        rows = Counter.builder("hotline.history.rows")
                .description("Rows read into the history")
                .register(registry);
        skippedRecords = Counter.builder("hotline.history.skipped.records")
                .description("Records that the history could not read, or that retention deleted first")
                .register(registry);
    }

    @Override
    public void line(LineRow row) {
        history().line(row);
        cpu.add(row);
        pendingRows++;
    }

    @Override
    public void stacks(Series series, MergedStacks stacks) {
        history().stacks(series, stacks);
    }

    @Override
    public void coverage(Series series, List<Coverage> processes) {
        history().coverage(series, processes);
    }

    @Override
    public void usage(Series series, List<Usage> busiest) {
        history().usage(series, busiest);
    }

    @Override
    public void provenance(Series series, List<Provenance> sources) {
        history().provenance(series, sources);
    }

    @Override
    public void vmProfile(MethodProfile snapshot) {
        history().vmProfile(snapshot);
    }

    private CountSink history() {
        return requireNonNull(history);
    }

    void skipped(long recordCount) {
        skippedRecords.increment((double) recordCount);
    }

    /** Forgets the rows that are not committed. */
    void startAgain(CountSink freshHistory) {
        history = freshHistory;
        cpu.forgetPending();
        pendingRows = 0;
    }

    void committed() {
        cpu.commit();
        rows.increment((double) pendingRows);
        pendingRows = 0;
    }
}
