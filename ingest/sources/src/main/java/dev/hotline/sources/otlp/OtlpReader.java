package dev.hotline.sources.otlp;

import com.google.protobuf.CodedInputStream;
import dev.hotline.sources.imported.BadProfileException;
import dev.hotline.sources.imported.ImportedProcess;
import dev.hotline.sources.imported.ImportedProfile;
import dev.hotline.sources.imported.Measure;
import io.opentelemetry.proto.profiles.v1development.Profile;
import io.opentelemetry.proto.profiles.v1development.ProfilesData;
import io.opentelemetry.proto.profiles.v1development.ResourceProfiles;
import io.opentelemetry.proto.profiles.v1development.Sample;
import io.opentelemetry.proto.profiles.v1development.ScopeProfiles;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads a file or an export request, which have the same fields. Each resource is a process. */
public final class OtlpReader {
    /** The format is alpha, and its field numbers have changed between versions. */
    public static final String VERSION = "1.11";

    private static final Map<String, String> OUR_LABELS =
            Map.of("host.name", "host", "process.pid", "pid", "process.executable.name", "command");

    private final Dictionary dictionary;
    private final ImportedProcess process;
    private final long writtenNanos;
    private final Map<Integer, Long> addressesByLocation = new HashMap<>();
    private final Map<Integer, long[]> addressesByStack = new HashMap<>();

    private OtlpReader(Dictionary dictionary, ImportedProcess process, long writtenNanos) {
        this.dictionary = dictionary;
        this.process = process;
        this.writtenNanos = writtenNanos;
    }

    /** {@code writtenNanos} dates a profile that has no time. */
    public static ImportedProfile read(CodedInputStream in, long writtenNanos) throws IOException {
        ProfilesData data = ProfilesData.parseFrom(in);
        Dictionary dictionary = new Dictionary(data.getDictionary());
        ImportedProfile imported = new ImportedProfile();
        for (int at = 0; at < data.getResourceProfilesCount(); at++) {
            ResourceProfiles resource = data.getResourceProfiles(at);
            try {
                Map<String, String> attributes =
                        dictionary.ofResource(resource.getResource().getAttributesList());
                OtlpReader reader = new OtlpReader(dictionary, processOf(attributes, imported), writtenNanos);
                for (ScopeProfiles scope : resource.getScopeProfilesList())
                    scope.getProfilesList().forEach(reader::add);
            } catch (BadProfileException e) {
                throw e.in("as OTLP " + VERSION + ", resource " + at);
            }
        }
        return imported;
    }

    private static ImportedProcess processOf(Map<String, String> attributes, ImportedProfile imported) {
        String service = attributes.remove("service.name");
        String version = attributes.remove("service.version");
        Map<String, String> labels = new LinkedHashMap<>();
        OUR_LABELS.forEach((theirs, ours) -> {
            if (attributes.containsKey(theirs)) labels.put(ours, attributes.remove(theirs));
        });
        labels.putAll(attributes);
        return imported.addProcess(service != null ? service : labels.get("command"), version, labels);
    }

    private void add(Profile profile) {
        Measure measure = Measure.ofLone(
                dictionary.type(profile.getSampleType()),
                dictionary.type(profile.getPeriodType()),
                profile.getPeriod());
        long endNanos =
                profile.getTimeUnixNano() == 0 ? writtenNanos : profile.getTimeUnixNano() + profile.getDurationNano();
        Map<String, String> labels = dictionary.attributes(profile.getAttributeIndicesList());
        for (int at = 0; at < profile.getSamplesCount(); at++) {
            try {
                add(profile.getSamples(at), measure, endNanos, new HashMap<>(labels));
            } catch (BadProfileException e) {
                throw e.in("sample " + at);
            }
        }
    }

    private void add(Sample sample, Measure measure, long endNanos, Map<String, String> labels) {
        int valueCount = sample.getValuesCount();
        int timeCount = sample.getTimestampsUnixNanoCount();
        // In versions before the stack table, this is how a sample reads.
        if (valueCount + timeCount == 0)
            throw new BadProfileException("it has neither values nor times, as in an older version of OTLP");
        if (valueCount != 0 && timeCount != 0 && valueCount != timeCount)
            throw new BadProfileException("it has " + valueCount + " values and " + timeCount + " times");
        labels.putAll(dictionary.attributes(sample.getAttributeIndicesList()));
        int thread = labels.getOrDefault("thread.id", "").matches("\\d{1,9}")
                ? Integer.parseInt(labels.remove("thread.id"))
                : 0;
        long[] addresses = addressesByStack.computeIfAbsent(
                sample.getStackIndex(),
                stack -> dictionary.locationsOf(stack).stream()
                        .mapToLong(location -> addressesByLocation.computeIfAbsent(
                                location, _ -> process.addressOf(dictionary.frame(location))))
                        .toArray());
        for (int at = 0; at < Math.max(valueCount, timeCount); at++) {
            long value = valueCount == 0 ? 1 : sample.getValues(at);
            process.add(new ImportedProcess.Entry(
                    measure.event(),
                    timeCount == 0 ? endNanos : sample.getTimestampsUnixNano(at),
                    timeCount == 0 || measure.valuesAreCounts() ? measure.count(value) : 1,
                    measure.weight(value),
                    addresses,
                    thread,
                    labels));
        }
    }
}
