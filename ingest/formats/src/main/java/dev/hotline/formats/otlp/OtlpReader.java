package dev.hotline.formats.otlp;

import com.google.protobuf.CodedInputStream;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.DroppedFrames;
import dev.hotline.formats.imported.ImportedProcess;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.formats.imported.SampleTables;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import io.opentelemetry.proto.profiles.v1development.Profile;
import io.opentelemetry.proto.profiles.v1development.ProfilesData;
import io.opentelemetry.proto.profiles.v1development.ResourceProfiles;
import io.opentelemetry.proto.profiles.v1development.ScopeProfiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Reads a file or an export request, which have the same fields. Each resource is a process. */
public final class OtlpReader {
    /** The format is alpha, and its field numbers have changed between versions. */
    public static final String VERSION = "1.11";

    private static final Map<String, String> OUR_LABELS =
            Map.of("host.name", "host", "process.pid", "pid", "process.executable.name", "command");

    // A profile that was converted from pprof keeps in attributes the fields that OTLP lacks.
    private static final String DEFAULT_TYPE = "pprof.scope.default_sample_type";
    private static final String TYPE_ORDER = "pprof.scope.sample_type_order";
    static final String DROP_FRAMES = "pprof.profile.drop_frames";
    static final String KEEP_FRAMES = "pprof.profile.keep_frames";

    private final Dictionary dictionary;
    private final long writtenNanos;
    private final SourceMaps maps;
    private final ImportedProfile imported;
    private final Map<List<String>, DroppedFrames> droppedByExpressions = new HashMap<>();

    private OtlpReader(Dictionary dictionary, long writtenNanos, SourceMaps maps, LongConsumer heap) {
        imported = new ImportedProfile(heap);
        this.dictionary = dictionary;
        this.writtenNanos = writtenNanos;
        this.maps = maps;
    }

    /** {@code writtenNanos} dates a profile that has no time. */
    public static ImportedProfile read(CodedInputStream in, long writtenNanos, SourceMaps maps, LongConsumer heap)
            throws IOException {
        ProfilesData data = ProfilesData.parseFrom(in);
        OtlpReader reader = new OtlpReader(new Dictionary(data.getDictionary()), writtenNanos, maps, heap);
        for (int at = 0; at < data.getResourceProfilesCount(); at++) {
            try {
                reader.add(data.getResourceProfiles(at));
            } catch (BadProfileException e) {
                throw e.in("as OTLP " + VERSION + ", resource " + at);
            }
        }
        return reader.imported;
    }

    private void add(ResourceProfiles resource) {
        ImportedProcess process =
                processOf(dictionary.attributesOf(resource.getResource().getAttributesList()));
        Map<DroppedFrames, Stacks> stacksByDropped = new HashMap<>();
        for (ScopeProfiles scope : resource.getScopeProfilesList()) {
            List<ProfileTable> tables = new ArrayList<>();
            for (List<Profile> profiles : ProfileTable.aligned(inPprofsOrder(scope))) {
                Stacks stacks = stacksByDropped.computeIfAbsent(
                        droppedBy(profiles.getFirst()), dropped -> new Stacks(dictionary, dropped, maps, process));
                ProfileTable table = new ProfileTable(profiles, dictionary, stacks, writtenNanos);
                if (profiles.getFirst().getTimeUnixNano() != 0 || table.header().isTimed()) imported.noteStatedTime();
                tables.add(table);
            }
            SampleTables.add(
                    tables,
                    dictionary
                            .attributesOf(scope.getScope().getAttributesList())
                            .getOrDefault(DEFAULT_TYPE, ""),
                    process);
        }
    }

    /** A converter moves the default type to the front, and with none stated the default is the one that was last. */
    private List<Profile> inPprofsOrder(ScopeProfiles scope) {
        List<Long> order = dictionary.numbersOf(scope.getScope().getAttributesList(), TYPE_ORDER);
        if (order.size() != scope.getProfilesCount()) return scope.getProfilesList();
        return IntStream.range(0, order.size())
                .boxed()
                .sorted(Comparator.comparing(order::get))
                .map(scope::getProfiles)
                .toList();
    }

    private DroppedFrames droppedBy(Profile profile) {
        String drop = dictionary.wholeText(profile.getAttributeIndicesList(), DROP_FRAMES);
        String keep = dictionary.wholeText(profile.getAttributeIndicesList(), KEEP_FRAMES);
        return droppedByExpressions.computeIfAbsent(List.of(drop, keep), _ -> new DroppedFrames(drop, keep, imported));
    }

    private ImportedProcess processOf(Map<String, String> attributes) {
        String service = attributes.remove("service.name");
        String version = attributes.remove("service.version");
        Map<String, String> labels = new LinkedHashMap<>();
        OUR_LABELS.forEach((theirs, ours) -> {
            if (attributes.containsKey(theirs)) labels.put(ours, attributes.remove(theirs));
        });
        labels.putAll(attributes);
        return imported.addProcess(service != null ? service : labels.get("command"), version, labels);
    }
}
