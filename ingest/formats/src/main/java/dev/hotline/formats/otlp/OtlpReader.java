package dev.hotline.formats.otlp;

import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.DroppedFrames;
import dev.hotline.formats.imported.ImportedProcess;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.formats.imported.Messages;
import dev.hotline.formats.imported.SampleTables;
import dev.hotline.formats.imported.ScriptMaps;
import dev.hotline.protocol.OtelNames;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.wire.Otlp;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Reads a file or an export request, which have the same fields. Each resource is a process, and a bad one costs only itself. */
public final class OtlpReader {
    /** The format is alpha, and its field numbers have changed between versions. */
    public static final String VERSION = "1.11";

    private final Dictionary dictionary;
    private final long writtenNanos;
    private final ScriptMaps maps;
    private final ImportedProfile imported;
    private final SampleTables events = new SampleTables();
    private final Map<List<String>, DroppedFrames> droppedByExpressions = new HashMap<>();
    private final Map<List<Object>, Stacks> stacksByDroppedAndMaps = new HashMap<>();

    private OtlpReader(Dictionary dictionary, long writtenNanos, ScriptMaps maps, LongConsumer heap) {
        imported = new ImportedProfile(heap);
        imported.rejections.allow();
        this.dictionary = dictionary;
        this.writtenNanos = writtenNanos;
        this.maps = maps;
    }

    /** {@code writtenNanos} dates a profile that has no time. */
    public static ImportedProfile read(byte[] content, long writtenNanos, ScriptMaps maps, LongConsumer heap) {
        Otlp.Request request = Messages.parse(content, Otlp.Request.getDefaultInstance(), "OTLP " + VERSION, heap);
        OtlpReader reader = new OtlpReader(new Dictionary(request.getDictionary()), writtenNanos, maps, heap);
        for (int at = 0; at < request.getResourcesCount(); at++) reader.add(request.getResources(at), at);
        try {
            reader.imported.finish();
        } catch (BadProfileException e) {
            throw e.in("as OTLP " + VERSION);
        }
        return reader.imported;
    }

    private void add(Otlp.ResourceProfiles resource, int at) {
        ImportedProcess process;
        try {
            process = Resources.add(
                    dictionary.attributesOf(resource.getResource().getAttributesList()),
                    () -> startsInKernel(resource),
                    imported);
        } catch (BadProfileException e) {
            imported.addProcess(null, null, Map.of()).reject(e.in("resource " + at));
            return;
        }
        for (Otlp.ScopeProfiles scope : resource.getScopesList()) {
            try {
                add(scope, process, at);
            } catch (BadProfileException e) {
                process.reject(e.in("resource " + at));
            }
        }
    }

    /** Whether every stack does, as those of the kernel's own threads. */
    private boolean startsInKernel(Otlp.ResourceProfiles resource) {
        return resource.getScopesList().stream()
                .flatMap(scope -> scope.getProfilesList().stream())
                .flatMap(profile -> profile.getSamplesList().stream())
                .map(sample -> dictionary.stack(sample.getStack()).getLocationsList())
                .allMatch(stack -> !stack.isEmpty()
                        && dictionary.frameTypeOf(stack.getLast()).equals("kernel"));
    }

    private void add(Otlp.ScopeProfiles scope, ImportedProcess process, int resourceAt) {
        UnaryOperator<Position> original = maps.of(process.service, process.version);
        List<ProfileTable> tables = new ArrayList<>();
        for (List<Otlp.Profile> profiles : ProfileTable.aligned(inPprofsOrder(scope))) {
            DroppedFrames dropped = droppedBy(profiles.getFirst());
            Stacks stacks = stacksByDroppedAndMaps.computeIfAbsent(
                    List.of(dropped, original), _ -> new Stacks(dictionary, dropped, original, imported));
            ProfileTable table = new ProfileTable(profiles, resourceAt, dictionary, stacks, writtenNanos);
            if (profiles.getFirst().getStartUnixNanos() != 0 || table.header().isTimed()) imported.noteStatedTime();
            tables.add(table);
        }
        events.add(
                tables,
                dictionary.attributesOf(scope.getScope().getAttributesList()).getOrDefault(OtelNames.DEFAULT_TYPE, ""),
                process);
    }

    /** A converter moves the default type to the front, and with none stated the default is the one that was last. */
    private List<Otlp.Profile> inPprofsOrder(Otlp.ScopeProfiles scope) {
        if (scope.getProfilesCount() < 2) return scope.getProfilesList();
        List<Long> order = dictionary.numbersOf(scope.getScope().getAttributesList(), OtelNames.TYPE_ORDER);
        if (order.size() != scope.getProfilesCount()) return scope.getProfilesList();
        return IntStream.range(0, order.size())
                .boxed()
                .sorted(Comparator.comparing(order::get))
                .map(scope::getProfiles)
                .toList();
    }

    private DroppedFrames droppedBy(Otlp.Profile profile) {
        String drop = dictionary.wholeText(profile.getAttributesList(), OtelNames.DROP_FRAMES);
        String keep = dictionary.wholeText(profile.getAttributesList(), OtelNames.KEEP_FRAMES);
        return droppedByExpressions.computeIfAbsent(List.of(drop, keep), _ -> new DroppedFrames(drop, keep, imported));
    }
}
