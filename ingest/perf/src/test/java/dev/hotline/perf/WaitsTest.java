package dev.hotline.perf;

import static dev.hotline.perf.records.ContextSwitch.Kind.BLOCKED;
import static dev.hotline.perf.records.ContextSwitch.Kind.EXITED;
import static dev.hotline.perf.records.ContextSwitch.Kind.LOST;
import static dev.hotline.perf.records.ContextSwitch.Kind.PREEMPTED;
import static dev.hotline.perf.records.ContextSwitch.Kind.RESUMED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.hotline.perf.records.ContextSwitch;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.perf.track.Output;
import dev.hotline.perf.track.Program;
import dev.hotline.perf.track.Timeline;
import dev.hotline.perf.track.Tracker;
import dev.hotline.producer.CodeSource;
import dev.hotline.producer.Event;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Scripted switches of one thread. A stack is one address, and 0 stands for none. */
class WaitsTest implements Output {
    private static final long SECOND = 1_000_000_000;

    private final ScriptedHost host = new ScriptedHost();
    private final Timeline timeline =
            new Timeline(Long.MAX_VALUE, new Tracker(() -> host.nowNanos, host, host, this), () -> {});
    private final Map<String, Long> nanos = new TreeMap<>();
    private long nowNanos = 1;

    @BeforeEach
    void start() {
        timeline.change(new ProcessChange.Exec(0, 1, "app"));
    }

    @Override
    public boolean wants(StackSample sample, Program program) {
        assertThat(sample.isCut()).isEqualTo(sample.address(0) == 0);
        nanos.merge(sample.event().name() + " " + sample.address(0), sample.weight(), Long::sum);
        return false;
    }

    @Override
    public ProcessLabels labelsOf(Program program) {
        throw new AssertionError();
    }

    @Override
    public ProfiledProcess open(ProcessLabels labels, CodeSource code) {
        throw new AssertionError();
    }

    private void switched(ContextSwitch.Kind kind) {
        timeline.switched(new ContextSwitch(nowNanos, 1, 7, kind));
    }

    private void leave(ContextSwitch.Kind kind, long stack) {
        nowNanos += 10;
        if (stack != 0)
            timeline.sample(new StackSample(
                    1, 7, nowNanos, new Event(ContextSwitch.SAMPLED_EVENT, "count"), 1, new long[] {stack}, false));
        switched(kind);
    }

    private void waits(ContextSwitch.Kind kind, long stack, long lengthNanos) {
        leave(kind, stack);
        nowNanos += lengthNanos;
        switched(RESUMED);
    }

    private Map<String, Long> finish() {
        timeline.handOver(nowNanos);
        timeline.handOver(Tracker.ENDED);
        return nanos;
    }

    @Test
    void blockingIsApartFromWaitingForACore() {
        waits(BLOCKED, 1, 600);
        waits(PREEMPTED, 1, 30);
        waits(BLOCKED, 2, 300);

        assertThat(finish()).isEqualTo(Map.of("off-cpu 1", 600L, "off-cpu 2", 300L, "preempted 1", 30L));
    }

    @Test
    void threadThatSleptBeforeTheStartHasNoWait() {
        nowNanos += SECOND;
        switched(RESUMED);

        assertThat(finish()).isEmpty();
    }

    @Test
    void longWaitIsSentInPartsAndCountsUpToTheEnd() {
        leave(BLOCKED, 1);
        nowNanos += 6 * SECOND;
        timeline.handOver(nowNanos);
        assertThat(nanos).isEqualTo(Map.of("off-cpu 1", 6 * SECOND));

        nowNanos += SECOND;

        assertThat(finish()).isEqualTo(Map.of("off-cpu 1", 7 * SECOND));
    }

    @Test
    void longWaitWithNoStackIsNotPutDownToAShortOne() {
        waits(BLOCKED, 0, 1000);
        waits(BLOCKED, 0, SECOND);
        waits(BLOCKED, 1, 1000);

        assertThat(finish()).isEqualTo(Map.of("off-cpu 1", 2000L, "off-cpu 0", SECOND));
    }

    @Test
    void sumIsExactAndSharesAreCloseIfOneSwitchInTenHasAStack() {
        Random random = new Random(1);
        long[] planted = new long[4];
        for (int turn = 0; turn < 100_000; turn++) {
            int stack = 1 + random.nextInt(3);
            long lengthNanos = random.nextLong(1, stack * 20_000L);
            planted[stack] += lengthNanos;
            waits(BLOCKED, random.nextInt(10) == 0 ? stack : 0, lengthNanos);
        }

        assertThat(finish().values().stream().mapToLong(sum -> sum).sum())
                .isEqualTo(planted[1] + planted[2] + planted[3]);
        for (int stack = 1; stack <= 3; stack++)
            assertThat(nanos.get("off-cpu " + stack)).isCloseTo(planted[stack], withinPercentage(6));
    }

    @Test
    void waitAcrossLostRecordsIsNotTimed() {
        leave(BLOCKED, 1);
        nowNanos += SECOND;
        timeline.switched(new ContextSwitch(nowNanos, 0, 0, LOST));
        waits(BLOCKED, 0, SECOND);
        leave(BLOCKED, 2);
        nowNanos += 5;
        timeline.switched(new ContextSwitch(nowNanos, 2, 0, LOST));
        switched(RESUMED);

        assertThat(finish()).isEqualTo(Map.of("off-cpu 0", SECOND, "off-cpu 2", 5L));
    }

    @Test
    void lastSwitchOfAThreadThatHasLostItsIdStartsNoWait() {
        timeline.switched(new ContextSwitch(nowNanos, 1, -1, BLOCKED));
        nowNanos += 60 * SECOND;

        assertThat(finish()).isEmpty();
    }

    @Test
    void lastSwitchOfAThreadThatHasExitedStartsNoWait() {
        waits(BLOCKED, 0, 5);
        switched(EXITED);
        leave(BLOCKED, 1);
        nowNanos += 60 * SECOND;

        assertThat(finish()).isEqualTo(Map.of("off-cpu 0", 5L));
    }
}
