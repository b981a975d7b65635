package dev.hotline.perf.capture;

import dev.hotline.formats.ProfileFormats;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.formats.imported.InlinedCalls;
import dev.hotline.formats.imported.ScriptMaps;
import dev.hotline.model.Limits;
import dev.hotline.perf.records.PerfData;
import java.io.IOException;
import java.time.Instant;
import java.util.function.LongConsumer;

/** A profile that came from another host, read whole and checked. */
public record Upload(ImportedProfile profile) {
    /** Throws {@link BadProfileException} if it is too much for a resolver. */
    public Upload {
        InlinedCalls.check(profile);
    }

    /**
     * Tells its format by its content. No file that it names is opened here.
     *
     * @param heap as for {@link ImportedProfile}
     * @throws BadProfileException if it cannot be used
     */
    public static Upload read(byte[] unpacked, Instant now, ScriptMaps maps, LongConsumer heap) throws IOException {
        if (PerfData.startsLike(unpacked))
            throw new BadProfileException("a perf.data needs the files beside it. Send it with `hotline publish`");
        return new Upload(ProfileFormats.read(unpacked, Capture.nanosOf(now), maps, true, heap));
    }

    public long sampleCount() {
        return profile.sampleCount();
    }

    /** Whether it says for every sample which service that is of. */
    public boolean namesServices() {
        return profile.processes().stream().allMatch(process -> process.service != null);
    }

    /** Only for a profile with samples, as is {@link #end}. */
    public Instant start() {
        return Instant.EPOCH.plusNanos(profile.timesNanos().getMin());
    }

    public Instant end() {
        return Instant.EPOCH.plusNanos(profile.timesNanos().getMax());
    }

    /** Returns what to add to its times so that it ends {@code now}. If it {@code keepsTime}, that is 0, and samples of the future are rejected. */
    public long date(Instant now, boolean keepsTime) {
        if (sampleCount() == 0) return 0;
        if (!keepsTime) return Capture.nanosOf(now) - profile.timesNanos().getMax();
        long latestNanos = Capture.nanosOf(now.plus(Limits.MAX_AHEAD));
        if (profile.timesNanos().getMax() > latestNanos)
            profile.rejectTimes(
                    nanos -> nanos > latestNanos,
                    "it ends at " + end() + ", over " + Limits.MAX_AHEAD.toMinutes()
                            + " minutes ahead of this server's clock");
        return 0;
    }
}
