package dev.hotline.host.follow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.perf.capture.Capture;
import dev.hotline.perf.records.PerfData;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.perf.track.Binaries;
import dev.hotline.perf.track.Output;
import dev.hotline.perf.track.Program;
import dev.hotline.perf.track.Timeline;
import dev.hotline.perf.track.Tracker;
import dev.hotline.producer.CodeSource;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.producer.sink.MemorySink;
import dev.hotline.resolver.InProcessResolver;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Profile;
import dev.hotline.testkit.Checkout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A capture's events are fed step by step to the code that follows live processes. An idle thread stands in for each
 * recorded process, since {@code /proc} has a folder for it, and the capture's files are copied under its id.
 */
@EnabledOnOs(OS.LINUX)
class StreamedRecordingTest {

    private static final int MAX_PROCESSES = 100;
    private static final long STEP_NANOS = 100_000_000;
    private static final ProcessLabels LABELS = new ProcessLabels("test", "", Map.of());

    /** The scripts are in the capture's folder, and not at the paths where a live process would have them. */
    private static final JitOptions WITHOUT_SOURCE_MAPS = new JitOptions(false, true);

    private interface Sender {
        void sendTo(HotlineProducer producer) throws IOException;
    }

    @TempDir
    Path folder;

    private final Map<Integer, Integer> standIns = new HashMap<>();
    private final ExecutorService idleThreads = Executors.newFixedThreadPool(MAX_PROCESSES);
    private long nowNanos;

    @AfterEach
    void endStandIns() {
        idleThreads.close();
    }

