package dev.hotline.formats.imported;

import dev.hotline.protocol.code.Position;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The distinct frames of all a profile's processes, each at a made-up address. */
public final class ImportedFrames {
    static final int HEAP_BYTES_PER_FRAME = 400;
    private static final ImportedFrame NOWHERE = new ImportedFrame.Nowhere();

    private final ImportedProfile profile;
    private final MadeUpAddresses<ImportedFrame> addresses = new MadeUpAddresses<>();
    private final List<ImportedFrame> frames = new ArrayList<>();
    private final Set<ImportedFrame.Mapping> mappings = new LinkedHashSet<>();
    private boolean hasInlinedCalls;

    ImportedFrames(ImportedProfile profile) {
        this.profile = profile;
    }

    public long addressOf(ImportedFrame frame) {
        Long known = addresses.of(frame);
        if (known != null) return known;
        switch (frame) {
            case ImportedFrame.Named named -> count(named);
            case ImportedFrame.Compiled compiled ->
                profile.countCode(
                        HEAP_BYTES_PER_FRAME + 2L * compiled.code().getTable().size());
            case ImportedFrame.InModule inModule -> {
                if (!isInRange(inModule)) return MadeUpAddresses.NOWHERE;
                count(inModule);
            }
            case ImportedFrame.Either(ImportedFrame.Named named, ImportedFrame.InModule inModule) -> {
                if (!isInRange(inModule)) return addressOf(named);
                count(named);
                count(inModule);
            }
            case ImportedFrame.Nowhere _ -> {
                return MadeUpAddresses.NOWHERE;
            }
        }
        frames.add(frame);
        return addresses.add(frame);
    }

    private static boolean isInRange(ImportedFrame.InModule frame) {
        return Long.compareUnsigned(
                        frame.address() - frame.mapping().start(),
                        frame.mapping().sizeBytes())
                < 0;
    }

    /** With the table that it will get, and that table's copy in a record. */
    private void count(ImportedFrame.Named frame) {
        long sizeBytes = HEAP_BYTES_PER_FRAME;
        for (Position at = frame.position(); at != null; at = at.inlinedInto())
            sizeBytes += 2L * (16 + lengthOf(at.function().name()) + lengthOf(at.file()));
        profile.countCode(sizeBytes);
        hasInlinedCalls |= frame.position().inlinedInto() != null;
    }

    private static int lengthOf(@Nullable String text) {
        return text == null ? 0 : text.length();
    }

    private void count(ImportedFrame.InModule frame) {
        profile.countHeap(HEAP_BYTES_PER_FRAME / 4);
        if (mappings.add(frame.mapping()))
            profile.countCode(8L * HEAP_BYTES_PER_FRAME + frame.mapping().path().length());
    }

    public int count() {
        return frames.size();
    }

    /** The address's place among the frames, or -1 for one in no code. */
    public int indexOf(long address) {
        return addresses.indexOf(address);
    }

    public ImportedFrame frameAt(long address) {
        int index = indexOf(address);
        return index < 0 ? NOWHERE : frames.get(index);
    }

    /** It is unknown unless the profile itself names it, and gives no address that may name it better. */
    public Position positionAt(long address) {
        return frameAt(address) instanceof ImportedFrame.Named named ? named.position() : Position.UNKNOWN;
    }

    boolean hasInlinedCalls() {
        return hasInlinedCalls;
    }

    /** How many inlined calls the profile itself names at the address. */
    int inlinedCountAt(long address) {
        int count = 0;
        for (Position call = positionAt(address).inlinedInto(); call != null; call = call.inlinedInto()) count++;
        return count;
    }

    public Set<ImportedFrame.Mapping> mappings() {
        return mappings;
    }
}
