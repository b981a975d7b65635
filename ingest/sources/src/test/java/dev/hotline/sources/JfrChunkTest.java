package dev.hotline.sources;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotline.sources.imported.BadProfileException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class JfrChunkTest {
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
    void constantsThatLeadToEachOtherAreRefused() {
        byte[] first = JfrWriter.event(1, 0, 0, 10, 1, 0);
        ByteBuffer chunk = chunkEndingIn(new Bytes().add(first).add(JfrWriter.event(1, 0, 0, -first.length, 1, 0)));
        assertRefused(chunk.putLong(16, JfrWriter.chunk().length), "overlap others");
    }
}
