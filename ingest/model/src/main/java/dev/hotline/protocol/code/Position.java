package dev.hotline.protocol.code;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A place in the source. Any part may be unknown: null, empty text, a line or column below 1 and a negative bytecode
 * index all become null. A column without a line is dropped.
 *
 * @param hidden the runtime's own frame, which the programmer did not write
 * @param inferred worked out by the source, and not stated by the runtime
 * @param inlinedInto the call that this code was inlined into
 * @param end of the expression that starts here. It is dropped unless it lies after a known column.
 */
public record Position(
        SourceFunction function,
        @Nullable String file,
        @Nullable Integer line,
        @Nullable Integer column,
        @Nullable Integer bytecodeIndex,
        boolean hidden,
        boolean inferred,
        @Nullable Position inlinedInto,
        @Nullable End end) {
    /** The line of an expression's last character, and the column just after that. */
    public record End(int line, int column) {}

    public static final Position UNKNOWN = somewhereIn(SourceFunction.UNKNOWN);

    public Position {
        file = SourceFunction.known(file);
        line = SourceFunction.known(line);
        column = line == null ? null : SourceFunction.known(column);
        bytecodeIndex = bytecodeIndex == null || bytecodeIndex < 0 ? null : bytecodeIndex;
        if (end != null && (line == null || column == null || !liesAfter(end, line, column))) end = null;
    }

    /** With no end, which most runtimes do not give. */
    public Position(
            SourceFunction function,
            @Nullable String file,
            @Nullable Integer line,
            @Nullable Integer column,
            @Nullable Integer bytecodeIndex,
            boolean hidden,
            boolean inferred,
            @Nullable Position inlinedInto) {
        this(function, file, line, column, bytecodeIndex, hidden, inferred, inlinedInto, null);
    }

    private static boolean liesAfter(End end, int line, int column) {
        return end.line == line ? end.column > column : end.line > line && end.column > 0;
    }

    public static Position at(
            SourceFunction function, @Nullable String file, @Nullable Integer line, @Nullable Integer column) {
        return new Position(function, file, line, column, null, false, false, null);
    }

    /** The function with no line. */
    public static Position somewhereIn(SourceFunction function) {
        return at(function, function.file(), null, null);
    }

    /** By hand, as {@link SourceFunction#hashCode} is. */
    @Override
    public int hashCode() {
        int place = 1021 * Objects.hashCode(line) + Objects.hashCode(column) + 31 * Objects.hashCode(bytecodeIndex);
        return 31 * (31 * function.hashCode() + place) + Objects.hashCode(inlinedInto);
    }

    public Position withInlinedInto(@Nullable Position call) {
        return new Position(function, file, line, column, bytecodeIndex, hidden, inferred, call, end);
    }

    public Position withEnd(@Nullable End other) {
        return new Position(function, file, line, column, bytecodeIndex, hidden, inferred, inlinedInto, other);
    }

    /** Whether other positions may share its line and column, as the bytecodes of a line or the calls of a chain do. */
    public boolean isFinerThanColumn() {
        return bytecodeIndex != null || end != null;
    }
}
