package dev.hotline.formats.otlp;

import static dev.hotline.protocol.wire.Otlp.Profile.DURATION_NANOS_FIELD_NUMBER;
import static dev.hotline.protocol.wire.Otlp.Profile.PERIOD_FIELD_NUMBER;
import static dev.hotline.protocol.wire.Otlp.Profile.PERIOD_TYPE_FIELD_NUMBER;
import static dev.hotline.protocol.wire.Otlp.Profile.SAMPLES_FIELD_NUMBER;
import static dev.hotline.protocol.wire.Otlp.Profile.SAMPLE_TYPE_FIELD_NUMBER;
import static dev.hotline.protocol.wire.Otlp.Profile.START_UNIX_NANOS_FIELD_NUMBER;
import static dev.hotline.protocol.wire.Otlp.Sample.LINK_FIELD_NUMBER;
import static dev.hotline.protocol.wire.Otlp.Sample.STACK_FIELD_NUMBER;
import static dev.hotline.protocol.wire.Otlp.Sample.UNIX_NANOS_FIELD_NUMBER;
import static dev.hotline.protocol.wire.Otlp.Sample.VALUES_FIELD_NUMBER;

import dev.hotline.formats.flat.Fingerprints;
import dev.hotline.formats.flat.Flat;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.Period;
import dev.hotline.formats.imported.SampleLabels;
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

/**
 * Profiles of the same samples, as one table. OTLP has one type to a profile, so a Go CPU profile arrives as two, of
 * counts and of time, which would be twice the work if each were read alone.
 */
final class ProfileTable implements SampleTable {
    private static final int PROFILE_ATTRIBUTES = Otlp.Profile.ATTRIBUTES_FIELD_NUMBER;
    private static final int SAMPLE_ATTRIBUTES = Otlp.Sample.ATTRIBUTES_FIELD_NUMBER;

    private final List<Flat> profiles;
    private final int resourceAt;
    private final Attributes attributes;
    private final Stacks stacks;
    private final int rowCount;
    private final Header header;
    private final Set<String> comments;

    /** For each type, what a time with no value stands for, which is one sample. */
    private final long[] unstatedValues;

    ProfileTable(
            List<Flat> profiles,
            int resourceAt,
            Dictionary dictionary,
            Attributes attributes,
            Stacks stacks,
            long writtenNanos) {
        this.profiles = profiles;
        this.resourceAt = resourceAt;
        this.attributes = attributes;
        this.stacks = stacks;
        Flat first = profiles.getFirst();
        int rows = 0;
        boolean isTimed = true;
        boolean hasValues = false;
        for (Flat sample : first.messages(SAMPLES_FIELD_NUMBER)) {
            if (rowCountOf(sample) == 0) continue;
            rows += rowCountOf(sample);
            isTimed &= sample.sizeOf(UNIX_NANOS_FIELD_NUMBER) > 0;
            hasValues |= sample.sizeOf(VALUES_FIELD_NUMBER) > 0;
        }
        rowCount = rows;
        Period period =
                new Period(dictionary.type(first.message(PERIOD_TYPE_FIELD_NUMBER)), first.number(PERIOD_FIELD_NUMBER));
        List<ValueType> types = new ArrayList<>();
        unstatedValues = new long[profiles.size()];
        for (Flat profile : profiles) {
            ValueType type = dictionary.type(profile.message(SAMPLE_TYPE_FIELD_NUMBER));
            // With neither values nor a period, all that is known is how many samples there are.
            if (rowCount > 0 && !hasValues && period.weightOf(type) == 0) type = new ValueType(type.name(), "count");
            unstatedValues[types.size()] =
                    type.isCount() ? 1 : Math.max(1, period.weightOf(type) / type.weightPerUnit());
            types.add(type);
        }
        long startNanos = first.number(START_UNIX_NANOS_FIELD_NUMBER);
        long durationNanos = first.number(DURATION_NANOS_FIELD_NUMBER);
        header = new Header(
                types,
                period,
                startNanos == 0 ? writtenNanos : startNanos + durationNanos,
                durationNanos,
                rowCount > 0 && isTimed);
        comments = attributes.textsOf(first, PROFILE_ATTRIBUTES, OtelNames.COMMENTS);
    }

    /** Groups the profiles that differ only in their types and their values. */
    static List<List<Flat>> aligned(List<Flat> profiles) {
        if (profiles.size() == 1) return List.of(profiles);
        List<List<Flat>> groups = new ArrayList<>();
        Map<Long, List<Flat>> groupsByShape = new HashMap<>();
        for (Flat profile : profiles) {
            long shape = shapeOf(profile);
            List<Flat> group = groupsByShape.get(shape);
            if (group == null || group.size() == MAX_TYPES) {
                group = new ArrayList<>();
                groups.add(group);
                groupsByShape.put(shape, group);
            }
            group.add(profile);
        }
        return groups;
    }

