package dev.hotline.testkit;

import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.profiles.v1development.Function;
import io.opentelemetry.proto.profiles.v1development.KeyValueAndUnit;
import io.opentelemetry.proto.profiles.v1development.Line;
import io.opentelemetry.proto.profiles.v1development.Location;
import io.opentelemetry.proto.profiles.v1development.Mapping;
import io.opentelemetry.proto.profiles.v1development.Profile;
import io.opentelemetry.proto.profiles.v1development.ProfilesData;
import io.opentelemetry.proto.profiles.v1development.ProfilesDictionary;
import io.opentelemetry.proto.profiles.v1development.ResourceProfiles;
import io.opentelemetry.proto.profiles.v1development.Sample;
import io.opentelemetry.proto.profiles.v1development.Stack;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** A request as OpenTelemetry's eBPF profiler writes one, by a reading of its source, with OpenTelemetry's own classes. */
public final class OtelRequest {
    public static final long PERIOD_NANOS = 50_000_000;
    private static final long DURATION_NANOS = 5_000_000_000L;

    /** {@code buildId} is empty for a file that has none. */
    public record Binary(String name, String fileId, String buildId) {}

    /** {@code type} is as {@code native}, {@code v8js} or {@code go}. What is unknown is null, empty or 0. */
    public record Frame(
            String type,
            String function,
            String file,
            int line,
            int column,
            @Nullable Binary binary,
            long address) {
        public static Frame named(String type, String function, String file, int line) {
            return new Frame(type, function, file, line, 0, null, 0);
        }

        public static Frame at(String type, Binary binary, long address) {
            return new Frame(type, "", "", 0, 0, binary, address);
        }
    }

    private final ProfilesData.Builder data = ProfilesData.newBuilder();
    private final ProfilesDictionary.Builder tables = data.getDictionaryBuilder();
    /** Of the items of all the tables, no two of which have equal ones. */
    private final Map<Object, Integer> indexes = new HashMap<>();

    /** A benchmark's sender shares the cores with what it measures, so it does not hash a frame for each use. */
    private final IdentityHashMap<Frame, Integer> locationsByIdentity = new IdentityHashMap<>();

    private final long endNanos;

    public OtelRequest(Instant end) {
        endNanos = Duration.between(Instant.EPOCH, end).toNanos();
        string("");
        tables.addMappingTable(Mapping.getDefaultInstance())
                .addLocationTable(Location.getDefaultInstance())
                .addFunctionTable(Function.getDefaultInstance())
                .addAttributeTable(KeyValueAndUnit.getDefaultInstance())
                .addStackTable(Stack.getDefaultInstance());
    }

    /** Returns its profile. A value is text or a number. */
    public Profile.Builder addProcess(Map<String, ?> attributes) {
        ResourceProfiles.Builder resource = data.addResourceProfilesBuilder();
        attributes.forEach((name, value) -> resource.getResourceBuilder()
                .addAttributes(KeyValue.newBuilder().setKey(name).setValue(valueOf(value))));
        Profile.Builder profile = resource.addScopeProfilesBuilder()
                .addProfilesBuilder()
                .setTimeUnixNano(endNanos - DURATION_NANOS)
                .setDurationNano(DURATION_NANOS)
                .setPeriod(PERIOD_NANOS);
        profile.getSampleTypeBuilder().setTypeStrindex(string("samples")).setUnitStrindex(string("count"));
        profile.getPeriodTypeBuilder().setTypeStrindex(string("cpu")).setUnitStrindex(string("nanoseconds"));
        return profile;
    }

    /** The innermost frame comes first. */
    public Sample.Builder sample(List<Frame> stack, long ageNanos, Map<String, ?> attributes) {
        Sample.Builder sample = Sample.newBuilder().addTimestampsUnixNano(endNanos - ageNanos);
        List<Integer> locations = new ArrayList<>(stack.size());
        for (Frame frame : stack) locations.add(locationsByIdentity.computeIfAbsent(frame, this::location));
        attributes.forEach((name, value) -> sample.addAttributeIndices(attribute(name, value)));
        return sample.setStackIndex(indexOf(
                locations,
                () -> tables.addStackTable(Stack.newBuilder().addAllLocationIndices(locations))
                        .getStackTableCount()));
    }

    private int location(Frame frame) {
        return indexOf(frame, () -> {
            Location.Builder location = Location.newBuilder()
                    .setAddress(frame.address)
                    .setMappingIndex(frame.binary == null ? 0 : mapping(frame.binary))
                    .addAttributeIndices(attribute("profile.frame.type", frame.type));
            if (!frame.function.isEmpty()) {
                int function = indexOf(
                        List.of(frame.function, frame.file),
                        () -> tables.addFunctionTable(Function.newBuilder()
                                        .setNameStrindex(string(frame.function))
                                        .setFilenameStrindex(string(frame.file)))
                                .getFunctionTableCount());
                location.addLines(Line.newBuilder()
                        .setFunctionIndex(function)
                        .setLine(frame.line)
                        .setColumn(frame.column));
            }
            return tables.addLocationTable(location).getLocationTableCount();
        });
    }

    private int mapping(Binary binary) {
        return indexOf(binary, () -> {
            Mapping.Builder mapping = Mapping.newBuilder()
                    .setFilenameStrindex(string(binary.name))
                    .addAttributeIndices(attribute("process.executable.build_id.htlhash", binary.fileId));
            if (!binary.buildId.isEmpty())
                mapping.addAttributeIndices(attribute("process.executable.build_id.gnu", binary.buildId));
            return tables.addMappingTable(mapping).getMappingTableCount();
        });
    }

    private int attribute(String name, Object value) {
        return indexOf(
                Map.entry(name, value),
                () -> tables.addAttributeTable(KeyValueAndUnit.newBuilder()
                                .setKeyStrindex(string(name))
                                .setValue(valueOf(value)))
                        .getAttributeTableCount());
    }

    private int string(String text) {
        return indexOf(text, () -> tables.addStringTable(text).getStringTableCount());
    }

    private static AnyValue valueOf(Object value) {
        return (value instanceof Number number
                        ? AnyValue.newBuilder().setIntValue(number.longValue())
                        : AnyValue.newBuilder().setStringValue(value.toString()))
                .build();
    }

    /** {@code add} returns its table's new size, and may add to others first. */
    private int indexOf(Object item, IntSupplier add) {
        Integer index = indexes.get(item);
        if (index == null) {
            index = add.getAsInt() - 1;
            indexes.put(item, index);
        }
        return index;
    }

    public byte[] toBytes() {
        return data.build().toByteArray();
    }
}
