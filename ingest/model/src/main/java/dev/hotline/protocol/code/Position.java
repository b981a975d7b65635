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
 */
public record Position(
        SourceFunction function,
        @Nullable String file,
        @Nullable Integer line,
        @Nullable Integer column,
        @Nullable Integer bytecodeIndex,
        boolean hidden,
        boolean inferred,
        @Nullable Position inlinedInto) {
    public static final Position UNKNOWN = somewhereIn(SourceFunction.UNKNOWN);

    public Position {
        file = SourceFunction.known(file);
        line = SourceFunction.known(line);
        column = line == null ? null : SourceFunction.known(column);
        bytecodeIndex = bytecodeIndex == null || bytecodeIndex < 0 ? null : bytecodeIndex;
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
        return new Position(function, file, line, column, bytecodeIndex, hidden, inferred, call);
    }
}
