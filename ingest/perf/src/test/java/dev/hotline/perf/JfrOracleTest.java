package dev.hotline.perf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.formats.jfr.JfrReader;
import dev.hotline.formats.jfr.chunk.Chunks;
import dev.hotline.runtimes.classes.ClassFiles;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Stack;
import dev.hotline.testkit.Checkout;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real recordings, against the JDK's own reader. */
class JfrOracleTest {

    @TempDir
    Path folder;

    private static void park(int depth) {
        if (depth > 0) park(depth - 1);
        else LockSupport.parkNanos(1000);
    }

    @Test
    void jdksRecordingHasTheStacksTimesAndThreadsThatItsOwnReaderGives() throws Exception {
        Path file = folder.resolve("own.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("jdk.ThreadPark").withoutThreshold().withStackTrace();
            recording.start();
            for (int depth = 1; depth <= 5; depth++) {
                int calls = depth;
                Thread.ofPlatform()
                        .name("größe 測定 " + depth)
                        .start(() -> park(calls))
                        .join();
            }
            recording.dump(file);
        }
        List<RecordedEvent> expected = RecordingFile.readAllEvents(file);
        List<String> taken = new ArrayList<>();
        JfrReader reader = new JfrReader(ClassFiles.ofThisJdk(), true, _ -> {}, _ -> {});
        reader.open(new Chunks(file));

        reader.readAvailable(each -> taken.add(Instant.EPOCH.plusNanos(each.timeNanos()) + " " + each.weight() + " "
                + each.threadId() + " " + each.threadName()));

        assertThat(taken)
                .hasSizeGreaterThanOrEqualTo(5)
                .containsExactlyInAnyOrderElementsOf(expected.stream()
                        .map(event ->
                                event.getEndTime() + " " + event.getDuration().toNanos() + " "
                                        + event.getThread().getOSThreadId() + " "
                                        + event.getThread().getJavaName())
                        .toList());
        assertThat(stacksOf(Result.of(file), "park")).isEqualTo(stacksOf(expected));
    }

    /** Only the frames of this package and of the JDK's utilities, which neither side hides or renames. */
    private static String describe(Stream<String> frames) {
        return frames.filter(frame -> frame.matches("(dev\\.hotline|java\\.util)\\.[\\w.]+:[1-9]\\d*"))
                .collect(Collectors.joining(" < "));
    }

    private static Map<String, Long> stacksOf(List<RecordedEvent> events) {
        return events.stream()
                .map(event -> describe(event.getStackTrace().getFrames().stream()
                        .map(frame -> frame.getMethod().getType().getName() + "."
                                + frame.getMethod().getName() + ":" + frame.getLineNumber())))
                .collect(Collectors.groupingBy(stack -> stack, Collectors.counting()));
    }

    private static Map<String, Long> stacksOf(Result result, String event) {
        return result.profile().events().stream()
                .filter(each -> each.name().equals(event))
                .flatMap(EventProfile::stacks)
                .collect(Collectors.toMap(
                        stack -> describe(stack.frames().stream()
                                .map(frame -> frame.site().position())
                                .map(at -> at.function().name() + ":" + at.line())),
                        Stack::samples,
                        Long::sum));
    }

    @ParameterizedTest
    @CsvSource({"dd-trace-java, execution", "example, cpu", "goland-multichunk, cpu", "new_spancontext, cpu"})
    void publicRecordingHasTheStacksThatTheJdkReads(String name, String event) throws IOException {
        Path packed = Checkout.publicFile("public/jfr/" + name + ".jfr.gz");
        Path plain = folder.resolve("plain.jfr");
        try (InputStream in = new GZIPInputStream(Files.newInputStream(packed))) {
            Files.copy(in, plain);
        }
        List<RecordedEvent> samples = RecordingFile.readAllEvents(plain).stream()
                .filter(each -> each.getEventType().getName().equals("jdk.ExecutionSample"))
                .toList();

        assertThat(stacksOf(Result.of(packed), event)).isEqualTo(stacksOf(samples));
    }
}
