package dev.hotline.formats.imported;

import dev.hotline.protocol.code.Kind;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Turns stacks of pprof's or OTLP's locations into a process's addresses, less the frames that the profile drops. */
public final class Locations {
    /** {@code lines} has the innermost first, and {@code kind} is what the profile states. */
    public record Location(
            List<ImportedFrame.Line> lines, ImportedFrame.@Nullable Mapping mapping, long address, Kind kind) {}

    private enum Dropped {
        NOTHING,
        INLINED_CALLS,
        ALL
    }

    private record Frame(long address, Dropped dropped) {}

    private final LongFunction<Location> table;
    private final DroppedFrames dropped;
    private final SourceMaps maps;
    private final ImportedProcess process;
    private final Map<Long, Frame> framesById = new HashMap<>();

    public Locations(LongFunction<Location> table, DroppedFrames dropped, SourceMaps maps, ImportedProcess process) {
        this.table = table;
        this.dropped = dropped;
        this.maps = maps;
        this.process = process;
    }

    /** Both have the innermost first. As in pprof, a dropped frame takes along all that it called. */
    public long[] addressesOf(LongStream ids) {
        Frame[] frames = ids.mapToObj(id -> framesById.computeIfAbsent(id, this::frameOf))
                .toArray(Frame[]::new);
        int at = frames.length - 1;
        // Frames that match at the root stay, or the whole stack would go.
        while (at >= 0 && frames[at].dropped != Dropped.NOTHING) at--;
        while (at >= 0 && frames[at].dropped == Dropped.NOTHING) at--;
        int innermost = at >= 0 && frames[at].dropped == Dropped.INLINED_CALLS ? at : at + 1;
        return process.keep(Arrays.stream(frames, innermost, frames.length)
                .mapToLong(Frame::address)
                .toArray());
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
            if (frame instanceof ImportedFrame.Named named)
                frame = new ImportedFrame.Named(maps.originalOfImported(named.position()), named.kind());
            else if (frame instanceof ImportedFrame.InModule && !dropped.isEmpty())
                process.warn("drop_frames is not applied to the frames that have only an address.");
            return new Frame(process.addressOf(frame), part);
        } catch (BadProfileException e) {
            throw e.in("location " + id);
        }
    }
}
