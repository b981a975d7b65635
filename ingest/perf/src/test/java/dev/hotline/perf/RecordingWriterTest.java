package dev.hotline.perf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotline.model.HostClock;
import dev.hotline.model.Limits;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.ContextSwitch;
import dev.hotline.perf.records.EventAttribute;
import dev.hotline.perf.records.KernelRecords;
import dev.hotline.perf.records.PerfData;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.RecordingWriter;
import dev.hotline.perf.records.StackSample;
import dev.hotline.producer.Event;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordingWriterTest {
    private static final long KERNEL = 0xffffffff81000000L;
    private static final HostClock CLOCK = new HostClock(() -> 5, () -> Instant.ofEpochSecond(1000, 5));
    private static final List<Event> EVENTS =
            List.of(new Event("cpu-clock", "nanoseconds"), ContextSwitch.OFF_CPU, ContextSwitch.PREEMPTED);

    private static String describe(StackSample sample) {
        return List.of(
                        sample.pid(),
                        sample.threadId(),
                        sample.timeNanos(),
                        sample.event(),
                        sample.weight(),
                        sample.isCut())
                + Arrays.toString(sample.addresses());
    }

    @Test
    void whatIsWrittenIsReadBack(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("perf.data");
        Random random = new Random(1);
        List<String> written = new ArrayList<>();
        try (RecordingWriter writer = new RecordingWriter(Files.newOutputStream(file), "höst", CLOCK)) {
            writer.declare(EventAttribute.cpuClock(999));
            writer.declare(EventAttribute.SWITCH_STACKS);
            writer.keepIfAboutProcess(KernelRecords.ofKernel(KERNEL, "_text", new byte[] {1, 2, 3}));
            for (int time = 1; time < 300; time++) {
                int userCount = time == 1 ? Limits.MAX_STACK_DEPTH - 2 : random.nextInt(2, 200);
                long[] stack = LongStream.concat(
                                random.longs(random.nextInt(3), KERNEL, KERNEL + 1000),
                                random.longs(userCount, 0x1000, 0x9000))
                        .toArray();
                StackSample sample = new StackSample(
                        7,
                        8,
                        time,
                        EVENTS.get(time % 3),
                        random.nextLong(1L << 40),
                        time == 2 ? new long[1] : stack,
                        time % 2 == 0);
                writer.add(sample);
                written.add(describe(sample));
                writer.endRound();
            }
            writer.addLoss(3);
        }

        List<Warning> warnings = new ArrayList<>();
        PerfData recording = new PerfData(file, warnings::add);
        List<String> read = new ArrayList<>();
        recording.forEachSample(sample -> read.add(describe(sample)));

        assertThat(read).isEqualTo(written);
        assertThat(recording.host()).isEqualTo("höst");
        assertThat(recording.monotonicZero()).isEqualTo(Instant.ofEpochSecond(1000));
        assertThat(recording.changes()).singleElement().isInstanceOfSatisfying(ProcessChange.Mapping.class, kernel -> {
            assertThat(kernel.address()).isEqualTo(KERNEL);
            assertThat(kernel.module().buildId()).isEqualTo("010203");
        });
        assertThat(warnings).singleElement().asString().contains("lost 3 records");
    }

    @Test
    void fullDiskIsToldOfAtTheEndOfTheRound() {
        OutputStream full = new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                throw new IOException("No space left on device");
            }
        };
        RecordingWriter writer = new RecordingWriter(full, "host", CLOCK);
        for (int count = 0; count < 10_000; count++) writer.addLoss(1);

        assertThatThrownBy(writer::endRound).hasMessageContaining("No space");
    }
}