    /** A fingerprint of all but its type and its values. */
    private static long shapeOf(Flat profile) {
        Flat periodType = profile.message(PERIOD_TYPE_FIELD_NUMBER);
        long shape = Fingerprints.withAll(
                Fingerprints.START,
                profile.number(START_UNIX_NANOS_FIELD_NUMBER),
                profile.number(DURATION_NANOS_FIELD_NUMBER),
                periodType.int32(Otlp.ValueType.NAME_STRING_FIELD_NUMBER),
                periodType.int32(Otlp.ValueType.UNIT_STRING_FIELD_NUMBER),
                profile.number(PERIOD_FIELD_NUMBER));
        shape = Fingerprints.withAll(shape, profile.numbers(PROFILE_ATTRIBUTES));
        for (Flat sample : profile.messages(SAMPLES_FIELD_NUMBER)) {
            shape = Fingerprints.withAll(
                    shape,
                    sample.int32(STACK_FIELD_NUMBER),
                    sample.int32(LINK_FIELD_NUMBER),
                    sample.sizeOf(VALUES_FIELD_NUMBER));
            shape = Fingerprints.withAll(shape, sample.numbers(SAMPLE_ATTRIBUTES));
            shape = Fingerprints.withAll(shape, sample.numbers(UNIX_NANOS_FIELD_NUMBER));
        }
        return shape;
    }

    /** 0 for a sample that cannot be used. */
    private static int rowCountOf(Flat sample) {
        int valueCount = sample.sizeOf(VALUES_FIELD_NUMBER);
        int timeCount = sample.sizeOf(UNIX_NANOS_FIELD_NUMBER);
        return valueCount == 0 || timeCount == 0 || valueCount == timeCount ? Math.max(valueCount, timeCount) : 0;
    }

    private long valueOf(int typeAt, Flat sample, int row) {
        return sample.sizeOf(VALUES_FIELD_NUMBER) > 0
                ? sample.numberAt(VALUES_FIELD_NUMBER, row)
                : unstatedValues[typeAt];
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
    public long[] values(int typeAt) {
        long[] values = new long[rowCount];
        int at = 0;
        for (Flat sample : profiles.get(typeAt).messages(SAMPLES_FIELD_NUMBER)) {
            for (int row = 0; row < rowCountOf(sample); row++) values[at++] = valueOf(typeAt, sample, row);
        }
        return values;
    }

    @Override
    public void forEachRow(Consumer<Row> action, Consumer<BadProfileException> faults) {
        Flat profile = profiles.getFirst();
        List<Attributes.Attribute> common = new ArrayList<>();
        for (int at = 0; at < Attributes.countOf(profile, PROFILE_ATTRIBUTES); at++) {
            Attributes.Attribute attribute = attributes.at(profile, PROFILE_ATTRIBUTES, at);
            if (!attribute.name.equals(OtelNames.DROP_FRAMES) && !attribute.name.equals(OtelNames.KEEP_FRAMES))
                common.add(attribute);
        }
        for (int at = 0; at < profile.sizeOf(SAMPLES_FIELD_NUMBER); at++) {
            try {
                forEachRowOf(at, common, action);
            } catch (BadProfileException e) {
                faults.accept(e.in("sample " + at).in("resource " + resourceAt));
            }
        }
    }

    private void forEachRowOf(int sampleAt, List<Attributes.Attribute> common, Consumer<Row> action) {
        Flat sample = profiles.getFirst().messageAt(SAMPLES_FIELD_NUMBER, sampleAt);
        int ownRowCount = rowCountOf(sample);
        int timeCount = sample.sizeOf(UNIX_NANOS_FIELD_NUMBER);
        // In versions before the stack table, a sample reads as one with neither.
        if (ownRowCount == 0)
            throw new BadProfileException(
                    timeCount == 0
                            ? "it has neither values nor times, as in an older version of OTLP"
                            : "it has " + sample.sizeOf(VALUES_FIELD_NUMBER) + " values and " + timeCount + " times");
        int attributeCount = common.size() + Attributes.countOf(sample, SAMPLE_ATTRIBUTES);
        List<SampleLabels.Shared> stated = new ArrayList<>(attributeCount);
        int thread = 0;
        for (int at = 0; at < attributeCount; at++) {
            Attributes.Attribute attribute =
                    at < common.size() ? common.get(at) : attributes.at(sample, SAMPLE_ATTRIBUTES, at - common.size());
            if (attribute.thread >= 0) thread = attribute.thread;
            attribute.addTo(stated);
        }
        SampleLabels labels = attributes.labelsOf(stated, sample.int32(LINK_FIELD_NUMBER));
        long[] addresses = stacks.addressesOf(sample.int32(STACK_FIELD_NUMBER));
        for (int row = 0; row < ownRowCount; row++) {
            long[] values = new long[profiles.size()];
            for (int at = 0; at < values.length; at++)
                values[at] = valueOf(at, profiles.get(at).messageAt(SAMPLES_FIELD_NUMBER, sampleAt), row);
            Long unixNanos = timeCount == 0 ? null : sample.numberAt(UNIX_NANOS_FIELD_NUMBER, row);
            action.accept(new Row(addresses, thread, labels, unixNanos, values));
        }
    }
}
