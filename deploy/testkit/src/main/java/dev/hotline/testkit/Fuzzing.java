package dev.hotline.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.hotline.files.CaptureException;
import java.lang.management.ManagementFactory;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** What every reader promises, whatever it is given. */
public final class Fuzzing {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    /** Of garbage too, and for an input of 32 KiB. The heap's cap is not enough, since some readers survive reaching it. */
    private static final long MAX_ALLOCATED_BYTES = 200 << 20;

    private Fuzzing() {}

    /** It ends well or with a reader's own error, and allocates in proportion. */
    public static void check(Executable reading) throws Throwable {
        check(CaptureException.class, reading);
    }

    /** The same, for a reader that may also refuse with this error. */
    public static void check(Class<? extends Exception> refusal, Executable reading) throws Throwable {
        // The first run to reach a class also pays for instrumenting it.
        if (bytesAllocatedBy(refusal, reading) >= MAX_ALLOCATED_BYTES)
            assertThat(bytesAllocatedBy(refusal, reading)).isLessThan(MAX_ALLOCATED_BYTES);
    }

    private static long bytesAllocatedBy(Class<? extends Exception> refusal, Executable reading) throws Throwable {
        long beforeBytes = THREADS.getCurrentThreadAllocatedBytes();
        try {
            reading.execute();
        } catch (Exception refused) {
            if (!(refused instanceof CaptureException || refusal.isInstance(refused))) throw refused;
            assertThat(refused.getMessage()).isNotBlank();
        }
        return THREADS.getCurrentThreadAllocatedBytes() - beforeBytes;
    }

    public static Stream<byte[]> texts(String... texts) {
        return Stream.of(texts).map(text -> text.getBytes(UTF_8));
    }
}
