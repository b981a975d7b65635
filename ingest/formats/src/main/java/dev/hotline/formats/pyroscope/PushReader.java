package dev.hotline.formats.pyroscope;

import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ImportedProcess;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.formats.imported.Messages;
import dev.hotline.formats.imported.ScriptMaps;
import dev.hotline.formats.pprof.PprofReader;
import dev.hotline.protocol.wire.Pyroscope;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;

/** Reads a request of Pyroscope's push API. Each of its profiles is a process, and a bad one costs only itself. */
public final class PushReader {
    private PushReader() {}

    /**
     * Gives the profiles of one request.
     *
     * @param unpack gives a profile's plain bytes, and throws once they are too many in all
     * @param writtenNanos dates a profile that has no time
     */
    public static ImportedProfile read(
            byte[] content, UnaryOperator<byte[]> unpack, long writtenNanos, ScriptMaps maps, LongConsumer heap) {
        Pyroscope.Push push =
                Messages.parse(content, Pyroscope.Push.getDefaultInstance(), "request of the push API", heap);
        ImportedProfile profile = IngestReader.newProfile(heap);
        for (int at = 0; at < push.getSeriesCount(); at++) {
            Map<String, String> tags = new LinkedHashMap<>();
            for (Pyroscope.Push.Tag tag : push.getSeries(at).getTagsList())
                tags.put(Messages.textOf(tag.getName()), Messages.textOf(tag.getValue()));
            // By this tag a sender says that it has subtracted the last profile's sums. For how long, it does not say.
            long leastDurationNanos = "false".equals(tags.get("__delta__")) ? 1 : 0;
            for (Pyroscope.Push.Profile each : push.getSeries(at).getProfilesList()) {
                ImportedProcess process = new Application("", tags).addTo(profile, Map.of());
                if (!each.getId().isEmpty()) profile.noteStatedTime();
                PprofReader.Origin origin = new PprofReader.Origin(
                        maps.of(process.service, process.version),
                        stated -> stated == 0 ? writtenNanos : stated,
                        leastDurationNanos,
                        true);
                try {
                    PprofReader.readInto(process, unpack.apply(each.getPprof().toByteArray()), origin);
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
