package dev.hotline.perf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Warning;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.perf.track.Output;
import dev.hotline.perf.track.Program;
import dev.hotline.perf.track.StackStage;
import dev.hotline.perf.track.Timeline;
import dev.hotline.perf.track.Tracker;
import dev.hotline.producer.CodeSource;
import dev.hotline.producer.Event;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.producer.sink.MemorySink;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.resolver.InProcessResolver;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.profile.Profile;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Scripted events and a clock that the test moves, through the real producer and resolver. */
class TrackerTest implements Output {
    private static final long SECOND = 1_000_000_000;
    private static final long JIT = 0x10_0000;
    private static final long LIB = 0x70_0000;
    private static final long KERNEL = 0xffffffffc0000000L;
    private static final long SMALL_BUDGET_BYTES = 4096;
    private static final Event CPU = new Event("cpu-clock", "nanoseconds");

    private final ScriptedHost host = new ScriptedHost();
    private final Profile profile = new Profile();
    private final List<Warning> warnings = new ArrayList<>();
    private final InProcessResolver resolver = new InProcessResolver(
            new ResolverSettings(Set.of(), ResolverSettings.ALL_STACKS), List.of(), profile, warnings::add);
    private final HotlineProducer producer =
            HotlineProducer.builder().blocking().writeTo(new MemorySink(resolver::receive));
    private final long startUnixNanos =
            Duration.between(Instant.EPOCH, Instant.now().minusSeconds(100)).toNanos();

    /** Each as {@code PID COMMAND TIME}. */
    private final List<String> sent = new ArrayList<>();

    private final List<String> faults = new ArrayList<>();
    private Tracker tracker = trackerWith(Tracker.STAGES, Tracker.MAX_WAITING_BYTES);
    private boolean isFinished;

    TrackerTest() throws Exception {}

    private Tracker trackerWith(List<StackStage> stages, long maxWaitingBytes) {
        return new Tracker(() -> host.nowNanos, host, host, this, stages, maxWaitingBytes);
    }

    @Override
    public ProcessLabels labelsOf(Program program) {
        return new ProcessLabels("test", "", Map.of());
    }

    @Override
    public ProfiledProcess open(ProcessLabels labels, CodeSource code) {
        return producer.process(labels, code, timeNanos -> startUnixNanos + timeNanos);
    }

    @Override
    public void sent(StackSample sample, Program program) {
        sent.add(program.pid() + " " + program.command() + " " + sample.timeNanos());
    }

    @Override
    public void failed(Program program, RuntimeException fault) {
        faults.add(program.pid() + " " + fault.getMessage());
    }

    private static StackSample sampleOf(int pid, long timeNanos, long... addresses) {
        return new StackSample(pid, pid, timeNanos, CPU, 1, addresses, false);
    }

    private void sample(int pid, long timeNanos, long... addresses) {
        tracker.sample(sampleOf(pid, timeNanos, addresses));
    }

    private static ProcessChange.Mapping mappingOf(int pid, long timeNanos, long address, String path) {
        return new ProcessChange.Mapping(
                timeNanos, pid, address, 0x1000, new MappedModule(path, null, Kind.NATIVE, true), 0, 0);
    }

    /** A process with a library, and with memory for generated code. */
    private void exec(int pid, long timeNanos, String command) {
        tracker.change(new ProcessChange.Exec(timeNanos, pid, command));
        tracker.change(mappingOf(pid, timeNanos, LIB, "/lib/" + command));
        tracker.change(new ProcessChange.Mapping(timeNanos, pid, JIT, 0x1000, MappedModule.ANONYMOUS, 0, 0));
    }

    private void stepAt(long timeNanos) {
        host.nowNanos = timeNanos;
        tracker.caughtUp(timeNanos);
    }

    private Result finish() throws Exception {
        if (!isFinished) {
            isFinished = true;
            try (resolver;
                    producer) {
                tracker.caughtUp(Tracker.ENDED);
                tracker.close();
            }
        }
        return new Result(profile, List.of());
    }

    @AfterEach
    void nothingWentWrongUnnoticed() throws Exception {
        finish();
        assertThat(warnings).isEmpty();
        assertThat(faults).isEmpty();
        assertThat(tracker.waitingBytes()).isZero();
    }

