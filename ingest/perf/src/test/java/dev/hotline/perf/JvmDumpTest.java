package dev.hotline.perf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hotline.perf.JvmDumpWriter.Scope;
import dev.hotline.protocol.code.Kind;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.store.profile.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JvmDumpTest {
    private static final long MILLI = 1_000_000;
    private static final long START = 1_000_000 * MILLI;
    private static final long T = START + 10_000 * MILLI;
    private static final long CODE = 0x5000;

    @TempDir
    Path folder;

    private final PerfDataWriter perf = new PerfDataWriter();
    private final JvmDumpWriter dump = new JvmDumpWriter(START);

    JvmDumpTest() throws IOException {}

    private Result sampled(int... offsets) throws IOException {
        dump.writeTo(folder);
        for (int offset : offsets) perf.sample(T, 1, CODE + offset);
        return Result.of(perf.writeTo(folder));
    }

    @Test
    void leafAndReturnAddressBelongToTheFirstScopeThatEndsAtOrAfterThem() throws IOException {
        dump.method(T, CODE, 32, "f", 0, new Scope(8, "f@0"), new Scope(16, "f@1 g@2"));
        perf.sample(T, 1, CODE, CODE + 8).sample(T, 1, CODE, CODE + 16);

        assertThat(sampled(7, 8, 9, 15, 16).stacks())
                .isEqualTo(Map.of(
                        "p.A.f p/A.java:1", 2L,
                        "p.A.g p/A.java:3 < p.A.f p/A.java:2", 3L,
                        "p.A.f p/A.java:1 < p.A.f p/A.java:1", 1L,
                        "p.A.f p/A.java:1 < p.A.g p/A.java:3 < p.A.f p/A.java:2", 1L));
    }

    @Test
    void codeOfNoBytecodeHasNoLineButAnInferredOne() throws IOException {
        dump.method(T, CODE, 32, "f", 0, new Scope(8, "f@-1"), new Scope(16, "f@2 g@-1"), new Scope(24, "f@2"));
        Result result = sampled(0, 9, 17, 25);
        assertThat(result.stacks())
                .isEqualTo(Map.of(
                        "p.A.f p/A.java:1", 2L, "p.A.g p/A.java:1 < p.A.f p/A.java:3", 1L, "p.A.f p/A.java:3", 1L));
        assertThat(result.summary().inferred().samples()).isEqualTo(3);
        assertThat(Result.of(folder, new JitOptions(true, false)).stacks())
                .isEqualTo(Map.of("p.A.f", 2L, "p.A.g < p.A.f p/A.java:3", 1L, "p.A.f p/A.java:3", 1L));
    }

    @Test
    void inlinedMethodIsCreditedAsTheVmSaysThoughNothingElseShowsThatItRan() throws IOException {
        dump.method(T, CODE, 32, "f", 0, new Scope(8, "f@0"), new Scope(9, "f@1 neverRan@0"), new Scope(16, "f@0"));

        Result result = sampled(9);

        assertThat(result.stacks()).containsOnlyKeys("p.A.neverRan p/A.java:1 < p.A.f p/A.java:2");
        assertThat(result.summary().inferred().samples()).isZero();
    }

    @Test
    void codeFromBeforeAnAttachHasSureLinesOnlyAtItsCalls() throws IOException {
        dump.method(T, CODE, 32, "f", JvmDumpWriter.SAFEPOINTS_ONLY, new Scope(16, "f@1"));
        // A leaf at the scope's end may have followed any instruction, if that safepoint is a poll.
        perf.sample(T, 1, CODE + 16, CODE + 16);

        Result result = sampled();

        assertThat(result.profile()
                        .events()
                        .getFirst()
                        .stacks()
                        .findFirst()
                        .orElseThrow()
                        .frames())
                .map(
                        frame -> frame.site().position().line(),
                        frame -> frame.site().position().inferred())
                .containsExactly(tuple(2, true), tuple(2, false));
        assertThat(result.warnings())
                .singleElement()
                .asString()
                .contains("only at safepoints", "-XX:+DebugNonSafepoints");
    }

    @Test
    void lateLoadIsDatedBackButNotPastTheLastOwnersEnd() throws IOException {
        dump.method(T - 5000 * MILLI, CODE, 32, "old", 0)
                .unload(T - 300 * MILLI, CODE)
                .method(T + 100 * MILLI, CODE, 32, "next", 0)
                .method(T + 100 * MILLI, CODE + 32, 32, "fresh", 0);
        perf.sample(T - 5100 * MILLI, 1, CODE).sample(T - 400 * MILLI, 1, CODE).sample(T - 400 * MILLI, 1, CODE + 32);

        assertThat(sampled(0).stacks()).isEqualTo(Map.of("p.A.old", 1L, "?", 1L, "p.A.next", 1L, "p.A.fresh", 1L));
    }

    @Test
    void repeatedLoadChangesNothing() throws IOException {
        dump.method(T - 5000 * MILLI, CODE, 32, "f", 0).method(T + MILLI, CODE, 32, "f", 0);

        assertThat(sampled(0).stacks()).containsOnlyKeys("p.A.f");
    }

    @ParameterizedTest
    @ValueSource(ints = {-0x5000, 0x7000_0000})
    void stubThatWasListedUnfinishedIsPassedOver(int sizeBytes) throws IOException {
        dump.stub(T, CODE, sizeBytes, "sha256_implCompress", CODE, 64, "StubRoutines (compiler stubs)");

        Result result = sampled(100);

        assertThat(result.stacks()).containsOnlyKeys("?");
        assertThat(result.warnings()).isEmpty();
    }

    @Test
    void anyAddressInABlobFindsItOrTheStubWithin() throws IOException {
        dump.stub(T, CODE + 16, 16, "jbyte_arraycopy", CODE, 64, "StubRoutines (2)")
                .stub(T, CODE + 64, 16, "NewFangledBlob", 0, 0, "");

        assertThat(sampled(0, 15, 16, 31, 32, 63, 64)
                        .profile()
                        .events()
                        .getFirst()
                        .lines())
                .map(
                        row -> row.site().position().function().name(),
                        row -> row.site().kind(),
                        row -> row.counts().self())
                .containsExactly(
                        tuple("StubRoutines (2)", Kind.STUB, 4L),
                        tuple("jbyte_arraycopy", Kind.STUB, 2L),
                        tuple("NewFangledBlob", Kind.UNKNOWN, 1L));
    }

    @Test
    void hiddenFrameIsFoldedAndItsOwnSamplesAreChargedToItsCaller() throws IOException {
        dump.method(T, CODE, 32, "f", 0, new Scope(8, "f@0"))
                .method(T, CODE + 32, 32, "hidden", 0, new Scope(8, "hidden@0"), new Scope(16, "hidden@1 g@1"));
        perf.sample(T, 1, CODE + 32, CODE + 8).sample(T, 1, CODE + 41, CODE + 8);

        Result result = sampled();

        assertThat(result.stacks()).containsOnlyKeys("p.A.f p/A.java:1", "p.A.g p/A.java:2 < p.A.f p/A.java:1");
        assertThat(result.profile().events().getFirst().stacks().flatMap(stack -> stack.frames().stream()))
                .noneMatch(Stack.Frame::inlined);
        assertThat(result.profile().events().getFirst().lines())
                .map(
                        row -> row.site().position().function().name(),
                        row -> row.counts().self(),
                        row -> row.counts().charged())
                .containsExactly(tuple("p.A.f", 0L, 1L), tuple("p.A.g", 1L, 1L), tuple("p.A$$Lambda.hidden", 1L, 0L));
    }

    @Test
    void lineThatARecursiveStackHasAtTwoBytecodesCountsOnce() throws IOException {
        dump.method(T, CODE, 32, "f", 0, new Scope(8, "f@5"), new Scope(16, "f@9"));
        perf.sample(T, 1, CODE, CODE + 16);

        assertThat(sampled(0, 9).profile().events().getFirst().lines())
                .map(
                        row -> row.site().position().line(),
                        row -> row.counts().self(),
                        row -> row.counts().total())
                .containsExactly(tuple(5, 3L, 3L));
    }

    /** Methods come and go in a small cache, and each report is up to a second late. A sample's caller names its true method. */
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void noSampleGoesToAMethodThatWasGoneHoweverLateTheReports(int seed) throws IOException {
        record Live(int number, long address, int sizeBytes) {}
        Random random = new Random(seed);
        List<Live> live = new ArrayList<>();
        long reportedNanos = START;
        long timeNanos = START;
        int sampleCount = 0;
        for (int number = 0; number < 300; number++) {
            timeNanos += random.nextLong(1, 100L << seed) * MILLI;
            Live next = new Live(number, CODE + 16L * random.nextInt(40), 16 * random.nextInt(1, 5));
            for (Live old : List.copyOf(live)) {
                if (old.address >= next.address + next.sizeBytes || next.address >= old.address + old.sizeBytes)
                    continue;
                live.remove(old);
                reportedNanos = Math.max(reportedNanos, timeNanos + random.nextLong(1000 * MILLI));
                dump.unload(reportedNanos, old.address);
            }
            live.add(next);
            reportedNanos = Math.max(reportedNanos, timeNanos + random.nextLong(1000 * MILLI));
            dump.method(reportedNanos, next.address, next.sizeBytes, "m" + number, 0);
            for (Live each : live) {
                perf.sample(timeNanos + 1, 1, each.address + random.nextInt(each.sizeBytes), 0x100001 + each.number);
                sampleCount++;
            }
        }
        perf.map(START, 1, 0x100000, 0x1000, 0, "truth");

        Map<Boolean, Long> byIsKnown = new HashMap<>();
        sampled().stacks().forEach((stack, samples) -> {
            String truth = "p.A.m" + Integer.parseInt(stack.substring(stack.indexOf('+') + 1), 16);
            assertThat(stack.substring(0, stack.indexOf(' '))).isIn(truth, "?");
            byIsKnown.merge(stack.startsWith(truth), samples, Long::sum);
        });
        assertThat(byIsKnown.get(true)).isGreaterThan(seed < 4 ? sampleCount / 4 : sampleCount * 4 / 5);
    }

    @Test
    void fileThatIsCutAnywhereGivesAllThatCameBefore() throws IOException {
        int firstBytes = dump.method(T, CODE, 32, "f", 0, new Scope(8, "f@0")).toArray().length;
        byte[] whole =
                dump.method(T, CODE + 32, 32, "g", 0, new Scope(8, "g@0")).toArray();
        sampled(0, 32);

        for (int length = 0; length < whole.length; length++) {
            Files.write(folder.resolve("jvm-1.dump"), Arrays.copyOf(whole, length));
            Result result = Result.of(folder);
            assertThat(result.stacks())
                    .isEqualTo(length < firstBytes ? Map.of("?", 2L) : Map.of("p.A.f p/A.java:1", 1L, "?", 1L));
            if (length == 32 || length == firstBytes) continue;
            assertThat(result.warnings())
                    .anyMatch(warning -> warning.matches(".*jvm-1.dump, byte \\d+: it is cut short.*"));
            assertThat(result.summary().unconfirmed().samples()).isEqualTo(2);
        }
    }

    @Test
    void damagedRecordCostsNoOther() throws IOException {
        int start = dump.toArray().length;
        int end = dump.method(T, CODE, 32, "f", 0, new Scope(8, "f@0 h@1")).toArray().length;
        byte[] whole = dump.method(T, CODE + 32, 32, "g", 0).toArray();
        sampled(32);

        // Its size and its place are left, since nothing could tell a wrong one.
        for (int at : IntStream.concat(IntStream.range(start, start + 4), IntStream.range(start + 29, end))
                .toArray()) {
            byte[] damaged = whole.clone();
            damaged[at] ^= (byte) 0xa5;
            Files.write(folder.resolve("jvm-1.dump"), damaged);
            assertThat(Result.of(folder).stacks()).as("byte " + at).containsOnlyKeys("p.A.g");
        }
    }
}
