package dev.hotline.sources.imported;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Another profiler's file, read whole and checked. A few bytes can name a deep stack or a long name any number of times,
 * so the limits are on what it comes to.
 */
public final class ImportedProfile {
    private static final int MAX_ENTRIES = 5_000_000;
    private static final long MAX_FRAMES = 100_000_000;
    private static final int MAX_PROCESSES = 10_000;
    private static final long MAX_CODE_BYTES =
            Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 16);

    /** Each hour of it is an epoch, and sends the code again. */
    private static final Duration MAX_SPAN = Duration.ofDays(7);

    private final List<ImportedProcess> processes = new ArrayList<>();
    private final LongSummaryStatistics timesNanos = new LongSummaryStatistics();
    private final List<String> warnings = new ArrayList<>();
    private long sampleCount;
    private long frameCount;
    private long codeBytes;

    /** Null stands for what the profile does not say. */
    public ImportedProcess addProcess(@Nullable String service, @Nullable String version, Map<String, String> labels) {
        if (processes.size() == MAX_PROCESSES) throw tooMany(MAX_PROCESSES, "processes");
        ImportedProcess process = new ImportedProcess(this, service, version, labels);
        processes.add(process);
        return process;
    }

    void countEntry(long unixNanos, long count, int depth) {
        timesNanos.accept(unixNanos);
        sampleCount += count;
        frameCount += depth;
        if (timesNanos.getCount() > MAX_ENTRIES) throw tooMany(MAX_ENTRIES, "entries");
        if (frameCount > MAX_FRAMES) throw tooMany(MAX_FRAMES, "frames");
        if (sampleCount < 0) throw tooMany(Long.MAX_VALUE, "samples");
        checkTimes(timesNanos);
    }

    public static void checkTimes(LongSummaryStatistics timesNanos) {
        if (timesNanos.getMin() < 0 || timesNanos.getMax() - timesNanos.getMin() > MAX_SPAN.toNanos())
            throw new BadProfileException(
                    "its time is before 1970, or over " + MAX_SPAN.toDays() + " days from another's");
    }

    void countCode(long sizeBytes) {
        codeBytes += sizeBytes;
        if (codeBytes > MAX_CODE_BYTES) throw tooMany(MAX_CODE_BYTES, "bytes of distinct frames, a 16th of the heap");
    }

    private static BadProfileException tooMany(long limit, String what) {
        return BadProfileException.tooLarge(String.format(Locale.ROOT, "the profile has over %,d %s", limit, what));
    }

    /** What was left out. A reader adds to it. */
    public List<String> warnings() {
        return warnings;
    }

    public List<ImportedProcess> processes() {
        return processes;
    }

    /** Unix times, one for each entry. */
    public LongSummaryStatistics timesNanos() {
        return timesNanos;
    }

    public long sampleCount() {
        return sampleCount;
    }
}