    @Test
    void reusedAddressResolvesToTheCodeOfTheSamplesTime() throws Exception {
        exec(1, 1, "app");
        host.writeLoad(1, 10, JIT, "first");
        host.writeLoad(1, 30, JIT, "second");
        sample(1, 20, JIT);
        sample(1, 40, JIT);
        sample(1, 41, JIT);
        stepAt(SECOND);

        assertThat(sent).hasSize(3);
        assertThat(finish().stacks()).isEqualTo(Map.of("first", 1L, "second", 2L));
    }

    @Test
    void sampleWaitsForCodeThatIsWrittenLate() throws Exception {
        exec(1, 1, "app");
        host.flushedThroughNanos.put(1, 5L);
        sample(1, 20, JIT);
        stepAt(3 * SECOND);
        assertThat(sent).isEmpty();

        host.writeLoad(1, 10, JIT, "late");
        host.flushedThroughNanos.remove(1);
        stepAt(3 * SECOND + 1);

        assertThat(sent).containsExactly("1 app 20");
        assertThat(finish().stacks()).isEqualTo(Map.of("late", 1L));
        assertThat(finish().summary().unconfirmed().samples()).isZero();
    }

    @Test
    void sampleIsSentUnconfirmedAfterFourSeconds() throws Exception {
        exec(1, 1, "app");
        host.flushedThroughNanos.put(1, 5L);
        sample(1, 20, JIT);
        stepAt(4 * SECOND + 19);
        assertThat(sent).isEmpty();

        stepAt(4 * SECOND + 20);

        assertThat(sent).containsExactly("1 app 20");
        assertThat(finish().summary().unconfirmed().samples()).isOne();
    }

    @Test
    void onlyASampleWithAFrameThatMayBeGeneratedIsUnconfirmed() throws Exception {
        exec(1, 1, "app");
        tracker.change(mappingOf(1, 2, LIB + 0x1000, "/app/Precompiled.dll"));
        host.flushedThroughNanos.put(1, 5L);
        sample(1, 20, KERNEL, LIB);
        sample(1, 21, LIB, JIT);
        sample(1, 22, 0x999_0000);
        sample(1, 23, LIB + 0x1000);
        stepAt(SECOND);

        assertThat(sent).containsExactly("1 app 20");
        assertThat(finish().summary().unconfirmed().samples()).isEqualTo(3);
        assertThat(sent).hasSize(4);
    }

    @Test
    void oldSampleStillWaitsForCodeThatIsWrittenAndNotYetRead() throws Exception {
        exec(1, 1, "app");
        host.changesPerRead = 1;
        for (int i = 0; i < 5; i++) host.writeLoad(1, 10 + i, JIT, "version" + i);
        sample(1, 20, JIT);
        stepAt(9 * SECOND);

        assertThat(finish().stacks()).isEqualTo(Map.of("version4", 1L));
        assertThat(finish().summary().unconfirmed().samples()).isZero();
    }

    @Test
    void waitingProcessHoldsUpItsOwnLaterSamplesAndNoOthers() {
        exec(1, 1, "slow");
        exec(2, 1, "quick");
        host.flushedThroughNanos.put(1, 5L);
        sample(1, 20, JIT);
        sample(1, 21, LIB);
        sample(2, 22, JIT);
        stepAt(SECOND);
        assertThat(sent).containsExactly("2 quick 22");

        stepAt(5 * SECOND);

        assertThat(sent).containsExactly("2 quick 22", "1 slow 20", "1 slow 21");
    }

    @Test
    void sampleWaitsThirtySecondsForSymbolsEvenAfterItsProcessHasEnded() {
        host.hasSymbols = false;
        exec(1, 1, "app");
        sample(1, 20, LIB);
        tracker.change(new ProcessChange.Exit(30, 1));
        host.gonePids.add(1);
        stepAt(30 * SECOND + 19);
        assertThat(sent).isEmpty();
        assertThat(host.closed).doesNotContain("1 app ended");

        stepAt(30 * SECOND + 20);

        assertThat(sent).containsExactly("1 app 20");
        assertThat(host.closed).contains("1 app ended");
    }

