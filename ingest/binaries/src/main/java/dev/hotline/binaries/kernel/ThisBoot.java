package dev.hotline.binaries.kernel;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The running kernel, whose symbols are right only for what was recorded on it since it started. */
public final class ThisBoot {
    public static final Path KALLSYMS = Path.of("/proc/kallsyms");

    /** What the wall clock may have been set by since. No machine starts twice within it. */
    private static final Duration CLOCK_TOLERANCE = Duration.ofSeconds(1);

    private ThisBoot() {}

    public static String id() throws IOException {
        return Files.readString(Path.of("/proc/sys/kernel/random/boot_id"));
    }

    public static String hostName() throws IOException {
        return Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).getFirst();
    }

    /** The monotonic clock starts at the boot, so its distance from the wall clock dates that. */
    public static boolean recorded(@Nullable String host, @Nullable Instant monotonicZero) {
        try {
            return monotonicZero != null
                    && Duration.between(monotonicZero, Instant.now().minusNanos(System.nanoTime()))
                                    .abs()
                                    .compareTo(CLOCK_TOLERANCE)
                            < 0
                    && hostName().equals(host);
        } catch (IOException notLinux) {
            return false;
        }
    }
}
