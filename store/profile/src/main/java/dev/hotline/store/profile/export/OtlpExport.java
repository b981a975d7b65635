package dev.hotline.store.profile.export;

import com.google.protobuf.ByteString;
import dev.hotline.protocol.OtelNames;
import dev.hotline.protocol.wire.Otlp;
import dev.hotline.protocol.wire.Pprof;
import dev.hotline.store.profile.EventProfile;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Stacks as an OTLP export request, with a resource for each version of a service. It says what {@link PprofExport} says. */
public final class OtlpExport {
    /** One of the dictionary's tables, in which equal items are one, and the first stands for none. */
    private static final class Table<T> {
        private final Map<T, Integer> indexes = new LinkedHashMap<>();

        Table(T none) {
            indexOf(none);
        }

        int indexOf(T item) {
            return indexes.computeIfAbsent(item, _ -> indexes.size());
        }

        Set<T> items() {
            return indexes.keySet();
        }
    }

    private final Otlp.Request.Builder request = Otlp.Request.newBuilder();
    private final Table<ByteString> strings = new Table<>(ByteString.EMPTY);
    private final Table<Otlp.Attribute> attributes = new Table<>(Otlp.Attribute.getDefaultInstance());
    private final Table<Otlp.Mapping> mappings = new Table<>(Otlp.Mapping.getDefaultInstance());
    private final Table<Otlp.Function> functions = new Table<>(Otlp.Function.getDefaultInstance());
    private final Table<Otlp.Location> locations = new Table<>(Otlp.Location.getDefaultInstance());
    private final Table<Otlp.Stack> stacks = new Table<>(Otlp.Stack.getDefaultInstance());

    /** {@code version} is empty if there is none. */
    public void add(String service, String version, EventProfile event, Instant from, Instant to) {
        // A back end may date it at its end, which must then not be the next minute's start.
        Pprof.Profile pprof = new PprofExport().build(List.of(event), from, to.minusMillis(1));
        if (pprof.getSamplesCount() == 0) return;
        Otlp.ResourceProfiles.Builder resource = request.addResourcesBuilder();
        resource.getResourceBuilder().addAttributes(named(OtelNames.SERVICE, text(ByteString.copyFromUtf8(service))));
        if (!version.isEmpty())
            resource.getResourceBuilder()
                    .addAttributes(named(OtelNames.VERSION, text(ByteString.copyFromUtf8(version))));
        Otlp.ScopeProfiles.Builder scope = resource.addScopesBuilder();
        int[] stackIndexes = stacksOf(pprof);
        int comments = attribute(
                OtelNames.COMMENTS,
                listOf(pprof.getCommentStringsList().stream().map(index -> text(stringOf(pprof, index)))));
        // OTLP has a profile for each type of value, and shows the first. In pprof, that one is the last.
        List<Integer> order =
                IntStream.range(0, pprof.getValueTypesCount()).boxed().toList().reversed();
        scope.getScopeBuilder()
                .setName(ByteString.copyFromUtf8("hotline"))
                .addAttributes(named(
                        OtelNames.TYPE_ORDER,
                        listOf(order.stream()
                                .map(at -> Otlp.Value.newBuilder().setWhole(at).build()))));
        for (int typeAt : order) {
            Otlp.Profile.Builder profile = scope.addProfilesBuilder()
                    .setStartUnixNanos(pprof.getStartUnixNanos())
                    .setDurationNanos(pprof.getDurationNanos())
                    .addAttributes(comments);
            profile.getSampleTypeBuilder()
                    .setNameString(indexOf(pprof, pprof.getValueTypes(typeAt).getNameString()))
                    .setUnitString(indexOf(pprof, pprof.getValueTypes(typeAt).getUnitString()));
            for (int at = 0; at < stackIndexes.length; at++)
                profile.addSamples(Otlp.Sample.newBuilder()
                        .setStack(stackIndexes[at])
                        .addValues(pprof.getSamples(at).getValues(typeAt)));
        }
    }

