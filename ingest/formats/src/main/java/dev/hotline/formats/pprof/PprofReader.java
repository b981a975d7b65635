package dev.hotline.formats.pprof;

import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.DroppedFrames;
import dev.hotline.formats.imported.ImportedFrame;
import dev.hotline.formats.imported.ImportedProcess;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.formats.imported.Locations;
import dev.hotline.formats.imported.Messages;
import dev.hotline.formats.imported.Period;
import dev.hotline.formats.imported.SampleTable;
import dev.hotline.formats.imported.SampleTables;
import dev.hotline.formats.imported.ValueType;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.wire.Pprof;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Reads a pprof profile that is already unpacked. Its samples have no times, so they are dated at its end. */
public final class PprofReader implements SampleTable {

    private static final Pattern GOS_UNLOCK = Pattern.compile(
            "(internal/)?sync\\.\\(\\*(RW)?Mutex\\)\\.R?Unlock|runtime\\.(unlock|_LostContendedRuntimeLock)");

    private final Pprof.Profile pprof;
    private final List<String> strings;
    private final Map<Long, Pprof.Mapping> mappings;
    private final Map<Long, Pprof.Location> locations;
    private final Map<Long, Pprof.Function> functions;
    private final Locations stacks;
    private final Header header;
    private final Set<String> comments;
    private final boolean hasOnlyTrueLevels;

    /**
     * What is known of a profile beside its bytes.
     *
     * @param original gives each named position as it is to be shown
     * @param endNanos dates it, given the Unix time at which it says that it ends, or 0
     * @param durationNanos for a profile that states none, or 0
     * @param hasOnlyTrueLevels as in {@link SampleTable}
     */
    public record Origin(
            UnaryOperator<Position> original,
            LongUnaryOperator endNanos,
            long durationNanos,
            boolean hasOnlyTrueLevels) {}

    private PprofReader(Pprof.Profile pprof, Origin origin, ImportedProfile profile) {
        if (pprof.getStartUnixNanos() != 0) profile.noteStatedTime();
        this.pprof = pprof;
        strings = pprof.getStringsList().stream().map(Messages::textOf).toList();
        if (strings.isEmpty() || !strings.getFirst().isEmpty())
            throw new BadProfileException("pprof's string table is missing, or does not start with the empty string");
        mappings = byId(pprof.getMappingsList(), Pprof.Mapping::getId, "mapping");
        locations = byId(pprof.getLocationsList(), Pprof.Location::getId, "location");
        functions = byId(pprof.getFunctionsList(), Pprof.Function::getId, "function");
        DroppedFrames dropped =
                new DroppedFrames(string(pprof.getDropFramesString()), string(pprof.getKeepFramesString()), profile);
        stacks = new Locations(this::locationOf, dropped, origin.original, profile);
        header = new Header(
                valueTypes(),
                new Period(typeOf(pprof.getPeriodType()), pprof.getPeriod()),
                origin.endNanos.applyAsLong(
                        pprof.getStartUnixNanos() == 0 ? 0 : pprof.getStartUnixNanos() + pprof.getDurationNanos()),
                pprof.getDurationNanos() == 0 ? origin.durationNanos : pprof.getDurationNanos(),
                /* isTimed= */ false);
        comments = pprof.getCommentStringsList().stream().map(this::string).collect(Collectors.toSet());
        hasOnlyTrueLevels = origin.hasOnlyTrueLevels;
    }

    /** {@code writtenNanos} dates a profile that has no time. */
    public static ImportedProfile read(
            byte[] content, long writtenNanos, UnaryOperator<Position> original, LongConsumer heap) {
        ImportedProfile profile = new ImportedProfile(heap);
        readInto(
                profile.addProcess(null, null, Map.of()),
                content,
                new Origin(original, stated -> stated == 0 ? writtenNanos : stated, 0, false));
        return profile;
    }

