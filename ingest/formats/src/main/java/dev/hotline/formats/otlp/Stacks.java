package dev.hotline.formats.otlp;

import dev.hotline.formats.imported.DroppedFrames;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.formats.imported.Locations;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.wire.Otlp;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The dictionary's stacks as a profile's addresses. Samples of the same stack share one array, in whichever process. */
final class Stacks {
    private final Dictionary dictionary;
    private final Locations locations;
    private final Map<Integer, long[]> addressesByStack = new HashMap<>();

    Stacks(Dictionary dictionary, DroppedFrames dropped, UnaryOperator<Position> original, ImportedProfile profile) {
        this.dictionary = dictionary;
        locations = new Locations(id -> dictionary.location((int) Math.abs(id), id < 0), dropped, original, profile);
    }

    long[] addressesOf(int index) {
        return addressesByStack.computeIfAbsent(index, _ -> {
            Otlp.Stack stack = dictionary.stack(index);
            return locations.addressesOf(stack.getLocationsCount(), at -> idAt(stack, at));
        });
    }

    /** It is negative for a frame whose line depends on its being a caller. One beneath the kernel was interrupted, and is none. */
    private long idAt(Otlp.Stack stack, int at) {
        int location = stack.getLocations(at);
        boolean isDoubtful = dictionary.isNamedFromGosTable(location)
                && at > 0
                && !dictionary.frameTypeOf(stack.getLocations(at - 1)).equals("kernel");
        return isDoubtful ? -location : location;
    }
}
