package dev.hotline.formats.otlp;

import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.Period;
import dev.hotline.formats.imported.SampleTable;
import dev.hotline.formats.imported.ValueType;
import dev.hotline.protocol.OtelNames;
import dev.hotline.protocol.wire.Otlp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/**
 * Profiles of the same samples, as one table. OTLP has one type to a profile, so a Go CPU profile arrives as two, of
 * counts and of time, which would be twice the work if each were read alone.
 */
final class ProfileTable implements SampleTable {
    private static final String THREAD = "thread.id";
    private static final int MAX_THREAD_DIGITS = 9;

    private final List<Otlp.Profile> profiles;
    private final int resourceAt;
    private final Dictionary dictionary;
    private final Stacks stacks;
    private final Header header;
    private final Set<String> comments;
    /** For each type, what a time with no value stands for, which is one sample. */
    private final long[] unstatedValues;

    ProfileTable(List<Otlp.Profile> profiles, int resourceAt, Dictionary dictionary, Stacks stacks, long writtenNanos) {
        this.profiles = profiles;
        this.resourceAt = resourceAt;
        this.dictionary = dictionary;
        this.stacks = stacks;
        Otlp.Profile first = profiles.getFirst();
        int soundCount = 0;
        boolean isTimed = true;
        boolean hasValues = false;
        for (Otlp.Sample sample : first.getSamplesList()) {
            if (rowCountOf(sample) == 0) continue;
            soundCount++;
            isTimed &= sample.getUnixNanosCount() > 0;
            hasValues |= sample.getValuesCount() > 0;
        }
        Period period = new Period(dictionary.type(first.getPeriodType()), first.getPeriod());
        List<ValueType> types = new ArrayList<>();
        unstatedValues = new long[profiles.size()];
        for (Otlp.Profile profile : profiles) {
            ValueType type = dictionary.type(profile.getSampleType());
            // With neither values nor a period, all that is known is how many samples there are.
            if (soundCount > 0 && !hasValues && period.weightOf(type) == 0) type = new ValueType(type.name(), "count");
            unstatedValues[types.size()] =
                    type.isCount() ? 1 : Math.max(1, period.weightOf(type) / type.weightPerUnit());
            types.add(type);
        }
        header = new Header(
                types,
                period,
                first.getStartUnixNanos() == 0 ? writtenNanos : first.getStartUnixNanos() + first.getDurationNanos(),
                first.getDurationNanos(),
                soundCount > 0 && isTimed);
        comments = dictionary.textsOf(first.getAttributesList(), OtelNames.COMMENTS);
    }

    /** Groups the profiles that differ only in their types and their values. */
    static List<List<Otlp.Profile>> aligned(List<Otlp.Profile> profiles) {
        if (profiles.size() == 1) return List.of(profiles);
        List<List<Otlp.Profile>> groups = new ArrayList<>();
        Map<List<Object>, List<Otlp.Profile>> groupsByShape = new HashMap<>();
        for (Otlp.Profile profile : profiles) {
            List<Object> shape = shapeOf(profile);
            List<Otlp.Profile> group = groupsByShape.get(shape);
            if (group == null || group.size() == MAX_TYPES) {
                group = new ArrayList<>();
                groups.add(group);
                groupsByShape.put(shape, group);
            }
            group.add(profile);
        }
        return groups;
    }

    private static List<Object> shapeOf(Otlp.Profile profile) {
        return List.of(
                profile.getStartUnixNanos(),
                profile.getDurationNanos(),
                profile.getPeriodType(),
                profile.getPeriod(),
                profile.getAttributesList(),
                profile.getSamplesList().stream()
                        .map(sample -> List.of(
                                sample.getStack(),
                                sample.getLink(),
                                sample.getAttributesList(),
                                sample.getUnixNanosList(),
                                sample.getValuesCount()))
                        .toList());
    }

    /** 0 for a sample that cannot be used. */
    private static int rowCountOf(Otlp.Sample sample) {
        int valueCount = sample.getValuesCount();
        int timeCount = sample.getUnixNanosCount();
        return valueCount == 0 || timeCount == 0 || valueCount == timeCount ? Math.max(valueCount, timeCount) : 0;
    }

    private long valueOf(int typeAt, Otlp.Sample sample, int row) {
        return sample.getValuesCount() > 0 ? sample.getValues(row) : unstatedValues[typeAt];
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
    public LongStream values(int typeAt) {
        return profiles.get(typeAt).getSamplesList().stream().mapMultiToLong((sample, values) -> {
            for (int row = 0; row < rowCountOf(sample); row++) values.accept(valueOf(typeAt, sample, row));
        });
    }

    @Override
    public void forEachRow(Consumer<Row> action, Consumer<BadProfileException> faults) {
        Map<String, String> labels = new HashMap<>();
        dictionary.addAttributes(profiles.getFirst().getAttributesList(), labels);
        labels.remove(OtelNames.DROP_FRAMES);
        labels.remove(OtelNames.KEEP_FRAMES);
        for (int at = 0; at < profiles.getFirst().getSamplesCount(); at++) {
            try {
                forEachRowOf(at, new HashMap<>(labels), action);
            } catch (BadProfileException e) {
                faults.accept(e.in("sample " + at).in("resource " + resourceAt));
            }
        }
    }

    private void forEachRowOf(int sampleAt, Map<String, String> labels, Consumer<Row> action) {
        Otlp.Sample sample = profiles.getFirst().getSamples(sampleAt);
        int rowCount = rowCountOf(sample);
        // In versions before the stack table, a sample reads as one with neither.
        if (rowCount == 0)
            throw new BadProfileException(
                    sample.getValuesCount() == 0
                            ? "it has neither values nor times, as in an older version of OTLP"
                            : "it has " + sample.getValuesCount() + " values and " + sample.getUnixNanosCount()
                                    + " times");
        dictionary.addAttributes(sample.getAttributesList(), labels);
        if (sample.getLink() != 0) dictionary.addLink(sample.getLink(), labels);
        int thread = takeThread(labels);
        long[] addresses = stacks.addressesOf(sample.getStack());
        for (int row = 0; row < rowCount; row++) {
            long[] values = new long[profiles.size()];
            for (int at = 0; at < values.length; at++)
                values[at] = valueOf(at, profiles.get(at).getSamples(sampleAt), row);
            Long unixNanos = sample.getUnixNanosCount() == 0 ? null : sample.getUnixNanos(row);
            action.accept(new Row(addresses, thread, labels, unixNanos, values));
        }
    }

    /** An id that is no small number stays a label, and the thread is then 0. */
    private static int takeThread(Map<String, String> labels) {
        String id = labels.get(THREAD);
        if (id == null || id.length() > MAX_THREAD_DIGITS) return 0;
        for (int at = 0; at < id.length(); at++) if (id.charAt(at) < '0' || id.charAt(at) > '9') return 0;
        labels.remove(THREAD);
        return Integer.parseInt(id);
    }
}
