package dev.hotline.perf;

import static dev.hotline.perf.PerfDataWriter.KERNEL;
import static dev.hotline.perf.PerfDataWriter.USER;
import static dev.hotline.perf.PerfDataWriter.USER_DEFERRED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.perf.PerfSamples.Form;
import dev.hotline.perf.records.PerfData;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Recordings as {@code perf record --call-graph fp,defer} makes them. */
class DeferredChainsTest {
    private static final long KERNEL_TEXT = 0xffffffff81000000L;

    @TempDir
    Path folder;

    private final PerfDataWriter perf =
            new PerfDataWriter().map(1, 1, 0x1000, 0x1000, 0, "a").mapKernel(KERNEL_TEXT, 0x1000, KERNEL_TEXT);

    private void inKernel(long time, long cookie) {
        perf.chain(time, 1, 1, KERNEL_TEXT + 1, KERNEL, KERNEL_TEXT + 1, USER_DEFERRED, cookie);
    }

    @Test
    void userFramesJoinEverySampleOfTheirCookieAndTheLeafIsNotRepeated() throws IOException {
        inKernel(5, 71);
        inKernel(6, 71);
        perf.deferredChain(7, 1, 71, 0x1010, 0x1020, 0);
        perf.chain(8, 1, 2, 0x1030, USER_DEFERRED, 72).deferredChain(9, 1, 72, 0x1030, 0x1040);

        Result result = Result.of(perf.writeTo(folder));

        assertThat(result.stacks()).isEqualTo(Map.of("[kernel.kallsyms]+1 < a+10 < a+1f", 2L, "a+30 < a+3f", 1L));
        assertThat(result.summary().broken().samples()).isZero();
        assertThat(result.warnings()).isEmpty();
    }

    @Test
    void sampleWhoseChainIsLostKeepsItsOwnFramesAndTakesNoOthers() throws IOException {
        inKernel(5, 71);
        inKernel(6, 72);
        perf.deferredChain(7, 1, 72, 0x1010, 0x1020);

        Result result = Result.of(perf.writeTo(folder));

        assertThat(result.stacks())
                .isEqualTo(Map.of("[kernel.kallsyms]+1", 1L, "[kernel.kallsyms]+1 < a+10 < a+1f", 1L));
        assertThat(result.summary().broken().samples()).isEqualTo(1);
        assertThat(result.warnings()).singleElement().asString().contains("1 samples never got their deferred");
    }

    @Test
    void chainIsCutAtTheUnwindersLimitAndNotAtTheEvents() throws IOException {
        for (int frameCount : new int[] {0, 1, 200, 510}) {
            inKernel(5 + frameCount, 1 + frameCount);
            perf.deferredChain(
                    5 + frameCount,
                    1,
                    1 + frameCount,
                    LongStream.range(0x1001, 0x1001 + frameCount).toArray());
        }

        assertThat(Result.of(perf.writeTo(folder)).summary().broken().samples()).isEqualTo(3);
    }

    @Test
    void fileThatOnlyADeferredChainIsInCountsAsSampled() throws IOException {
        inKernel(5, 71);
        perf.deferredChain(7, 1, 71, 0x1010, 0x1020);

        PerfData recording = new PerfData(perf.writeTo(folder).resolve("perf.data"), _ -> {});

        assertThat(recording.changes())
                .filteredOn(change -> change.pid() == 1)
                .singleElement()
                .matches(change -> recording.hasFramesIn((ProcessChange.Mapping) change));
    }

    /** Threads sleep and move, and perf empties each processor's buffer in turn. The oracle is a plain recording. */
    @ParameterizedTest
    @EnumSource(names = {"FILE", "PIPE"})
    void stacksAreThoseOfARecordingThatDefersNothing(Form form) throws IOException {
        for (int seed = 0; seed < 4; seed++) {
            Random random = new Random(seed);
            PerfDataWriter plain = new PerfDataWriter();
            PerfDataWriter deferring = new PerfDataWriter();
            record Write(long time, Runnable action) {}
            List<Write> writes = new ArrayList<>();
            for (long entry = 1; entry <= 2048; entry++) {
                long cookie = entry;
                long[] user = random.longs(random.nextInt(2, 6), 0x1000, 0x2000).toArray();
                long time = entry * 10;
                for (int left = seed == 0 ? 1 : random.nextInt(1, 4); left > 0; left--) {
                    time += 10L * random.nextInt(random.nextInt(20) == 0 ? 3000 : 2);
                    long at = time;
                    long leaf = KERNEL_TEXT + random.nextInt(100);
                    plain.chain(
                            at,
                            1,
                            1,
                            leaf,
                            LongStream.concat(LongStream.of(KERNEL, leaf, USER), Arrays.stream(user))
                                    .toArray());
                    writes.add(
                            new Write(at, () -> deferring.chain(at, 1, 1, leaf, KERNEL, leaf, USER_DEFERRED, cookie)));
                }
                long woken = time + random.nextInt(random.nextInt(20) == 0 ? 30_000 : 2);
                writes.add(new Write(woken, () -> deferring.deferredChain(woken, 1, cookie, user)));
            }
            writes.sort(Comparator.comparingLong(Write::time));
            List<Deque<Write>> buffers = List.of(new ArrayDeque<>(), new ArrayDeque<>(), new ArrayDeque<>());
            for (int i = 0; i < writes.size(); i++) {
                buffers.get(random.nextInt(buffers.size())).add(writes.get(i));
                if (random.nextInt(2000) > 0 && i + 1 < writes.size()) continue;
                for (Deque<Write> buffer : buffers)
                    while (!buffer.isEmpty()) buffer.remove().action().run();
            }

            PerfSamples read = PerfSamples.read(deferring, form, folder);

            assertThat(describe(read)).as("seed %d", seed).isEqualTo(describe(PerfSamples.read(plain, form, folder)));
            assertThat(read.complaints).isEmpty();
            assertThat(read.samples).isSortedAccordingTo(Comparator.comparingLong(StackSample::timeNanos));
        }
    }

    private static List<String> describe(PerfSamples read) {
        return read.samples.stream()
                .map(sample -> sample.timeNanos() + " " + Arrays.toString(sample.addresses()))
                .sorted()
                .toList();
    }
}
