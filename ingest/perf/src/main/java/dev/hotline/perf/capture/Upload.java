package dev.hotline.perf.capture;

import dev.hotline.formats.Naming;
import dev.hotline.formats.ProfileFormats;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.formats.imported.InlinedCalls;
import dev.hotline.formats.jfr.JfrReader;
import dev.hotline.formats.jfr.chunk.Chunks;
import dev.hotline.model.Limits;
import dev.hotline.perf.records.PerfData;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.runtimes.classes.ClassFiles;
import dev.hotline.runtimes.jitdump.JitChange;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A profile that came from another host, read whole and checked. No file that it names is opened here. */
public final class Upload {
    /** An event of six bytes becomes an entry with a stack of its own, and a frame of four an object and six addresses. */
    private static final int HEAP_BYTES_PER_JFR_BYTE = 24;

    private @Nullable JfrCapture jfr;
    private final ProfileCapture imported;
    private final LongSummaryStatistics timesNanos = new LongSummaryStatistics();
    private final Set<String> warnings = new LinkedHashSet<>();

    /**
     * @param heap as for {@link ImportedProfile}
     * @throws BadProfileException if any part of it cannot be used
     */
    public Upload(byte[] unpacked, Instant now, LongConsumer heap) throws IOException {
        if (PerfData.startsLike(unpacked))
            throw new BadProfileException("a perf.data needs the files beside it. Send it with `hotline publish`");
        boolean isJfr = Chunks.startsLike(unpacked);
        imported = new ProfileCapture(
                isJfr
                        ? new ImportedProfile(heap)
                        : ProfileFormats.read(unpacked, Capture.nanosOf(now), SourceMaps.none(), true, heap));
        InlinedCalls.check(imported.profile);
        timesNanos.combine(imported.profile.timesNanos());
        warnings.addAll(imported.profile.warnings());
        if (isJfr) readJfr(unpacked, heap);
    }

    private void readJfr(byte[] content, LongConsumer heap) throws IOException {
        heap.accept((long) HEAP_BYTES_PER_JFR_BYTE * content.length);
        Supplier<Chunks> file = () -> new Chunks(Path.of("JFR"), content);
        ClassFiles classes = ClassFiles.ofThisJdk();
        jfr = new JfrCapture(file, classes, true, warning -> warnings.add(warning.toString()));
        if (!jfr.isWhole)
            throw new BadProfileException(String.join(" ", warnings).replaceAll(",? and (is|are) left out|\\.$", ""));
        timesNanos.combine(jfr.timesNanos);
        checkLimits(file.get(), classes, heap);
    }

    /** Applies the limits of any posted profile, since a few bytes of JFR can stand for a long name or a deep stack. */
    private static void checkLimits(Chunks file, ClassFiles classes, LongConsumer heap) throws IOException {
        ImportedProfile limits = new ImportedProfile(heap);
        JfrReader reader = new JfrReader(
                classes,
                true,
                change -> {
                    if (change instanceof JitChange.Load load) limits.countFrame(load.code());
                },
                _ -> {});
        reader.open(file);
        reader.readAvailable(
                taken -> limits.countEntry(taken.timeNanos(), 1, taken.depth().getAsInt()));
    }

    public long sampleCount() {
        return jfr != null ? jfr.timesNanos.getCount() : imported.profile.sampleCount();
    }

    /** Whether it says for every sample which service that is of. */
    public boolean namesServices() {
        return jfr == null && imported.profile.processes().stream().allMatch(process -> process.service != null);
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    /** Whether it says when it was taken, so that an equal body is the same profile. */
    public boolean statesTime() {
        return jfr != null || imported.profile.statesTime();
    }

    /** Only for a profile with samples, as is {@link #end}. */
    public Instant start() {
        return Instant.EPOCH.plusNanos(timesNanos.getMin());
    }

    public Instant end() {
        return Instant.EPOCH.plusNanos(timesNanos.getMax());
    }

    /** What to add to its times so that it ends {@code now}, or 0 if it {@code keepsTime}. */
    public long shiftNanos(Instant now, boolean keepsTime) {
        if (sampleCount() == 0) return 0;
        long ageNanos = Capture.nanosOf(now) - timesNanos.getMax();
        if (keepsTime && -ageNanos > Limits.MAX_AHEAD.toNanos())
            throw new BadProfileException("it ends at " + end() + ", over " + Limits.MAX_AHEAD.toMinutes()
                    + " minutes ahead of this server's clock");
        return keepsTime ? 0 : ageNanos;
    }

    public void replay(HotlineProducer producer, Naming naming, long shiftNanos) throws IOException {
        if (sampleCount() == 0) return;
        imported.replay(producer, naming, shiftNanos, SampleFilter.ALL, timesNanos.getMin(), () -> {});
        if (jfr != null)
            jfr.replay(
                    producer, naming.fallbackOrSender(), shiftNanos, SampleFilter.ALL, timesNanos.getMin(), () -> {});
    }
}
