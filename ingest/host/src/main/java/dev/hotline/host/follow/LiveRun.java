package dev.hotline.host.follow;

import static java.util.Objects.requireNonNull;

import dev.hotline.files.RecordedFiles;
import dev.hotline.host.linux.Proc;
import dev.hotline.host.perf.Sampler;
import dev.hotline.host.perf.Target;
import dev.hotline.model.Blindspot;
import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.StackSample;
import dev.hotline.perf.track.Output;
import dev.hotline.perf.track.Program;
import dev.hotline.perf.track.Timeline;
import dev.hotline.perf.track.Tracker;
import dev.hotline.producer.CodeSource;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.protocol.event.Measure;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.runtimes.names.JitRuntime;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import java.io.IOException;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives a sampler's records to a {@link Tracker} that reads this host's files, and sends to a destination or a recording. */
public final class LiveRun implements Output {
    private static final long LAST_STEPS_MILLIS = 100;

    private final @Nullable Destination destination;
    private final @Nullable Recording recording;
    private final HostClock clock;
    private final Consumer<Warning> warnings;
    private final LiveFiles.OnHost files;
    private final Timeline timeline;
    private final Tracker tracker;
    private final Attachments attachments;
    private final Blindspots blindspots = new Blindspots();
    private final Set<Program> lookedAt = Collections.newSetFromMap(new WeakHashMap<>());
    private long reportedLost;
    private long recordedLost;

    /** With no destination, the runtimes' files are looked after but not read. {@code onFilling} asks for an early step. */
    public LiveRun(
            @Nullable Destination destination,
            @Nullable Recording recording,
            FilePolicy policy,
            Attachments attachments,
            HostClock clock,
            Consumer<Warning> warnings,
            Runnable onFilling) {
        this.destination = destination;
        this.recording = recording;
        this.clock = clock;
        this.attachments = attachments;
        this.warnings = warnings;
        files = new LiveFiles.OnHost(
                destination == null ? null : destination.options(), policy, attachments, clock, warnings);
        tracker = new Tracker(
                clock.monotonic(),
                files,
                destination == null ? new LiveSymbols(clock) : destination.symbols(),
                this,
                Stream.concat(Tracker.STAGES.stream(), Stream.of(attachments)).toList(),
                Tracker.MAX_WAITING_BYTES);
        timeline = new Timeline(Runtime.getRuntime().maxMemory() / 4, tracker, onFilling);
    }

    /** They are read through the process's own root. */
    public static SourceMaps sourceMapsOf(Proc proc, JitOptions options, HostClock clock, Consumer<Warning> warnings) {
        if (!options.usesSourceMaps()) return SourceMaps.none();
        return new SourceMaps(
                        RecordedFiles.ofProcess(proc::resolve, clock.wall().instant()), warnings)
                .ofOneProcess(clock::dateOf);
    }

    public Sampler startSampling(Target target, Sampler.Events events) throws IOException {
        return new Sampler(target, events, clock, timeline, recording == null ? null : recording.samples, warnings);
    }

    /** Takes what the kernel has written since the last step. Returns false once the sampler has ended. */
    public boolean step(Sampler sampler) throws IOException {
        long throughNanos = sampler.drain();
        timeline.handOver(throughNanos);
        if (recording != null) {
            long lost = lostRecords();
            if (lost > recordedLost) recording.samples.addLoss(lost - recordedLost);
            recordedLost = lost;
            recording.endRound();
        }
        return throughNanos != Sampler.ENDED;
    }

    /** After the sampler has ended: waits for the symbols that the last samples need, and lets go of every file. */
    public void finish() throws InterruptedException {
        while (tracker.waitingBytes() > 0) {
            Thread.sleep(LAST_STEPS_MILLIS);
            tracker.caughtUp(Tracker.ENDED);
        }
        tracker.close();
    }

    public long lostRecords() {
        return timeline.lostRecords();
    }

    /** Warns if more records were lost since the last call, by the kernel or for lack of room to sort them. */
    public void reportLoss() {
        if (lostRecords() > reportedLost)
            warnings.accept(Warning.of(
                    Warning.Kind.LOSS,
                    "the kernel has lost " + lostRecords()
                            + " records in all, which may include mappings. A lower --frequency avoids that."));
        reportedLost = lostRecords();
    }

    /** Whether any of the processes has mapped that runtime's binary. */
    public boolean hasSeen(JitRuntime runtime) {
        return files.hasSeen(runtime);
    }

    @Override
    public boolean wants(StackSample sample, Program program) {
        if (recording != null) recording.add(sample);
        if (destination == null && program.runtime() == JitRuntime.PYTHON && lookedAt.add(program)) {
            Blindspot unseen = blindspotIn(program);
            if (unseen != null) warnings.accept(Warning.about(Warning.Kind.UNNAMED, program.command(), unseen.advice));
        }
        return destination != null
                && !(attachments.samplesCpuOf(program.pid()) && sample.event().measure() == Measure.CPU_TIME);
    }

    private @Nullable Blindspot blindspotIn(Program program) {
        JitRuntime runtime = program.runtime();
        Blindspot found = runtime == null || program.hasEnded() ? null : blindspots.in(Proc.of(program.pid()), runtime);
        return found == null || attachments.cure(found) ? null : found;
    }

    @Override
    public ProcessLabels labelsOf(Program program) {
        Blindspot unseen = blindspotIn(program);
        ProcessLabels labels = requireNonNull(destination)
                .names()
                .of(
                        program.pid(),
                        LiveFiles.procOf(program)
                                .readOrAncestors(each -> ProcessNames.Traits.of(program.command(), each)),
                        unseen);
        // Equal warnings are given once.
        if (unseen != null)
            warnings.accept(Warning.about(Warning.Kind.UNNAMED, "service " + labels.service(), unseen.advice));
        return labels;
    }

    @Override
    public ProfiledProcess open(ProcessLabels labels, CodeSource code) {
        return requireNonNull(destination).producer().process(labels, code, clock::unixNanosOf);
    }

    @Override
    public void failed(Program program, RuntimeException fault) {
        warnings.accept(Warning.about(
                Warning.Kind.LOSS,
                "process " + program.pid(),
                "its waiting samples are dropped, after a fault in Hotline: " + fault));
    }
}
