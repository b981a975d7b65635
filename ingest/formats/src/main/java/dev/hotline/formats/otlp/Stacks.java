package dev.hotline.formats.otlp;

import dev.hotline.formats.flat.Flat;
import dev.hotline.formats.imported.DroppedFrames;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.formats.imported.Locations;
import dev.hotline.formats.imported.MadeUpAddresses;
import dev.hotline.formats.imported.ScriptMaps;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.wire.Otlp;
import java.util.function.UnaryOperator;
import org.agrona.collections.Int2ObjectHashMap;

/** The dictionary's stacks as a profile's addresses. Samples of the same stack share one array, in whichever process. */
final class Stacks {
    private static final int LOCATIONS = Otlp.Stack.LOCATIONS_FIELD_NUMBER;

    private final Dictionary dictionary;
    private final Frames frames;
    private final ImportedProfile profile;
    private final Locations locations;
    private final boolean dropsFrames;
    private final boolean mapsScripts;
    private final Int2ObjectHashMap<long[]> addressesByStack = new Int2ObjectHashMap<>();

    Stacks(
            Dictionary dictionary,
            Frames frames,
            DroppedFrames dropped,
            UnaryOperator<Position> original,
            ImportedProfile profile) {
        this.dictionary = dictionary;
        this.frames = frames;
        this.profile = profile;
        locations = new Locations(id -> frames.location((int) Math.abs(id), id < 0), dropped, original, profile);
        dropsFrames = !dropped.isEmpty();
        mapsScripts = !original.equals(ScriptMaps.AS_STATED);
    }

    long[] addressesOf(int index) {
        long[] addresses = addressesByStack.get(index);
        if (addresses == null) {
            addresses = addressesOf(dictionary.stack(index));
            addressesByStack.put(index, addresses);
        }
        return addresses;
    }

    private long[] addressesOf(Flat stack) {
        if (dropsFrames) return locations.addressesOf(stack.sizeOf(LOCATIONS), at -> idAt(stack, at));
        // Each location gives way to its address.
        long[] addresses = profile.keep(stack.numbers(LOCATIONS));
        for (int at = 0; at < addresses.length; at++) {
            long deferred = frames.deferredAddressOf((int) addresses[at], mapsScripts);
            addresses[at] = deferred == MadeUpAddresses.NOWHERE ? locations.addressOf(idAt(stack, at)) : deferred;
        }
        return addresses;
    }

    /** It is negative for a frame whose line depends on its being a caller. One beneath the kernel was interrupted, and is none. */
    private long idAt(Flat stack, int at) {
        int location = (int) stack.numberAt(LOCATIONS, at);
        boolean isDoubtful = frames.isNamedFromGosTable(location)
                && at > 0
                && frames.typeOf((int) stack.numberAt(LOCATIONS, at - 1)) != Frames.Type.KERNEL;
        return isDoubtful ? -location : location;
    }
}
