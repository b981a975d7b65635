package dev.hotline.formats.jfr;

import static dev.hotline.formats.imported.MadeUpAddresses.NOWHERE;

import dev.hotline.formats.imported.MadeUpAddresses;
import dev.hotline.formats.jfr.Frame.Method;
import dev.hotline.formats.jfr.Measures.Moment;
import dev.hotline.model.Limits;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.runtimes.classes.ClassFiles;
import dev.hotline.runtimes.jitdump.JitChange;
import dev.hotline.runtimes.names.CodeName;
import dev.hotline.runtimes.names.VmStubs;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** JFR keeps no addresses, so each distinct physical frame gets one, in a code entry of its own. */
final class Frames {

    /**
     * How a stack was taken.
     *
     * @param isAtSafepoint whether a timer's sample was moved to a safepoint, or may have been
     */
    record Walk(Writer writer, Moment moment, boolean isAtSafepoint) {
        /** A profiler's events but for samples may have their stacks from JVMTI, and then call all frames compiled. */
        boolean hasFrameTypes() {
            return writer == Writer.JDK || moment == Moment.ANYWHERE;
        }
    }

    /** One physical frame, with the inlined ones first. It is looked up for every frame of every stack. */
    private record Key(
            List<Frame> chain, Kind kind, @Nullable String tier, JavaPositions.Doubt doubt) {
        @Override
        public int hashCode() {
            int hash = 0;
            for (int i = 0; i < chain.size(); i++)
                hash = 31 * hash + chain.get(i).hashCode();
            return hash + kind.hashCode();
        }

        @Override
        public boolean equals(Object other) {
            if (!(other instanceof Key that) || chain.size() != that.chain.size()) return false;
            for (int i = 0; i < chain.size(); i++) if (!chain.get(i).equals(that.chain.get(i))) return false;
            return kind == that.kind && doubt == that.doubt && Objects.equals(tier, that.tier);
        }
    }

    private final JavaPositions positions;
    private final Consumer<JitChange> loads;
    private final MadeUpAddresses<Key> addresses = new MadeUpAddresses<>();

    Frames(ClassFiles classes, boolean infers, Consumer<JitChange> loads) {
        positions = new JavaPositions(classes, infers);
        this.loads = loads;
    }

    int count() {
        return addresses.count();
    }

    void startChunk(Stacks stacks) {
        positions.startChunk(stacks);
    }

    /** Innermost first, as the frames are. */
    long[] addressesOf(List<Frame> recorded, Walk walk) {
        List<Frame> frames = recorded.subList(profilersOwnCount(recorded, walk), recorded.size());
        if (frames.isEmpty()) return new long[] {NOWHERE};
        long[] stack = new long[frames.size()];
        int depth = 0;
        boolean isJavaLeaf = true;
        for (int first = 0, last; first < frames.size(); first = last + 1) {
            last = first;
            while (last + 1 < frames.size()
                    && last - first < Limits.MAX_INLINE_DEPTH
                    && frames.get(last).type() == Frame.Type.INLINED) last++;
            Frame physical = frames.get(last);
            Method method = physical.method();
            if (method == null) {
                stack[depth++] = NOWHERE;
                continue;
            }
            List<Frame> chain = frames.subList(first, method.isJava() ? last + 1 : last);
            if (!chain.isEmpty()) {
                Kind kind = method.isJava() ? kindOf(physical, method, first == last, walk) : Kind.OPTIMIZED;
                stack[depth++] = addressOf(new Key(
                        chain,
                        kind,
                        tierOf(physical, kind, walk),
                        isJavaLeaf ? doubtOfLeaf(kind, walk) : JavaPositions.Doubt.NONE));
                isJavaLeaf = false;
            }
            if (!method.isJava()) stack[depth++] = nativeAddress(physical, method);
        }
        return Arrays.copyOf(stack, depth);
    }

    /** An allocation's or a lock's stack may start in the profiler's own callback. */
    private static int profilersOwnCount(List<Frame> frames, Walk walk) {
        if (walk.hasFrameTypes()) return 0;
        int ownCount = 0;
        for (int i = 0; i < frames.size(); i++) {
            Method method = frames.get(i).method();
            if (method == null || method.isJava()) break;
            if (walk.moment != Moment.IN_HOOK) ownCount = i + 1;
            else if (method.name().endsWith("_hook")) return i + 1;
        }
        return ownCount;
    }

    private static Kind kindOf(Frame physical, Method method, boolean isAlone, Walk walk) {
        if (isAlone && method.isNative()) return Kind.NATIVE_WRAPPER;
        if (!walk.hasFrameTypes()) return Kind.UNKNOWN;
        return switch (physical.type()) {
            case INTERPRETED -> Kind.INTERPRETED;
            case C1 -> Kind.BASELINE;
            default -> Kind.OPTIMIZED;
        };
    }

    private static @Nullable String tierOf(Frame physical, Kind kind, Walk walk) {
        if (kind == Kind.BASELINE) return "C1";
        return kind == Kind.OPTIMIZED && walk.writer != Writer.JDK && physical.type() == Frame.Type.COMPILED
                ? "C2"
                : null;
    }

    private static JavaPositions.Doubt doubtOfLeaf(Kind kind, Walk walk) {
        if (kind == Kind.BASELINE || kind == Kind.OPTIMIZED)
            return walk.isAtSafepoint ? JavaPositions.Doubt.AT_SAFEPOINT : JavaPositions.Doubt.NONE;
        return walk.moment == Moment.AT_MONITOR ? JavaPositions.Doubt.PAST_MONITOR : JavaPositions.Doubt.NONE;
    }

    /** Of a deoptimization, which says where it was even with no stack. */
    long addressOf(Frame deoptimized, @Nullable String compiler) {
        return addressOf(new Key(
                List.of(deoptimized), Kind.OPTIMIZED, "c2".equals(compiler) ? "C2" : null, JavaPositions.Doubt.NONE));
    }

    private long addressOf(Key key) {
        Long known = addresses.of(key);
        if (known != null) return known;
        Position position = positions.of(key.chain, key.kind, key.doubt);
        return load(key, new TableBuilder(position.function()).row(0, position).build(key.kind, key.tier));
    }

    private long nativeAddress(Frame frame, Method method) {
        String name = method.name();
        // Code with no symbol is named by its file, and a failed walk by its cause.
        if (name.startsWith("unknown") || name.startsWith("break_") || name.equals("no_Java_frame")) return NOWHERE;
        Kind kind = frame.type() == Frame.Type.KERNEL ? Kind.KERNEL : Kind.NATIVE;
        Key key = new Key(List.of(new Frame(method, 0, 0, Frame.Type.OTHER)), kind, null, JavaPositions.Doubt.NONE);
        Long known = addresses.of(key);
        if (known != null) return known;
        boolean isInLibrary = !method.className().isEmpty() || name.startsWith("/");
        return load(key, VmStubs.named(name, kind == Kind.KERNEL || isInLibrary ? kind : CodeName.kindInHotSpot(name)));
    }

    private long load(Key key, Code code) {

        // A copy, since a part of a stack would keep all of it in memory.
        long address = addresses.add(new Key(List.copyOf(key.chain), key.kind, key.tier, key.doubt));
        loads.accept(new JitChange.Load(0, address, MadeUpAddresses.ENTRY_BYTES, code));
        return address;
    }
}
