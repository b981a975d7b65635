package dev.hotline.perf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotline.files.CaptureException;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ScriptMaps;
import dev.hotline.perf.capture.Upload;
import dev.hotline.testkit.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class JfrChunkTest {
    private static final Map<String, Long> ONE_OF_EACH = Map.of("execution", 1L, "lock", 1L, "deoptimization", 1L);

    @TempDir
    Path folder;

    private static ByteBuffer chunkEndingIn(Bytes events) {
        ByteBuffer chunk = ByteBuffer.wrap(
                new Bytes().add(JfrWriter.chunk()).add(events.toArray()).toArray());
        return chunk.putLong(8, chunk.capacity());
    }

    @SuppressWarnings("ByteBufferBackingArray") // Each wraps a whole array.
    private static void assertRefused(ByteBuffer chunk, String cause) {
        assertThatThrownBy(() -> UploadFuzzTest.upload(chunk.array()))
                .isInstanceOf(BadProfileException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void eventWhoseSizeLeadsBackIsRefused() {
        // An unknown event of 2 bytes, and one of -2.
        assertRefused(chunkEndingIn(new Bytes().number(1, 2, 99).u64(-2).number(1, -1, 99)), "has a size of -2");
    }

    @Test
    void uploadWhoseSamplesWouldEachOpenAnEpochIsRefused() {
        // With one tick a second, and a later sample.
        ByteBuffer later =
                chunkEndingIn(new Bytes().add(JfrWriter.event(JfrWriter.id("jdk.ExecutionSample"), 8 * 86_400, 1, 1)));
        assertRefused(later.putLong(56, 1), "over 7 days");
    }

    @Test
    void constantsThatLeadToEachOtherAreReadOnce() throws IOException {
        byte[] first = JfrWriter.event(1, 0, 0, 10, 1, 0);
        ByteBuffer chunk = chunkEndingIn(new Bytes().add(first).add(JfrWriter.event(1, 0, 0, -first.length, 1, 0)));
        byte[] looped = new byte[chunk.capacity()];
        chunk.putLong(16, JfrWriter.chunk().length).get(0, looped);

        assertThat(samplesOf("a.jfr", looped)).isEqualTo(ONE_OF_EACH);
    }

    private Map<String, Long> samplesOf(String name, byte[] content) throws IOException {
        return Result.of(Files.write(folder.resolve(name), content)).samplesByEvent();
    }

    private static byte[] gzipped(byte[] content) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(content);
        }
        return packed.toByteArray();
    }

    @Test
    void emptyPoolCostsNothing() throws IOException {
        JfrWriter jfr = new JfrWriter().pool("java.lang.String");
        jfr.add("jdk.ExecutionSample", 2, 1, jfr.stack("p/A.f 3 2 Interpreted"));

        assertThat(Result.of(jfr.writeTo(folder)).stacks()).isEqualTo(Map.of("p.A.f p/A.java:3", 1L));
    }

    @Test
    void gzippedFileIsReadUnderAnyNameInAFolderAndPosted() throws IOException {
        byte[] packed = gzipped(JfrWriter.chunk());

        assertThat(samplesOf("recording.bin", packed)).isEqualTo(ONE_OF_EACH);
        Files.write(folder.resolve("a.jfr.gz"), packed);
        assertThat(Result.of(folder).samplesByEvent()).isEqualTo(ONE_OF_EACH);
        assertThat(new Result(UploadFuzzTest.upload(packed), List.of()).samplesByEvent())
                .isEqualTo(ONE_OF_EACH);
    }

    @Test
    void gzipStreamThatIsCutOrFailsItsChecksumIsRefused() throws IOException {
        byte[] packed = gzipped(JfrWriter.chunk());
        byte[] wrongSum = packed.clone();
        wrongSum[packed.length - 8] ^= 1;

        for (byte[] bad : List.of(wrongSum, Arrays.copyOf(packed, packed.length - 20))) {
            assertThatThrownBy(() -> samplesOf("a.jfr.gz", bad))
                    .isInstanceOf(CaptureException.class)
                    .hasMessageMatching(".*a.jfr.gz, byte \\d+: .*gzip stream is damaged or cut short.*");
        }
    }

    @Test
    void fileThatIsCutAnywhereGivesItsWholeChunks() throws IOException {
        byte[] chunk = JfrWriter.chunk();
        byte[] two = new Bytes().add(chunk).add(chunk).toArray();

        for (int length = chunk.length + 1; length < two.length; length += 13) {
            Result result = Result.of(Files.write(folder.resolve("a.jfr"), Arrays.copyOf(two, length)));
            assertThat(result.samplesByEvent()).isEqualTo(ONE_OF_EACH);
            assertThat(result.warnings())
                    .anyMatch(warning -> warning.contains("byte " + chunk.length + ": the chunk here is unfinished"));
        }
    }

    @Test
    void chunkOfAnUnknownVersionCostsNoOther() throws IOException {
        byte[] future = JfrWriter.chunk();
        future[5] = 3;

        Result result = Result.of(Files.write(
                folder.resolve("a.jfr"),
                new Bytes().add(future).add(JfrWriter.chunk()).toArray()));

        assertThat(result.samplesByEvent()).isEqualTo(ONE_OF_EACH);
        assertThat(result.warnings()).anyMatch(warning -> warning.matches(".*a.jfr, byte 0: .*its version is 3.*"));
    }

    @Test
    void typeThatLiesWithinItselfIsRefused() {
        assertRefused(
                ByteBuffer.wrap(
                        new JfrWriter("my.Loop inner:my.Loop").add("my.Loop", 0).toArray()),
                "my.Loop is empty or lies within itself");
    }

    @Test
    void uploadWhoseFewBytesStandForTooManyFramesIsRefused() {
        JfrWriter jfr = new JfrWriter();
        int stack = jfr.stack(Collections.nCopies(4000, "p/A.f 3 2 Interpreted").toArray(String[]::new));
        for (int i = 0; i < 25_001; i++) jfr.add("jdk.ExecutionSample", 2, 1, stack);

        assertRefused(ByteBuffer.wrap(jfr.toArray()), "over 100,000,000 frames");
    }

    /** Whatever an upload's check lets through must then be sent whole, since a replay has nobody to tell. */
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(ints = {1, 2, 3, 4})
    void damagedChunkIsRefusedOrGivesEverySampleThatItCounted(int seed) throws IOException {
        Random random = new Random(seed);
        int refusedCount = 0;
        for (int round = 0; round < 150; round++) {
            byte[] damaged = JfrWriter.chunk();
            // Past the header, whose clock has a test of its own.
            damaged[random.nextInt(68, damaged.length)] = (byte) random.nextInt(random.nextBoolean() ? 20 : 256);
            try {
                long counted = Upload.read(damaged, Instant.now(), ScriptMaps.NONE, _ -> {})
                        .sampleCount();
                assertThat(UploadFuzzTest.upload(damaged).events().stream()
                                .mapToLong(event -> event.summary().all().samples())
                                .sum())
                        .isEqualTo(counted);
            } catch (BadProfileException refused) {
                assertThat(refused).hasMessageStartingWith("JFR, byte 0: this chunk cannot be read (");
                refusedCount++;
            }
        }
        assertThat(refusedCount).isBetween(1, 149);
    }
}
