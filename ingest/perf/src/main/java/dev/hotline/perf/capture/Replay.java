package dev.hotline.perf.capture;

import dev.hotline.perf.records.PerfData;
import dev.hotline.perf.records.StackSample;
import dev.hotline.perf.track.Binaries;
import dev.hotline.perf.track.Output;
import dev.hotline.perf.track.Program;
import dev.hotline.perf.track.Tracker;
import dev.hotline.producer.CodeSource;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.runtimes.CodeEntry;
import dev.hotline.runtimes.cpython.CodeFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends a recording through a {@link Tracker}, and chooses which of its samples are wanted. */
final class Replay implements Output {
    /** Counted only where threads are filtered. */
    final Map<Integer, Long> samplesByThread = new HashMap<>();

    private final PerfData recording;

    private final SampleFilter filter;
    private final boolean wantsAll;
    private final HotlineProducer producer;
    private final ProcessLabels labels;
    private final long wallMinusClockNanos;
    private final Runnable onSample;
    private final Tracker tracker;
    private final UnnamedCode unnamed = new UnnamedCode();

    Replay(
            PerfData recording,
            CapturedFiles files,
            Binaries binaries,
            SampleFilter filter,
            HotlineProducer producer,
            ProcessLabels labels,
            long wallMinusClockNanos,
            Runnable onSample) {
        this.recording = recording;
        this.filter = filter;
        this.producer = producer;
        this.labels = labels;
        this.wallMinusClockNanos = wallMinusClockNanos;
        this.onSample = onSample;

        wantsAll = filter.equals(SampleFilter.ALL);
        // The stream has ended, so its clock stands still.
        tracker = new Tracker(recording::lastSampleNanos, new CapturedCode.InCapture(recording, files), binaries, this);
    }

    /** Returns the samples in generated code that no file names. */
    UnnamedCode run(@Nullable CodeFile python) throws IOException {
        RecordedEvents.feed(recording, tracker, sample -> {
            if (python != null) sample.setCodeEntries(entriesOf(sample, python));
            tracker.sample(sample);
        });
        return unnamed;
    }

    private static List<CodeEntry> entriesOf(StackSample sample, CodeFile python) {
        List<CodeEntry> entries = new ArrayList<>();
        for (int frame = 0; frame < sample.depth(); frame++) {
            CodeEntry entry = CodeEntry.isMadeUp(sample.address(frame)) ? python.at(sample.address(frame)) : null;
            if (entry != null) entries.add(entry);
        }
        return entries;
    }

    @Override
    public boolean wants(StackSample sample, Program program) {
        onSample.run();
        if (wantsAll) return true;
        if (!filter.threads().isEmpty()) samplesByThread.merge(sample.threadId(), 1L, Long::sum);
        return filter.allowsTime(sample.timeNanos() - recording.firstSampleNanos())
                && filter.allowsProcess(program.pid(), program.command())
                && filter.allowsThread(program.pid(), sample.threadId(), program.threadName(sample.threadId()));
    }

    @Override
    public ProcessLabels labelsOf(Program program) {
        return Capture.labelsOfProcess(labels, program.pid(), program.command());
    }

    @Override
    public ProfiledProcess open(ProcessLabels ofProcess, CodeSource code) {
        return producer.process(ofProcess, code, timeNanos -> timeNanos + wallMinusClockNanos);
    }

    @Override
    public void sent(StackSample sample, Program program) {
        long leaf = sample.address(0);
        if (program.code().lacksNamesFor(leaf)) unnamed.add(program.pid(), program.runtime(), leaf);
    }
}
