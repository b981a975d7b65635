package dev.hotline.formats.pyroscope;

import static java.util.Objects.requireNonNull;

import dev.hotline.formats.folded.FoldedReader;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ImportedProcess;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.formats.imported.ScriptMaps;
import dev.hotline.formats.jfr.Contexts;
import dev.hotline.formats.jfr.JfrImport;
import dev.hotline.formats.jfr.chunk.Chunks;
import dev.hotline.formats.pprof.PprofReader;
import dev.hotline.producer.Event;
import dev.hotline.protocol.code.Position;
import java.io.IOException;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;

/**
 * Reads a post to Pyroscope's {@code /ingest}, by what its parameters say. A bad sample costs only itself.
 *
 * @param spy the client's name for itself
 * @param untilNanos the Unix time at which it ends
 * @param durationNanos above 0
 * @param periodNanos between the samples of folded stacks
 */
public record IngestReader(Application application, String spy, long untilNanos, long durationNanos, long periodNanos) {
    /**
     * It is dated by the request, since Node's client states its end as its start. Allocations and waits are those of its
     * duration alone, as all clients send them.
     */
    public ImportedProfile readPprof(byte[] content, ScriptMaps maps, LongConsumer heap) {
        ImportedProfile profile = newProfile(heap);
        if (content.length == 0) return profile;
        ImportedProcess process = application.addTo(profile, Map.of());
        UnaryOperator<Position> mapped = maps.of(process.service, process.version);
        UnaryOperator<Position> original =
                spy.equals("nodespy") ? stated -> mapped.apply(FrameNames.ofNode(stated)) : mapped;
        PprofReader.readInto(process, content, new PprofReader.Origin(original, _ -> untilNanos, durationNanos, true));
        profile.finish();
        return profile;
    }

    /** {@code labels} is the form's field of that name, or empty. */
    public ImportedProfile readJfr(byte[] content, byte[] labels, LongConsumer heap) throws IOException {
        ImportedProfile profile = newProfile(heap);
        if (!Chunks.startsLike(content)) throw new BadProfileException("it is no JFR file");
        JfrImport.read(content, Contexts.read(labels, heap), stated -> application.addTo(profile, stated), profile);
        profile.finish();
        return profile;
    }

    public ImportedProfile readFolded(byte[] content, LongConsumer heap) {
        String name = application.name();
        int dot = name.lastIndexOf('.');
        Event named = dot < 0 ? null : FoldedTypes.eventOf(name.substring(dot + 1));
        Event event = named != null ? named : requireNonNull(FoldedTypes.eventOf(FoldedTypes.DEFAULT));
        ImportedProfile profile = newProfile(heap);
        FoldedReader.readInto(
                new Application(named == null ? name : name.substring(0, dot), application.tags())
                        .addTo(profile, Map.of()),
                content,
                new FoldedReader.Origin(
                        event,
                        event.counted() ? periodNanos : 1,
                        untilNanos,
                        event.measure().isOfSnapshots() ? 0 : durationNanos,
                        FrameNames::ofFolded));
        profile.finish();
        return profile;
    }

    static ImportedProfile newProfile(LongConsumer heap) {
        ImportedProfile profile = new ImportedProfile(heap);
        profile.rejections.allow();
        return profile;
    }
}
