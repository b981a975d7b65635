package dev.hotline.formats.otlp;

import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.Period;
import dev.hotline.formats.imported.SampleTable;
import dev.hotline.formats.imported.ValueType;
import io.opentelemetry.proto.profiles.v1development.Profile;
import io.opentelemetry.proto.profiles.v1development.Sample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Profiles of the same samples, as one table. OTLP has one type to a profile, so a Go CPU profile arrives as two, of
 * counts and of time, which would be twice the work if each were read alone.
 */
final class ProfileTable implements SampleTable {
    private final List<Profile> profiles;
    private final Dictionary dictionary;
    private final Stacks stacks;
    private final Header header;

    ProfileTable(List<Profile> profiles, Dictionary dictionary, Stacks stacks, long writtenNanos) {
        this.profiles = profiles;
        this.dictionary = dictionary;
        this.stacks = stacks;
        Profile first = profiles.getFirst();
        for (int at = 0; at < first.getSamplesCount(); at++) check(first.getSamples(at), at);
        Period period = new Period(dictionary.type(first.getPeriodType()), first.getPeriod());
        header = new Header(
                profiles.stream()
                        .map(profile -> typeOf(profile, dictionary, period))
                        .toList(),
                period,
                first.getTimeUnixNano() == 0 ? writtenNanos : first.getTimeUnixNano() + first.getDurationNano(),
                first.getDurationNano(),
                first.getSamplesCount() > 0
                        && first.getSamplesList().stream().allMatch(sample -> sample.getTimestampsUnixNanoCount() > 0));
    }

    /** With neither values nor a period, all that is known is how many samples there are. */
    private static ValueType typeOf(Profile profile, Dictionary dictionary, Period period) {
        ValueType stated = dictionary.type(profile.getSampleType());
        boolean hasNoValues = profile.getSamplesCount() > 0
                && profile.getSamplesList().stream().allMatch(sample -> sample.getValuesCount() == 0);
        return hasNoValues && period.weightOf(stated) == 0 ? new ValueType(stated.name(), "count") : stated;
    }

    /** Groups the profiles that differ only in their types and their values. */
    static List<List<Profile>> aligned(List<Profile> profiles) {
        if (profiles.size() == 1) return List.of(profiles);
        List<List<Profile>> groups = new ArrayList<>();
        Map<List<Object>, List<Profile>> groupsByShape = new HashMap<>();
        for (Profile profile : profiles) {
            List<Object> shape = shapeOf(profile);
            List<Profile> group = groupsByShape.get(shape);
            if (group == null || group.size() == MAX_TYPES) {
                group = new ArrayList<>();
                groups.add(group);
                groupsByShape.put(shape, group);
            }
            group.add(profile);
        }
        return groups;
    }

    private static List<Object> shapeOf(Profile profile) {
        return List.of(
                profile.getTimeUnixNano(),
                profile.getDurationNano(),
                profile.getPeriodType(),
                profile.getPeriod(),
                profile.getAttributeIndicesList(),
                profile.getSamplesList().stream()
                        .map(sample -> List.of(
                                sample.getStackIndex(),
                                sample.getLinkIndex(),
                                sample.getAttributeIndicesList(),
                                sample.getTimestampsUnixNanoList(),
                                sample.getValuesCount()))
                        .toList());
    }

    private static void check(Sample sample, int at) {
        int valueCount = sample.getValuesCount();
        int timeCount = sample.getTimestampsUnixNanoCount();
        // In versions before the stack table, this is how a sample reads.
        if (valueCount + timeCount == 0)
            throw new BadProfileException("it has neither values nor times, as in an older version of OTLP")
                    .in("sample " + at);
        if (valueCount != 0 && timeCount != 0 && valueCount != timeCount)
            throw new BadProfileException("it has " + valueCount + " values and " + timeCount + " times")
                    .in("sample " + at);
    }

    private static int rowCountOf(Sample sample) {
        return Math.max(sample.getValuesCount(), sample.getTimestampsUnixNanoCount());
    }

    /** A time with no value stands for one sample. */
    private long valueOf(int typeAt, Sample sample, int row) {
        if (sample.getValuesCount() > 0) return sample.getValues(row);
        ValueType type = header.types().get(typeAt);
        return type.isCount() ? 1 : Math.max(1, header.period().weightOf(type) / type.weightPerUnit());
    }

    @Override
    public Header header() {
        return header;
    }

    @Override
    public LongStream values(int typeAt) {
        return profiles.get(typeAt).getSamplesList().stream()
                .flatMapToLong(sample ->
                        IntStream.range(0, rowCountOf(sample)).mapToLong(row -> valueOf(typeAt, sample, row)));
    }

    @Override
    public void forEachRow(Consumer<Row> action) {
        Map<String, String> labels = dictionary.attributes(profiles.getFirst().getAttributeIndicesList());
        labels.remove(OtlpReader.DROP_FRAMES);
        labels.remove(OtlpReader.KEEP_FRAMES);
        for (int at = 0; at < profiles.getFirst().getSamplesCount(); at++) {
            try {
                forEachRowOf(at, new HashMap<>(labels), action);
            } catch (BadProfileException e) {
                throw e.in("sample " + at);
            }
        }
    }

    private void forEachRowOf(int sampleAt, Map<String, String> labels, Consumer<Row> action) {
        Sample sample = profiles.getFirst().getSamples(sampleAt);
        labels.putAll(dictionary.attributes(sample.getAttributeIndicesList()));
        if (sample.getLinkIndex() != 0) labels.putAll(dictionary.link(sample.getLinkIndex()));
        int thread = labels.getOrDefault("thread.id", "").matches("\\d{1,9}")
                ? Integer.parseInt(labels.remove("thread.id"))
                : 0;
        long[] addresses = stacks.addressesOf(sample.getStackIndex());
        IntStream.range(0, rowCountOf(sample)).forEach(row -> {
            long[] values = new long[profiles.size()];
            Arrays.setAll(values, at -> valueOf(at, profiles.get(at).getSamples(sampleAt), row));
            Long unixNanos = sample.getTimestampsUnixNanoCount() == 0 ? null : sample.getTimestampsUnixNano(row);
            action.accept(new Row(addresses, thread, labels, unixNanos, values));
        });
    }
}
