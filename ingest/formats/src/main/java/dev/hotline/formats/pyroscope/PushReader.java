package dev.hotline.formats.pyroscope;

import dev.hotline.formats.flat.Flat;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ImportedProcess;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.formats.imported.ScriptMaps;
import dev.hotline.formats.pprof.PprofReader;
import dev.hotline.protocol.wire.Pyroscope.Push;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;

/** Reads a request of Pyroscope's push API. Each of its profiles is a process, and a bad one costs only itself. */
public final class PushReader {
    private static final int HEAP_BYTES_PER_TAG = 150;

    private PushReader() {}

    /**
     * Gives the profiles of one request.
     *
     * @param unpack gives a profile's plain bytes, and throws once they are too many in all
     * @param writtenNanos dates a profile that has no time
     */
    public static ImportedProfile read(
            byte[] content, UnaryOperator<byte[]> unpack, long writtenNanos, ScriptMaps maps, LongConsumer heap) {
        List<Flat> series = Flat.parse(content, Push.getDescriptor(), "request of the push API", heap)
                .messages(Push.SERIES_FIELD_NUMBER);
        ImportedProfile profile = IngestReader.newProfile(heap);
        for (int at = 0; at < series.size(); at++) {
            heap.accept((long) HEAP_BYTES_PER_TAG * series.get(at).sizeOf(Push.Series.TAGS_FIELD_NUMBER));
            Map<String, String> tags = new LinkedHashMap<>();
            for (Flat tag : series.get(at).messages(Push.Series.TAGS_FIELD_NUMBER))
                tags.put(tag.text(Push.Tag.NAME_FIELD_NUMBER), tag.text(Push.Tag.VALUE_FIELD_NUMBER));
            // By this tag a sender says that it has subtracted the last profile's sums. For how long, it does not say.
            long leastDurationNanos = "false".equals(tags.get("__delta__")) ? 1 : 0;
            for (Flat each : series.get(at).messages(Push.Series.PROFILES_FIELD_NUMBER)) {
                ImportedProcess process = new Application("", tags).addTo(profile, Map.of());
                if (each.sizeOf(Push.Profile.ID_FIELD_NUMBER) > 0) profile.noteStatedTime();
                PprofReader.Origin origin = new PprofReader.Origin(
                        maps.of(process.service, process.version),
                        stated -> stated == 0 ? writtenNanos : stated,
                        leastDurationNanos,
                        true);
                try {
                    PprofReader.readInto(process, unpack.apply(each.bytes(Push.Profile.PPROF_FIELD_NUMBER)), origin);
                } catch (BadProfileException e) {
                    process.reject(e.in("series " + at));
                }
            }
        }
        // Nearly any protobuf message parses as a request.
        if (content.length > 0 && profile.processes().isEmpty())
            throw new BadProfileException("it has no series with a profile, so it may be no request of the push API");
        profile.finish();
        return profile;
    }
}
