package dev.hotline.store.profile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.Reason;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SummaryTest {
    private static final Site HANDLER = code("Add", Kind.BUILTIN, "Ignition", null);

    private static Site code(String function, Kind kind, String tier, String module) {
        return new Site(
                Position.somewhereIn(SourceFunction.named(function)), kind, tier, false, module, null, null, null);
    }

    private static Counts broken(long samples, long weight) {
        return Runs.counts(samples, weight).withDoubts(Amount.ZERO, new Amount(samples, weight), Amount.ZERO);
    }

    private static Advice adviceFor(String event, Map<Site, Counts> rows) {
        EventProfile profile = Runs.of(EventType.implied(event, "nanoseconds"), rows);
        return new Advice(profile.heading(), profile.summary());
    }

    @Test
    void doubtsGoByWeight() {
        Summary summary = Runs.of(
                        "count",
                        Map.of(
                                Site.unresolved(Reason.CODE_LOST),
                                broken(90, 10),
                                Runs.site("a.c", "a", 1, 2),
                                Runs.counts(10, 90)))
                .summary();

        assertThat(summary.shareOf(summary.allUnresolved())).isEqualTo(0.1);
        assertThat(summary.shareOf(summary.broken())).isEqualTo(0.1);
    }

    @Test
    void missingLinesAreOfTheCountThatRanks() {
        EventProfile profile = Runs.of(
                "count",
                Map.of(
                        HANDLER,
                        new Counts(4, 1, 4, 4, 1, 4),
                        Runs.site("a.js", "a", 1, 2),
                        new Counts(0, 3, 3, 0, 3, 3)));

        assertThat(profile.summary(Count.CHARGED).withoutLine()).isEqualTo(new Amount(1, 1));
        assertThat(profile.summary(Count.SELF).withoutLine()).isEqualTo(new Amount(4, 4));
    }

    @Test
    void shareWithLineIsWhatIsChargedToLinesWhateverRanBeneathThem() {
        Site library = new Site(Position.UNKNOWN, Kind.NATIVE, null, false, "libc.so.6", "ab", 16L, Reason.NO_SYMBOLS);
        Summary summary = Runs.of(
                        "count",
                        Map.of(
                                library,
                                new Counts(5, 0, 5, 5, 0, 5),
                                HANDLER,
                                new Counts(0, 1, 1, 0, 1, 1),
                                Runs.site("a.js", "a", 1, 2),
                                new Counts(5, 9, 9, 5, 9, 9)))
                .summary();

        assertThat(summary.shareWithLine()).isEqualTo(0.9);
    }

    @Test
    void bytecodeHandlersLeadToTheirFlagAndNotToFramePointers() {
        for (Site handler : List.of(HANDLER, code("Builtins_AddHandler", Kind.NATIVE, null, "/usr/bin/node"))) {
            Advice advice = adviceFor(
                    "cpu-clock",
                    Map.of(handler, broken(5, 5), code("memcpy", Kind.NATIVE, null, "libc.so.6"), broken(5, 5)));

            assertThat(advice.forBytecodeHandlers()).contains("--interpreted-frames-native-stack");
            assertThat(advice.forBrokenStacks()).doesNotContainIgnoringCase("frame");
        }
    }

    @Test
    void phpsShortStacksAreNotBlamedOnTheirDepth() {
        assertThat(adviceFor("cpu-clock", Map.of(code("work", Kind.OPTIMIZED, "TRACE", null), broken(1, 1)))
                        .forBrokenStacks())
                .contains("PHP's JIT code")
                .doesNotContain("deep", "-fno-omit");
    }

    @Test
    void onlyTheRuntimesThatWereSampledAreMentioned() {
        Map<Site, Counts> java = Map.of(Runs.site("A.java", "A.a", 1, 2), broken(1, 1));
        Advice ofC = adviceFor("cpu-clock", Map.of(code("work", Kind.NATIVE, null, "a.out"), broken(1, 1)));

        assertThat(ofC.forBrokenStacks() + ofC.forMissingLines())
                .contains("-fno-omit-frame-pointer", "-g")
                .doesNotContain("JVM", "V8", "force-frame", "virtual");
        assertThat(adviceFor("cpu-clock", Map.of(Runs.site("main.rs", "work", 1, 2), broken(1, 1)))
                        .forBrokenStacks())
                .contains("force-frame-pointers")
                .doesNotContain("JVM");
        assertThat(adviceFor("cpu-clock", java).forBrokenStacks())
                .contains("PreserveFramePointer")
                .doesNotContain("-fno-omit");
        assertThat(adviceFor("cpu", java).forBrokenStacks())
                .contains("virtual")
                .doesNotContain("PreserveFramePointer", "perf");
    }
}