    @Test
    void mappingDoesNotOvertakeASampleThatWaits() throws Exception {
        host.hasSymbols = false;
        exec(1, 1, "old");
        sample(1, 20, LIB + 8);
        tracker.change(mappingOf(1, 30, LIB, "/lib/new"));
        sample(1, 40, LIB + 8);
        stepAt(SECOND);
        host.hasSymbols = true;

        assertThat(finish().stacks()).isEqualTo(Map.of("/lib/old+8", 1L, "/lib/new+8", 1L));
    }

    @Test
    void childHasItsParentsNameMappingsAndCodeAsOfTheFork() throws Exception {
        exec(1, 1, "master");
        host.writeLoad(1, 10, JIT, "before");
        host.writeLoad(1, 30, JIT, "after");
        // All that the child inherits still waits behind this sample.
        sample(1, 5, LIB);
        tracker.change(mappingOf(1, 6, LIB + 0x1000, "/lib/plugin"));
        tracker.change(new ProcessChange.Fork(20, 2, 1));
        tracker.change(mappingOf(1, 25, LIB + 0x1000, "/lib/later"));
        sample(2, 40, JIT, LIB + 0x1004);
        sample(1, 41, JIT, LIB + 0x1004);

        stepAt(SECOND);

        assertThat(sent).contains("2 master 40");
        assertThat(finish().stacks())
                .isEqualTo(Map.of("/lib/master+0", 1L, "before < /lib/plugin+4", 1L, "after < /lib/later+4", 1L));
    }

    @Test
    void execStartsWithNoCodeAndEndsTheEarlierProgramsWaiting() throws Exception {
        exec(1, 1, "shell");
        host.writeLoad(1, 10, JIT, "script");
        host.flushedThroughNanos.put(1, 15L);
        sample(1, 20, JIT);
        tracker.change(new ProcessChange.Exec(30, 1, "tool"));
        sample(1, 40, LIB);
        stepAt(SECOND);

        assertThat(sent).containsExactly("1 shell 20");
        assertThat(host.closed).contains("1 shell ended");
        assertThat(finish().stacks()).isEqualTo(Map.of("script", 1L, "?", 1L));
        assertThat(sent).containsExactly("1 shell 20", "1 tool 40");
    }

    @Test
    void renameKeepsTheCode() throws Exception {
        exec(1, 1, "node");
        tracker.change(new ProcessChange.Rename(10, 1, "worker"));
        sample(1, 20, LIB);

        assertThat(finish().stacks()).isEqualTo(Map.of("/lib/node+0", 1L));
        assertThat(sent).containsExactly("1 worker 20");
    }

    @Test
    void exitOfOneThreadEndsNothing() throws Exception {
        exec(1, 1, "app");
        tracker.change(new ProcessChange.Exit(10, 1));
        stepAt(SECOND);
        sample(1, SECOND + 1, LIB);
        stepAt(2 * SECOND);

        assertThat(finish().stacks()).isEqualTo(Map.of("/lib/app+0", 1L));
        assertThat(host.closed).endsWith("1 app running");
    }

    @Test
    void samplesThatFollowTheLastExitKeepTheirCode() throws Exception {
        exec(1, 1, "app");
        tracker.change(new ProcessChange.Exit(10, 1));
        host.gonePids.add(1);
        host.nowNanos = 100;
        tracker.caughtUp(50);
        assertThat(host.closed).doesNotContain("1 app ended");

        sample(1, 60, LIB);
        stepAt(200);

        assertThat(host.closed).containsOnlyOnce("1 app ended");
        assertThat(finish().stacks()).isEqualTo(Map.of("/lib/app+0", 1L));
    }

    @Test
    void processWhoseExitWasLostIsFoundGoneWithinTenSeconds() {
        exec(1, 1, "app");
        host.gonePids.add(1);
        stepAt(10 * SECOND - 1);
        assertThat(host.closed).doesNotContain("1 app ended");

        stepAt(10 * SECOND);

        assertThat(host.closed).contains("1 app ended");
    }

    @Test
    void reusedPidGetsNoneOfTheCodeOfAProcessWhoseExitWasLost() throws Exception {
        exec(1, 1, "parent");
        exec(2, 1, "earlier");
        host.writeLoad(2, 5, JIT, "stale");
        sample(2, 10, LIB);
        tracker.change(new ProcessChange.Fork(20, 2, 1));
        sample(2, 30, JIT, LIB);
        stepAt(SECOND);

        assertThat(host.closed).contains("2 earlier ended");
        assertThat(finish().stacks()).isEqualTo(Map.of("/lib/earlier+0", 1L, "? < /lib/parent+0", 1L));
    }

