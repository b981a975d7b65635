package dev.hotline.formats.jfr;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.formats.jfr.Frame.Method;
import dev.hotline.formats.jfr.chunk.ArrayReader;
import dev.hotline.formats.jfr.chunk.Chunk;
import dev.hotline.formats.jfr.chunk.Struct;
import dev.hotline.formats.jfr.chunk.Type;
import dev.hotline.formats.jfr.chunk.Type.Field;
import dev.hotline.model.Limits;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stacks and methods among one chunk's constants. Their types are checked at once, so reading one cannot fail. */
final class Stacks {
    /** The innermost frame is the first. */
    record Stack(List<Frame> frames, boolean isCut) {}

    private final Chunk chunk;
    private final Type stackType;
    private final Field truncated;
    private final ArrayReader<Frame> frames;
    private final Field method;
    private final Field line;
    private final Field bytecodeIndex;
    private final Field frameType;
    private final Field holder;
    private final Field className;
    private final Field name;
    private final Field descriptor;
    private final Field modifiers;
    private final Field hidden;
    private final Map<Long, @Nullable Method> methodsByKey = new HashMap<>();
    private final Map<Long, String> classNamesByKey = new HashMap<>();
    private final Map<Method, Method> knownMethods;

    /** {@code knownMethods} lasts from chunk to chunk, so that equal methods are one object and compare at once. */
    Stacks(Chunk chunk, Type stackType, Map<Method, Method> knownMethods) {
        this.knownMethods = knownMethods;
        this.chunk = chunk;
        this.stackType = stackType;
        truncated = stackType.number("truncated");
        Field array = stackType.array("frames");
        frames = new ArrayReader<>(chunk, array, this::readFrame);
        method = array.type().key("method");
        line = array.type().number("lineNumber");
        bytecodeIndex = array.type().number("bytecodeIndex");
        frameType = array.type().text("type");
        holder = method.type().key("type");
        className = holder.type().text("name");
        name = method.type().text("name");
        descriptor = method.type().text("descriptor");
        modifiers = method.type().number("modifiers");
        hidden = method.type().number("hidden");
    }

    @Nullable
    Stack stack(long key) {
        Struct stack = chunk.constant(stackType, key);
        if (stack == null) return null;
        List<Frame> read = frames.read(stack);
        // A virtual thread that has waited gets its frames back from the heap a few at a time, and the rest are not
        // walked.
        Method outermost = read.isEmpty() ? null : read.getLast().method();
        return new Stack(
                read,
                stack.number(truncated) != 0
                        || (outermost != null && outermost.name().equals("cont_returnBarrier")));
    }

    private Frame readFrame(Struct frame) {
        return new Frame(
                method(frame.number(method)),
                (int) frame.number(line),
                (int) frame.number(bytecodeIndex),
                Frame.Type.named(textOf(frame, frameType)));
    }

    @Nullable
    Method method(long key) {
        Method known = methodsByKey.get(key);
        return known != null ? known : methodsByKey.computeIfAbsent(key, this::readMethod);
    }

    private @Nullable Method readMethod(long key) {
        Struct recorded = chunk.constant(method.type(), key);
        if (recorded == null) return null;
        String signature = textOf(recorded, descriptor);
        Method read = new Method(
                classNamesByKey.computeIfAbsent(recorded.number(holder), _ -> {
                    Struct type = recorded.constant(holder);
                    return type == null ? "" : textOf(type, className).replace('/', '.');
                }),
                textOf(recorded, name),
                signature,
                Modifier.isNative((int) recorded.number(modifiers)),
                recorded.number(hidden) != 0,
                // async-profiler gives native functions descriptors that no Java method can have.
                !signature.isEmpty() && !signature.endsWith(")L;"));
        return knownMethods.computeIfAbsent(read, _ -> read);
    }

    /** Whether any class is of Kotlin's library, or is named as Kotlin names a file's functions. */
    boolean showsKotlin() {
        return chunk.constants(holder.type()).stream()
                .map(type -> textOf(type, className))
                .anyMatch(each -> each.startsWith("kotlin") || each.endsWith("Kt") || each.contains("Kt$"));
    }

    private static String textOf(Struct struct, Field field) {
        return Limits.clip(requireNonNullElse(struct.text(field), ""));
    }
}
