package dev.hotline.sources.pprof;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.wire.Pprof;
import dev.hotline.sources.imported.BadProfileException;
import dev.hotline.sources.imported.ImportedFrame;
import dev.hotline.sources.imported.ImportedProcess;
import dev.hotline.sources.imported.ImportedProfile;
import dev.hotline.sources.imported.Measure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Reads a pprof profile that is already unpacked. Its samples have no times, so they are dated at its end. */
public final class PprofReader {
    /** {@code countAt} is -1 for a value that has no count beside it. */
    private record Column(Measure measure, int valueAt, int countAt) {
        boolean isNegativeIn(Pprof.Sample sample) {
            return valueAt < sample.getValuesCount()
                    && (sample.getValues(valueAt) < 0 || (countAt >= 0 && sample.getValues(countAt) < 0));
        }
    }

    private final Pprof.Profile pprof;
    private final List<String> strings;
    private final Map<Long, Pprof.Mapping> mappings;
    private final Map<Long, Pprof.Location> locations;
    private final Map<Long, Pprof.Function> functions;
    private final ImportedProfile profile = new ImportedProfile();
    private final ImportedProcess process = profile.addProcess(null, null, Map.of());
    private final Map<Long, Long> addressesByLocation = new HashMap<>();

    private PprofReader(Pprof.Profile pprof) {
        this.pprof = pprof;
        strings = pprof.getStringsList().stream().map(ByteString::toStringUtf8).toList();
        if (strings.isEmpty() || !strings.getFirst().isEmpty())
            throw new BadProfileException("pprof's string table is missing, or does not start with the empty string");
        mappings = byId(pprof.getMappingsList(), Pprof.Mapping::getId, "mapping");
        locations = byId(pprof.getLocationsList(), Pprof.Location::getId, "location");
        functions = byId(pprof.getFunctionsList(), Pprof.Function::getId, "function");
    }

    /** {@code writtenNanos} dates a profile that has no time. */
    public static ImportedProfile read(CodedInputStream in, long writtenNanos) throws IOException {
        return new PprofReader(Pprof.Profile.parseFrom(in)).read(writtenNanos);
    }

    private static <T> Map<Long, T> byId(List<T> items, ToLongFunction<T> idOf, String what) {
        Map<Long, T> found = new HashMap<>();
        for (T item : items) {
            long id = idOf.applyAsLong(item);
            if (id == 0 || found.put(id, item) != null)
                throw new BadProfileException("a " + what + " has the id " + id + ", which is 0 or another's too");
        }
        return found;
    }

    private static <T> T withId(long id, Map<Long, T> all, String what) {
        T found = all.get(id);
        if (found == null) throw new BadProfileException("the profile has no " + what + " with the id " + id);
        return found;
    }

    private String string(long index) {
        if (index < 0 || index >= strings.size()) throw new BadProfileException("the profile has no string " + index);
        return strings.get((int) index);
    }

    private ImportedProfile read(long writtenNanos) {
        long endNanos =
                pprof.getStartUnixNanos() == 0 ? writtenNanos : pprof.getStartUnixNanos() + pprof.getDurationNanos();
        List<Column> columns = withoutFalling(columns());
        for (int at = 0; at < pprof.getSamplesCount(); at++) {
            try {
                add(pprof.getSamples(at), columns, endNanos);
            } catch (BadProfileException e) {
                throw e.in("sample " + at);
            }
        }
        return profile;
    }

    /** A count and the amount after it are one event, as Go's {@code samples} and {@code cpu} are. */
    private List<Column> columns() {
        List<Measure.Type> types =
                pprof.getValueTypesList().stream().map(this::typeOf).toList();
        List<Column> columns = new ArrayList<>();
        for (int at = 0; at < types.size(); at++) {
            Measure.Type type = types.get(at);
            boolean countsNext = type.isCount()
                    && at + 1 < types.size()
                    && (!types.get(at + 1).isCount() || type.name().matches("(?s)(.*_)?samples?"));
            if (countsNext) {
                at++;
                columns.add(new Column(Measure.ofWeights(types.get(at)), at, at - 1));
            } else {
                columns.add(new Column(Measure.ofLone(type, typeOf(pprof.getPeriodType()), pprof.getPeriod()), at, -1));
            }
        }
        return columns;
    }

    /** In Go's heap profile over some seconds, the memory in use may have fallen, and what was allocated is still of use. */
    private List<Column> withoutFalling(List<Column> columns) {
        Map<Boolean, List<Column>> byFalling = columns.stream()
                .collect(Collectors.partitioningBy(
                        column -> pprof.getSamplesList().stream().anyMatch(column::isNegativeIn)));
        List<Column> kept = requireNonNull(byFalling.get(false));
        if (kept.isEmpty()) return columns;
        for (Column column : requireNonNull(byFalling.get(true)))
            profile.warnings().add(column.measure.event().name() + " is left out, since it has negative values.");
        return kept;
    }

    private Measure.Type typeOf(Pprof.ValueType type) {
        return new Measure.Type(string(type.getNameString()), string(type.getUnitString()));
    }

    private void add(Pprof.Sample sample, List<Column> columns, long unixNanos) {
        if (sample.getValuesCount() != pprof.getValueTypesCount())
            throw new BadProfileException("it has " + sample.getValuesCount() + " values, and the profile "
                    + pprof.getValueTypesCount() + " types");
        long[] addresses = sample.getLocationIdsList().stream()
                .mapToLong(id -> addressesByLocation.computeIfAbsent(id, this::addressOf))
                .toArray();
        Map<String, String> labels = new HashMap<>();
        for (Pprof.Label label : sample.getLabelsList()) {
            labels.merge(
                    Labels.clip(string(label.getNameString())),
                    label.getValueString() != 0
                            ? Labels.clip(string(label.getValueString()))
                            : Long.toString(label.getNumber()),
                    (first, next) -> Labels.clip(first + "," + next));
        }
        for (Column column : columns) {
            long value = sample.getValues(column.valueAt);
            long count = column.countAt < 0 ? column.measure.count(value) : sample.getValues(column.countAt);
            process.add(new ImportedProcess.Entry(
                    column.measure.event(), unixNanos, count, column.measure.weight(value), addresses, 0, labels));
        }
    }

    private long addressOf(long locationId) {
        Pprof.Location location = withId(locationId, locations, "location");
        try {
            return process.addressOf(ImportedFrame.of(
                    location.getLinesList().stream().map(this::lineOf).toList(),
                    location.getMappingId() == 0
                            ? null
                            : mappingOf(withId(location.getMappingId(), mappings, "mapping")),
                    location.getAddress(),
                    Kind.UNKNOWN));
        } catch (BadProfileException e) {
            throw e.in("location " + locationId);
        }
    }

    private ImportedFrame.Line lineOf(Pprof.Line line) {
        Pprof.Function function = line.getFunctionId() == 0
                ? Pprof.Function.getDefaultInstance()
                : withId(line.getFunctionId(), functions, "function");
        return new ImportedFrame.Line(
                string(function.getNameString()),
                string(function.getSymbolString()),
                string(function.getFileString()),
                function.getFirstLine(),
                line.getLine(),
                line.getColumn());
    }

    private ImportedFrame.Mapping mappingOf(Pprof.Mapping mapping) {
        return new ImportedFrame.Mapping(
                string(mapping.getPathString()),
                string(mapping.getBuildIdString()),
                mapping.getStart(),
                mapping.getLimit(),
                mapping.getFileOffset());
    }
}