    public static void readInto(ImportedProcess process, byte[] content, Origin origin) {
        Pprof.Profile pprof =
                Messages.parse(content, Pprof.Profile.getDefaultInstance(), "pprof", process.profile::countHeap);
        if (pprof.getValueTypesCount() == 0 && pprof.getSamplesCount() > 0)
            throw new BadProfileException("it has samples, and no types for their values");
        PprofReader table = new PprofReader(pprof, origin, process.profile);
        new SampleTables().add(List.of(table), table.string(pprof.getDefaultTypeString()), process);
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

    /** Go's mutex profile has the types of its block profile, and differs in that its stacks end where a lock is let go. */
    private List<ValueType> valueTypes() {
        List<ValueType> types =
                pprof.getValueTypesList().stream().map(this::typeOf).toList();
        boolean isOfMutexes = types.stream().map(ValueType::name).toList().equals(List.of("contentions", "delay"))
                && pprof.getSamplesList().stream().anyMatch(this::endsInUnlock);
        return isOfMutexes
                ? types.stream()
                        .map(type -> new ValueType("mutex_" + type.name(), type.unit()))
                        .toList()
                : types;
    }

    private boolean endsInUnlock(Pprof.Sample sample) {
        Pprof.Location leaf = sample.getLocationIdsCount() == 0 ? null : locations.get(sample.getLocationIds(0));
        return leaf != null
                && leaf.getLinesCount() > 0
                && GOS_UNLOCK.matcher(lineOf(leaf.getLines(0)).function()).matches();
    }

    private ValueType typeOf(Pprof.ValueType type) {
        return new ValueType(string(type.getNameString()), string(type.getUnitString()));
    }

    @Override
    public Header header() {
        return header;
    }

    @Override
    public Set<String> comments() {
        return comments;
    }

    @Override
    public boolean hasOnlyTrueLevels() {
        return hasOnlyTrueLevels;
    }

    @Override
    public LongStream values(int typeAt) {
        return pprof.getSamplesList().stream().mapToLong(sample -> hasAllValues(sample) ? sample.getValues(typeAt) : 0);
    }

    private boolean hasAllValues(Pprof.Sample sample) {
        return sample.getValuesCount() == pprof.getValueTypesCount();
    }

    @Override
    public void forEachRow(Consumer<Row> action, Consumer<BadProfileException> faults) {
        for (int at = 0; at < pprof.getSamplesCount(); at++) {
            try {
                action.accept(rowOf(pprof.getSamples(at)));
            } catch (BadProfileException e) {
                faults.accept(e.in("sample " + at));
            }
        }
    }

    private Row rowOf(Pprof.Sample sample) {
        if (!hasAllValues(sample))
            throw new BadProfileException("it has " + sample.getValuesCount() + " values, and the profile "
                    + pprof.getValueTypesCount() + " types");
        Map<String, String> labels = new HashMap<>();
        for (Pprof.Label label : sample.getLabelsList()) {
            labels.merge(
                    Labels.clip(string(label.getNameString())),
                    label.getValueString() != 0
                            ? Labels.clip(string(label.getValueString()))
                            : Long.toString(label.getNumber()),
                    (first, next) -> Labels.clip(first + "," + next));
        }
        return new Row(
                stacks.addressesOf(sample.getLocationIdsCount(), sample::getLocationIds),
                0,
                labels,
                null,
                sample.getValuesList().stream().mapToLong(Long::longValue).toArray());
    }

    private Locations.Location locationOf(long id) {
        Pprof.Location location = withId(id, locations, "location");
        return new Locations.Location(
                location.getLinesList().stream().map(this::lineOf).toList(),
                location.getMappingId() == 0 ? null : mappingOf(withId(location.getMappingId(), mappings, "mapping")),
                location.getAddress(),
                Kind.UNKNOWN,
                Locations.Lines.WHOLE);
    }

    private ImportedFrame.Line lineOf(Pprof.Line line) {
        Pprof.Function function = line.getFunctionId() == 0
                ? Pprof.Function.getDefaultInstance()
                : withId(line.getFunctionId(), functions, "function");
        // Datadog's profiler of Node can pack the column into the upper half of the line.
        boolean isPacked = line.getColumn() == 0 && line.getLine() >> Integer.SIZE > 0;
        return new ImportedFrame.Line(
                string(function.getNameString()),
                string(function.getSymbolString()),
                string(function.getFileString()),
                function.getFirstLine(),
                isPacked ? (int) line.getLine() : line.getLine(),
                isPacked ? line.getLine() >> Integer.SIZE : line.getColumn());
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