    @Test
    void exampleGivesTheSameStacksWhenItIsFedAsAStream() throws IOException {
        assertSameAsAStream(Checkout.HOME.resolve("deploy/examples/routes"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"node-basic", "node-churn", "node-inlining", "node-processes", "format-two-events"})
    void publicCaptureGivesTheSameStacksWhenItIsFedAsAStream(String name) throws IOException {
        assertSameAsAStream(Checkout.publicFile("captures/" + name));
    }

    private void assertSameAsAStream(Path capture) throws IOException {
        Profile recorded = resolve(producer ->
                new Capture(capture, WITHOUT_SOURCE_MAPS, _ -> {}).replay(producer, LABELS, Instant.now(), () -> {}));

        Profile streamed = resolve(producer -> stream(capture, producer));

        assertThat(stacksOf(recorded).keySet()).anyMatch(stack -> stack.contains("TurboFan"));
        assertThat(stacksOf(streamed)).containsExactlyInAnyOrderEntriesOf(stacksOf(recorded));
        assertThat(streamed.events().stream().map(EventProfile::summary))
                .containsExactlyElementsOf(
                        recorded.events().stream().map(EventProfile::summary).toList());
    }

    private static Profile resolve(Sender sender) throws IOException {
        Profile profile = new Profile();
        try (InProcessResolver resolver = new InProcessResolver(
                        new ResolverSettings(Set.of(), ResolverSettings.ALL_STACKS), List.of(), profile, _ -> {});
                HotlineProducer producer =
                        HotlineProducer.builder().blocking().writeTo(new MemorySink(resolver::receive))) {
            sender.sendTo(producer);
        }
        return profile;
    }

    private static Map<String, Long> stacksOf(Profile profile) {
        Map<String, Long> samples = new HashMap<>();
        for (EventProfile event : profile.events()) {
            event.stacks()
                    .forEach(stack -> samples.merge(
                            stack.frames().stream()
                                    .map(frame -> frame.site().toString())
                                    .collect(Collectors.joining("\n", event.name() + "\n", "")),
                            stack.samples(),
                            Long::sum));
        }
        return samples;
    }

    private void stream(Path capture, HotlineProducer producer) throws IOException {
        PerfData recording = new PerfData(capture.resolve("perf.data"), _ -> {});
        nowNanos = recording.firstSampleNanos();
        // The wall clock is early, so that no copied file looks older than its process.
        HostClock clock = new HostClock(() -> nowNanos, () -> Instant.EPOCH.plusNanos(nowNanos));
        List<Warning> warnings = new ArrayList<>();
        LiveFiles.OnHost files =
                new LiveFiles.OnHost(WITHOUT_SOURCE_MAPS, (_, _, _, _) -> {}, Attachments.NONE, clock, warnings::add);
        Tracker tracker = new Tracker(clock.monotonic(), files, Binaries.NONE, outputTo(producer, recording));
        Timeline timeline = new Timeline(Long.MAX_VALUE, tracker, () -> {});
        // Samples come before the changes that precede them in time, as they may from another processor's buffer.
        recording.forEachSample(sample -> timeline.sample(new StackSample(
                standInFor(sample.pid()),
                sample.threadId(),
                sample.timeNanos(),
                sample.event(),
                sample.weight(),
                sample.addresses(),
                sample.isCut())));
        for (ProcessChange change : recording.changes()) timeline.change(withStandIns(change));
        copyRuntimeFiles(capture);

        try (tracker) {
            for (; nowNanos < recording.lastSampleNanos(); nowNanos += STEP_NANOS) timeline.handOver(nowNanos);
            timeline.handOver(Tracker.ENDED);
        }
        assertThat(warnings).isEmpty();
    }

    private static Output outputTo(HotlineProducer producer, PerfData recording) {
        long wallMinusClockNanos = System.currentTimeMillis() * 1_000_000 - recording.lastSampleNanos();
        return new Output() {
            @Override
            public ProcessLabels labelsOf(Program program) {
                return LABELS;
            }

            @Override
            public ProfiledProcess open(ProcessLabels labels, CodeSource code) {
                return producer.process(labels, code, timeNanos -> timeNanos + wallMinusClockNanos);
            }
        };
    }

    private int standInFor(int recordedPid) {
        if (recordedPid == ProcessChange.NO_PID) return recordedPid;
        // A pool that is not yet full starts a new thread for each task, and keeps it.
        return standIns.computeIfAbsent(
                recordedPid,
                _ -> CompletableFuture.supplyAsync(StreamedRecordingTest::ownThreadId, idleThreads)
                        .join());
    }

    private static int ownThreadId() {
        try {
            return Integer.parseInt(Files.readSymbolicLink(Path.of("/proc/thread-self"))
                    .getFileName()
                    .toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private ProcessChange withStandIns(ProcessChange change) {
        long timeNanos = change.timeNanos();
        int pid = standInFor(change.pid());
        return switch (change) {
            case ProcessChange.ThreadStart old ->
                new ProcessChange.ThreadStart(timeNanos, pid, old.threadId(), old.parentThreadId());
            case ProcessChange.Mapping old ->
                new ProcessChange.Mapping(
                        timeNanos,
                        pid,
                        old.address(),
                        old.sizeBytes(),
                        old.module(),
                        old.moduleOffset(),
                        old.inode(),
                        old.isShared());
            case ProcessChange.JitDumpOpened old ->
                new ProcessChange.JitDumpOpened(
                        timeNanos, pid, folder.resolve("jit-" + pid + ".dump").toString(), 0, old.address());
            case ProcessChange.Fork old -> new ProcessChange.Fork(timeNanos, pid, standInFor(old.parentPid()));
            case ProcessChange.Exec old -> new ProcessChange.Exec(timeNanos, pid, old.command());
            case ProcessChange.Rename old -> new ProcessChange.Rename(timeNanos, pid, old.command());
            case ProcessChange.ThreadName old ->
                new ProcessChange.ThreadName(timeNanos, pid, old.threadId(), old.name());
            case ProcessChange.Exit _ -> new ProcessChange.Exit(timeNanos, pid);
        };
    }

    private void copyRuntimeFiles(Path capture) throws IOException {
        try (Stream<Path> files = Files.list(capture)) {
            for (Path file : files.toList()) {
                String name = file.getFileName().toString();
                for (int pid : standIns.keySet()) {
                    if (name.matches("(jit|isolate-\\w+)-" + pid + "\\b.*"))
                        Files.copy(file, folder.resolve(name.replace("-" + pid, "-" + standInFor(pid))));
                }
            }
        }
    }
}
