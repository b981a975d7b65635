package dev.hotline.formats.otlp;

import dev.hotline.formats.imported.DroppedFrames;
import dev.hotline.formats.imported.ImportedProcess;
import dev.hotline.formats.imported.Locations;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import java.util.HashMap;
import java.util.Map;

/** The dictionary's stacks as one process's addresses. Samples of the same stack share one array. */
final class Stacks {
    private final Dictionary dictionary;
    private final Locations locations;
    private final Map<Integer, long[]> addressesByStack = new HashMap<>();

    Stacks(Dictionary dictionary, DroppedFrames dropped, SourceMaps maps, ImportedProcess process) {
        this.dictionary = dictionary;
        locations = new Locations(index -> dictionary.location((int) index), dropped, maps, process);
    }

    long[] addressesOf(int stack) {
        return addressesByStack.computeIfAbsent(
                stack,
                _ -> locations.addressesOf(
                        dictionary.locationsOf(stack).stream().mapToLong(Integer::longValue)));
    }
}
