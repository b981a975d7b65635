package dev.hotline.store.profile.export;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.hotline.model.FileMapping;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.wire.Pprof;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Stack;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Stacks as a gzipped pprof profile, with lines, columns and inlining. */
public final class PprofExport {
    private record Named(String name, String file, int firstLine) {}

    /** What is resolved has a mapping apart from what is not, since the flags that say so are the mapping's. */
    private record Binary(
            String path,
            String buildId,
            boolean isResolved,
            @Nullable FileMapping part) {}

    /** The lines have the column of every inlined frame, so no two places are taken for one. */
    private record Location(long mappingId, long address, List<Pprof.Line> lines) {}

    private final Pprof.Profile.Builder profile = Pprof.Profile.newBuilder();
    private final Map<String, Long> strings = new HashMap<>();
    private final Map<Named, Long> functions = new HashMap<>();
    private final Map<Binary, Pprof.Mapping.Builder> mappings = new LinkedHashMap<>();
    private final Map<Location, Long> locations = new HashMap<>();
    private final Map<List<Stack.Frame>, Long> locationsByFrames = new HashMap<>();

    public PprofExport() {
        string("");
    }

    /** Call it once, with the time range that the events are of. */
    public void write(List<EventProfile> events, Instant from, Instant to, OutputStream out) throws IOException {
        GZIPOutputStream gzip = new GZIPOutputStream(out, 1 << 16);
        build(events, from, to).writeTo(gzip);
        gzip.finish();
    }

    Pprof.Profile build(List<EventProfile> events, Instant from, Instant to) {
        profile.setStartUnixNanos(TimeUnit.MILLISECONDS.toNanos(from.toEpochMilli()))
                .setDurationNanos(TimeUnit.NANOSECONDS.convert(Duration.between(from, to)));
        List<PprofValues> values = events.stream()
                .map(event -> new PprofValues(event, events.size() == 1))
                .toList();
        int[] firstColumns = new int[events.size()];
        for (int at = 0; at < events.size(); at++) {
            firstColumns[at] = profile.getValueTypesCount();
            values.get(at).types(at == 0).forEach(type -> addType(type.name(), type.unit()));
            if (at == 0)
                profile.setDefaultTypeString(
                        profile.getValueTypesList().getLast().getNameString());
        }
        for (int at = 0; at < events.size(); at++) {
            EventProfile event = events.get(at);
            int place = at;
            event.stacks().forEach(stack -> add(stack, values.get(place).of(stack), firstColumns[place]));
            if (event.summary().stacksDownSampled())
                profile.addCommentStrings(
                        string("The stacks of " + event.name() + " were down-sampled, so their counts are estimates."));
            profile.addCommentStrings(string(values.get(at).comment()));
            event.heading().notes().forEach(note -> profile.addCommentStrings(string(note)));
        }
        if (events.isEmpty()) addType("samples", "count");
        mappings.values().forEach(profile::addMappings);
        return profile.build();
    }

    private void addType(String name, String unit) {
        profile.addValueTypes(
                Pprof.ValueType.newBuilder().setNameString(string(name)).setUnitString(string(unit)));
    }

    private void add(Stack stack, List<Long> values, int firstColumn) {
        Pprof.Sample.Builder sample = Pprof.Sample.newBuilder();
        List<Stack.Frame> frames = stack.frames();
        for (int first = 0, last = 0; last < frames.size(); last++) {
            if (frames.get(last).inlined() && last + 1 < frames.size()) continue;
            sample.addLocationIds(
                    locationsByFrames.computeIfAbsent(List.copyOf(frames.subList(first, last + 1)), this::location));
            first = last + 1;
        }
        for (int at = -firstColumn; at < profile.getValueTypesCount() - firstColumn; at++)
            sample.addValues(at >= 0 && at < values.size() ? values.get(at) : 0);
        profile.addSamples(sample);
    }

    private long location(List<Stack.Frame> inlineChain) {
        Site physical = inlineChain.getLast().site();
        Long offset = physical.module() == null ? null : physical.offset();
        List<Pprof.Line> lines = offset != null
                ? List.of()
                : inlineChain.stream().map(frame -> line(frame.site())).toList();
        Pprof.Mapping.Builder mapping = mappings.computeIfAbsent(
                new Binary(
                        Objects.toString(physical.module(), ""),
                        Objects.toString(physical.buildId(), ""),
                        offset == null,
                        physical.mapping()),
                this::mapping);
        if (physical.position().file() != null) mapping.setHasFiles(true);
        if (physical.position().line() != null) mapping.setHasLines(true).setHasInlining(true);
        return locations.computeIfAbsent(
                new Location(mapping.getId(), requireNonNullElse(offset, 0L), lines), added -> {
                    long id = locations.size() + 1L;
                    profile.addLocations(Pprof.Location.newBuilder()
                            .setId(id)
                            .setMappingId(added.mappingId)
                            .setAddress(added.address)
                            .addAllLines(added.lines));
                    return id;
                });
    }

    /** It lies where its addresses are our offsets. One that spans all addresses says that they are the ELF file's. */
    private Pprof.Mapping.Builder mapping(Binary module) {
        FileMapping part = module.part;
        return Pprof.Mapping.newBuilder()
                .setId(mappings.size() + 1L)
                .setStart(part == null ? 0 : part.fileOffset())
                .setLimit(part == null ? -1 : part.fileOffset() + part.sizeBytes())
                .setFileOffset(part == null ? 0 : part.fileOffset())
                .setPathString(string(module.path))
                .setBuildIdString(string(module.buildId))
                .setHasFunctions(module.isResolved);
    }

    /** pprof has one file for a function, so one whose lines come from two files is two. */
    private Pprof.Line line(Site site) {
        Position at = site.position();
        boolean startsInFile =
                at.function().file() == null || at.function().file().equals(at.file());
        Named function = new Named(
                FrameNames.of(site),
                Objects.toString(at.file(), ""),
                startsInFile ? requireNonNullElse(at.function().line(), 0) : 0);
        return Pprof.Line.newBuilder()
                .setFunctionId(functions.computeIfAbsent(function, this::add))
                .setLine(requireNonNullElse(at.line(), 0))
                .setColumn(requireNonNullElse(at.column(), 0))
                .build();
    }

    private long add(Named function) {
        long id = functions.size() + 1L;
        profile.addFunctions(Pprof.Function.newBuilder()
                .setId(id)
                .setNameString(string(function.name))
                .setFileString(string(function.file))
                .setFirstLine(function.firstLine));
        return id;
    }

    private long string(String text) {
        return strings.computeIfAbsent(
                text, _ -> profile.addStrings(ByteString.copyFromUtf8(text)).getStringsCount() - 1L);
    }
}