    /** For each sample. Our pprof numbers all that has an id from 1, in order. */
    private int[] stacksOf(Pprof.Profile pprof) {
        int[] locationIndexes = pprof.getLocationsList().stream()
                .mapToInt(location -> locations.indexOf(locationOf(location, pprof)))
                .toArray();
        return pprof.getSamplesList().stream()
                .mapToInt(sample -> {
                    Otlp.Stack.Builder stack = Otlp.Stack.newBuilder();
                    for (long id : sample.getLocationIdsList()) stack.addLocations(locationIndexes[(int) id - 1]);
                    return stacks.indexOf(stack.build());
                })
                .toArray();
    }

    private Otlp.Location locationOf(Pprof.Location stated, Pprof.Profile pprof) {
        Otlp.Location.Builder location = Otlp.Location.newBuilder()
                .setMapping(mappings.indexOf(mappingOf(pprof.getMappings((int) stated.getMappingId() - 1), pprof)))
                .setAddress(stated.getAddress());
        for (Pprof.Line line : stated.getLinesList()) {
            Pprof.Function function = pprof.getFunctions((int) line.getFunctionId() - 1);
            location.addLinesBuilder()
                    .setLine(line.getLine())
                    .setColumn(line.getColumn())
                    .setFunction(functions.indexOf(Otlp.Function.newBuilder()
                            .setNameString(indexOf(pprof, function.getNameString()))
                            .setFileString(indexOf(pprof, function.getFileString()))
                            .setFirstLine(function.getFirstLine())
                            .build()));
        }
        return location.build();
    }

    private Otlp.Mapping mappingOf(Pprof.Mapping stated, Pprof.Profile pprof) {
        if (stated.getPathString() == 0) return Otlp.Mapping.getDefaultInstance();
        Otlp.Mapping.Builder mapping = Otlp.Mapping.newBuilder()
                .setStart(stated.getStart())
                .setLimit(stated.getLimit())
                .setFileOffset(stated.getFileOffset())
                .setPathString(indexOf(pprof, stated.getPathString()));
        if (stated.getBuildIdString() != 0)
            mapping.addAttributes(attribute(OtelNames.BUILD_ID, text(stringOf(pprof, stated.getBuildIdString()))));
        return mapping.build();
    }

    private static ByteString stringOf(Pprof.Profile pprof, long index) {
        return pprof.getStrings((int) index);
    }

    private int indexOf(Pprof.Profile pprof, long stringIndex) {
        return strings.indexOf(stringOf(pprof, stringIndex));
    }

    private int attribute(String name, Otlp.Value value) {
        return attributes.indexOf(Otlp.Attribute.newBuilder()
                .setNameString(strings.indexOf(ByteString.copyFromUtf8(name)))
                .setValue(value)
                .build());
    }

    private static Otlp.NamedValue named(String name, Otlp.Value value) {
        return Otlp.NamedValue.newBuilder()
                .setName(ByteString.copyFromUtf8(name))
                .setValue(value)
                .build();
    }

    private static Otlp.Value text(ByteString text) {
        return Otlp.Value.newBuilder().setText(text).build();
    }

    private static Otlp.Value listOf(Stream<Otlp.Value> values) {
        return Otlp.Value.newBuilder()
                .setArray(Otlp.Value.Values.newBuilder().addAllValues(values.toList()))
                .build();
    }

    /** It writes nothing if no stack was added. The request is not compressed, so that it can be posted as it is. */
    public void write(OutputStream out) throws IOException {
        if (request.getResourcesCount() == 0) return;
        request.getDictionaryBuilder()
                .addAllStrings(strings.items())
                .addAllAttributes(attributes.items())
                .addAllMappings(mappings.items())
                .addAllFunctions(functions.items())
                .addAllLocations(locations.items())
                .addAllStacks(stacks.items())
                .addLinks(Otlp.Link.newBuilder()
                        .setTraceId(ByteString.copyFrom(new byte[16]))
                        .setSpanId(ByteString.copyFrom(new byte[8])));
        request.build().writeTo(out);
    }
}