    @Test
    void processWhoseForkWasLostIsCountedAndBorrowsNoCode() throws Exception {
        exec(1, 1, "parent");
        sample(1, 10, LIB);
        sample(2, 20, LIB);

        assertThat(finish().stacks()).isEqualTo(Map.of("/lib/parent+0", 1L, "?", 1L));
    }

    @Test
    void processThatIsNeverSampledHasNoBinaryOpened() throws Exception {
        exec(1, 1, "idle");
        exec(2, 1, "busy");
        sample(2, 10, LIB);
        finish();

        assertThat(host.placedPaths).contains("/lib/busy").doesNotContain("/lib/idle");
    }

    @Test
    void kernelModuleThatIsLoadedLaterReachesAProcessThatHasSamples() throws Exception {
        exec(1, 1, "app");
        sample(1, 10, LIB);
        stepAt(20);
        tracker.change(new ProcessChange.Mapping(
                30, ProcessChange.NO_PID, KERNEL, 0x1000, new MappedModule("[ext4]", null, Kind.KERNEL), 0, 0));
        sample(1, 40, KERNEL + 8);

        assertThat(finish().stacks()).isEqualTo(Map.of("/lib/app+0", 1L, "[ext4]+8", 1L));
    }

    @Test
    void fullQueuesSendTheFullestProcessesSamplesEarlyAndDropNone() throws Exception {
        tracker = trackerWith(Tracker.STAGES, SMALL_BUDGET_BYTES);
        exec(1, 1, "flood");
        exec(2, 1, "quiet");
        host.flushedThroughNanos.putAll(Map.of(1, 5L, 2, 5L));
        sample(2, 10, JIT);
        for (int i = 0; i < 1000; i++) {
            sample(1, 20 + i, JIT);
            assertThat(tracker.waitingBytes()).isLessThanOrEqualTo(SMALL_BUDGET_BYTES);
        }
        assertThat(sent).isNotEmpty().allMatch(sample -> sample.startsWith("1 flood"));

        assertThat(finish().summary().unconfirmed().samples()).isEqualTo(1001);
        assertThat(sent)
                .containsSubsequence(LongStream.range(20, 1020)
                        .mapToObj(timeNanos -> "1 flood " + timeNanos)
                        .toList());
    }

    @Test
    void fullQueueReadsTheFilesBeforeItGivesUpOnThem() throws Exception {
        tracker = trackerWith(Tracker.STAGES, SMALL_BUDGET_BYTES);
        exec(1, 1, "app");
        host.writeLoad(1, 10, JIT, "hot");
        host.nowNanos = SECOND;
        for (int i = 0; i < 1000; i++) sample(1, 20 + i, JIT);

        assertThat(finish().stacks()).isEqualTo(Map.of("hot", 1000L));
        assertThat(finish().summary().unconfirmed().samples()).isZero();
    }

    @Test
    void codeThatPilesUpBehindASampleCountsTowardsTheBudget() {
        tracker = trackerWith(Tracker.STAGES, SMALL_BUDGET_BYTES);
        host.hasSymbols = false;
        exec(1, 1, "app");
        sample(1, 10, LIB);
        host.writeLoad(1, 20, JIT, "one");
        stepAt(100);
        assertThat(sent).isEmpty();

        for (int i = 0; i < 5; i++) host.writeLoad(1, 110 + i, JIT, "more");
        stepAt(200);

        assertThat(sent).containsExactly("1 app 10");
    }

    @Test
    void faultInOneProcessDropsOnlyItsWaitingSamples() throws Exception {
        exec(1, 1, "faulty");
        exec(2, 1, "sound");
        sample(1, 10, LIB);
        sample(2, 11, LIB);
        host.faultyPids.add(1);
        stepAt(SECOND);
        host.faultyPids.clear();
        sample(1, SECOND + 1, LIB + 1);

        assertThat(faults).isNotEmpty().containsOnly("1 a planted fault");
        faults.clear();
        assertThat(finish().stacks()).isEqualTo(Map.of("/lib/sound+0", 1L, "/lib/faulty+1", 1L));
    }

