package dev.hotline.formats.jfr;

import dev.hotline.formats.jfr.Frame.Method;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.runtimes.classes.ClassFiles;
import dev.hotline.runtimes.classes.KotlinLines;
import dev.hotline.runtimes.names.JavaMethod;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where in the source a recorded Java frame is. JFR names no files, so this takes the classes' own word or guesses. */
final class JavaPositions {
    /** Why an innermost frame's line may not be the one that ran. */
    enum Doubt {
        NONE,
        /** The interpreter steps past a {@code monitorenter} before it waits. */
        PAST_MONITOR,
        /** Its code had positions only at safepoints, so any number of lines and inlined methods may lie before it. */
        AT_SAFEPOINT
    }

    private record Named(JavaMethod method, boolean isAtHand) {}

    private static final Named UNNAMED = new Named(new JavaMethod(SourceFunction.UNKNOWN, false), true);

    private final ClassFiles classes;
    private final KotlinLines kotlin;
    private final boolean infers;
    private final Map<Method, Named> methods = new HashMap<>();
    private boolean showsKotlin;

    JavaPositions(ClassFiles classes, boolean infers) {
        this.classes = classes;
        this.infers = infers;
        kotlin = new KotlinLines(classes, infers);
    }

    void startChunk(Stacks stacks) {
        showsKotlin = showsKotlin || (!infers && stacks.showsKotlin());
    }

    /** The chain has the inlined frames first, and is not empty. */
    Position of(List<Frame> chain, Kind kind, Doubt doubt) {
        Position noLine = named(chain.getLast().method()).method.at(null, null, false, null);
        if (doubt == Doubt.AT_SAFEPOINT && !infers) return noLine;
        Position position = null;
        for (Frame frame : chain.reversed()) {
            position = kind == Kind.NATIVE_WRAPPER
                    ? at(frame.method(), null, -1, position)
                    : doubt == Doubt.PAST_MONITOR && frame.bytecodeIndex() > 0
                            ? atMonitor(frame, position)
                            : at(frame.method(), frame.line(), frame.bytecodeIndex(), position);
        }
        if (position == null || JavaMethod.isInlinedTooDeep(position)) return noLine;
        return doubt == Doubt.AT_SAFEPOINT ? JavaMethod.doubted(position, true) : position;
    }

    private Position atMonitor(Frame frame, @Nullable Position inlinedInto) {
        Method method = frame.method();
        int index = frame.bytecodeIndex();
        Integer line = method == null
                ? null
                : classes.lineOfMonitorBefore(
                        method.className(), method.name(), method.descriptor(), index, frame.line());
        if (line == null) return JavaMethod.doubted(at(method, frame.line(), index, inlinedInto), infers);
        return at(method, line, line == frame.line() ? index : index - 1, inlinedInto);
    }

    private Position at(
            @Nullable Method method, @Nullable Integer line, int bytecodeIndex, @Nullable Position inlinedInto) {
        Named named = named(method);
        Position stated = named.method.at(bytecodeIndex < 0 ? null : line, bytecodeIndex, false, inlinedInto);
        // Its file is a guess. If it is Kotlin's, its line may also be a made-up one of an inline function.
        if (!named.isAtHand) return infers || showsKotlin ? JavaMethod.doubted(stated, infers) : stated;
        return method == null ? stated : kotlin.trueOf(stated, method.className(), method.name(), null);
    }

    private Named named(@Nullable Method method) {
        if (method == null || method.className().isEmpty()) return UNNAMED;
        return methods.computeIfAbsent(method, _ -> {
            String className = method.className();
            String sourceFile = JavaMethod.isOfHiddenClass(className) ? "" : classes.sourceFileOf(className);
            JavaMethod named = JavaMethod.of(
                    className, method.name(), sourceFile == null && infers ? guessFile(className) : sourceFile, null);
            return new Named(new JavaMethod(named.function(), named.hidden() || method.isHidden()), sourceFile != null);
        });
    }

    /** Kotlin puts the functions of {@code Cart.kt} in the class {@code CartKt}. */
    private static String guessFile(String className) {
        String name = className.substring(className.lastIndexOf('.') + 1);
        int nestedAt = name.indexOf('$', 1);
        String outer = nestedAt < 0 ? name : name.substring(0, nestedAt);
        return outer.length() > 2 && outer.endsWith("Kt")
                ? outer.substring(0, outer.length() - 2) + ".kt"
                : outer + ".java";
    }
}
