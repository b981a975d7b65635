package dev.hotline.formats.imported;

import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Turns stacks of pprof's or OTLP's locations into a profile's addresses, less the frames that the profile drops. */
public final class Locations {
    /** How far the writer's lines can be trusted. */
    public enum Lines {
        WHOLE,
        /** It gives the innermost line under the outermost function, and no inlined calls. */
        FLATTENED,
        /** The same, for the instruction after a call, whose line may be a later one. */
        AFTER_CALL
    }

    /** {@code lines} has the innermost first, and {@code kind} is what the profile states. */
    public record Location(
            List<ImportedFrame.Line> lines,
            ImportedFrame.@Nullable Mapping mapping,
            long address,
            Kind kind,
            Lines trust) {}

    private enum Dropped {
        NOTHING,
        INLINED_CALLS,
        ALL
    }

    private record Frame(long address, Dropped dropped) {}

    private final LongFunction<Location> table;
    private final DroppedFrames dropped;
    private final UnaryOperator<Position> original;
    private final ImportedProfile profile;
    private final Long2ObjectHashMap<Frame> framesById = new Long2ObjectHashMap<>();

    /** {@code original} gives each named position as it is to be shown, such as through a source map. */
    public Locations(
            LongFunction<Location> table,
            DroppedFrames dropped,
            UnaryOperator<Position> original,
            ImportedProfile profile) {
        this.table = table;
        this.dropped = dropped;
        this.original = original;
        this.profile = profile;
    }

    /** Both have the innermost first. As in pprof, a dropped frame takes along all that it called. */
    public long[] addressesOf(int depth, IntToLongFunction idAt) {
        Frame[] frames = new Frame[depth];
        for (int at = 0; at < depth; at++) frames[at] = knownFrameOf(idAt.applyAsLong(at));
        int at = frames.length - 1;
        // Frames that match at the root stay, or the whole stack would go.
        while (at >= 0 && frames[at].dropped != Dropped.NOTHING) at--;
        while (at >= 0 && frames[at].dropped == Dropped.NOTHING) at--;
        int innermost = at >= 0 && frames[at].dropped == Dropped.INLINED_CALLS ? at : at + 1;
        long[] addresses = new long[depth - innermost];
        for (int kept = 0; kept < addresses.length; kept++) addresses[kept] = frames[innermost + kept].address;
        return profile.keep(addresses);
    }

    /** For a profile that drops no frames. */
    public long addressOf(long id) {
        return knownFrameOf(id).address;
    }

    private Frame knownFrameOf(long id) {
        Frame frame = framesById.get(id);
        if (frame == null) {
            frame = frameOf(id);
            framesById.put(id, frame);
        }
        return frame;
    }

    private Frame frameOf(long id) {
        try {
            Location location = table.apply(id);
            List<ImportedFrame.Line> lines = location.lines;
            int match = dropped.isEmpty() ? -1 : lines.size() - 1;
            while (match >= 0 && !dropped.has(lines.get(match).name())) match--;
            Dropped part =
                    match < 0 ? Dropped.NOTHING : match == lines.size() - 1 ? Dropped.ALL : Dropped.INLINED_CALLS;
            if (part == Dropped.INLINED_CALLS) lines = lines.subList(match + 1, lines.size());
            ImportedFrame frame = ImportedFrame.of(lines, location.mapping, location.address, location.kind);
            if (frame instanceof ImportedFrame.Named named) frame = frameOf(named, location);
            else if (frame instanceof ImportedFrame.InModule && !dropped.isEmpty())
                profile.warnings().add("drop_frames is not applied to the frames that have only an address.");
            return new Frame(profile.frames.addressOf(frame), part);
        } catch (BadProfileException e) {
            throw e.in("location " + Math.abs(id));
        }
    }

    private ImportedFrame frameOf(ImportedFrame.Named stated, Location location) {
        Position at = original.apply(stated.position());
        if (location.trust == Lines.AFTER_CALL && at.line() != null)
            at = new Position(at.function(), at.file(), at.line(), at.column(), null, false, true, at.inlinedInto());
        ImportedFrame.Named named = new ImportedFrame.Named(at, stated.kind());
        return location.trust == Lines.WHOLE || location.mapping == null || location.address == 0
                ? named
                : new ImportedFrame.Either(named, new ImportedFrame.InModule(location.mapping, location.address));
    }
}