    @Test
    void mappingThatFailsCostsNoOtherProcessItsSamples() throws Exception {
        exec(1, 1, "faulty");
        exec(2, 1, "sound");
        sample(1, 10, LIB);
        tracker.change(mappingOf(1, 20, 2 * LIB, ScriptedHost.FAULTY_PATH));
        sample(2, 30, LIB);
        stepAt(SECOND);

        assertThat(faults).isNotEmpty().containsOnly("1 a planted fault");
        faults.clear();
        assertThat(finish().stacks()).isEqualTo(Map.of("/lib/faulty+0", 1L, "/lib/sound+0", 1L));
    }

    @Test
    void forkReadsItsParentsDumpAPieceAtATime() throws Exception {
        exec(1, 1, "parent");
        host.changesPerRead = 3;
        for (int load = 0; load < 100; load++) host.writeLoad(1, 2 + load, JIT, "f" + load);
        tracker.change(new ProcessChange.Fork(200, 2, 1));
        sample(2, 201, JIT);

        assertThat(finish().stacks()).isEqualTo(Map.of("f99", 1L));
        assertThat(host.mostUnapplied).isEqualTo(3);
    }

    @Test
    void virtualThreadIsCutAtABarrierThatIsReportedLate() throws Exception {
        exec(1, 1, "java");
        host.flushedThroughNanos.put(1, 5L);
        sample(1, 20, LIB, JIT + 0x100 - 1, LIB + 1);
        sample(1, 21, LIB, JIT + 0x200, LIB + 1);
        stepAt(SECOND);
        host.writeLoad(1, 10, JIT + 0x100, "cont_returnBarrier");

        assertThat(finish().summary().broken().samples()).isOne();
    }

    @Test
    void framesThatAStageAddsAreWaitedForAndAddedOnce() throws Exception {
        StackStage addsCaller = (taken, _) -> sampleOf(
                taken.pid(),
                taken.timeNanos(),
                LongStream.concat(LongStream.of(taken.addresses()), LongStream.of(JIT))
                        .toArray());
        tracker = trackerWith(List.of(addsCaller), Tracker.MAX_WAITING_BYTES);
        exec(1, 1, "app");
        host.flushedThroughNanos.put(1, 5L);
        sample(1, 20, LIB);
        stepAt(SECOND);
        assertThat(sent).isEmpty();

        host.writeLoad(1, 10, JIT, "caller");

        assertThat(finish().stacks()).isEqualTo(Map.of("/lib/app+0 < caller", 1L));
    }

    @Test
    void timelineSortsRecordsAndKeepsThoseThatAreTooNew() throws Exception {
        Timeline timeline = new Timeline(SMALL_BUDGET_BYTES, tracker, () -> {});
        timeline.sample(sampleOf(1, 90, LIB));
        timeline.sample(sampleOf(1, 30, LIB));
        timeline.sample(sampleOf(0, 25, KERNEL));
        timeline.change(mappingOf(1, 20, LIB, "/lib/app"));
        timeline.change(new ProcessChange.Exec(10, 1, "app"));
        timeline.handOver(50);
        assertThat(sent).containsExactly("1 app 30");

        timeline.change(mappingOf(1, 60, LIB, "/lib/next"));
        timeline.handOver(100);

        assertThat(finish().stacks()).isEqualTo(Map.of("/lib/app+0", 1L, "/lib/next+0", 1L));
    }

    @Test
    void timelineCountsWhatPerfLostAndWhatDoesNotFit() {
        Timeline timeline = new Timeline(3 * sampleOf(1, 0, LIB).heapBytes(), tracker, () -> {});
        timeline.lost(7);
        for (int i = 0; i < 5; i++) timeline.sample(sampleOf(1, 10 + i, LIB));
        timeline.change(mappingOf(1, 5, LIB, "/lib/app"));
        timeline.handOver(50);
        timeline.sample(sampleOf(1, 60, LIB));
        timeline.handOver(100);

        assertThat(timeline.lostRecords()).isEqualTo(7 + 2);
        assertThat(sent).hasSize(4);
    }
}
