package dev.hotline.protocol.code;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A function, and where it starts. Any part may be unknown: null, empty text and numbers below 1 all become null.
 * Lines and columns start at 1.
 */
public record SourceFunction(
        @Nullable String name,
        @Nullable String file,
        @Nullable Integer line,
        @Nullable Integer column) {
    public static final SourceFunction UNKNOWN = new SourceFunction(null, null, null, null);

    public SourceFunction {
        name = known(name);
        file = known(file);
        line = known(line);
        column = known(column);
    }

    public static SourceFunction named(String name) {
        return new SourceFunction(name, null, null, null);
    }

    /** By hand, because a record's own is slow until the JIT has warmed up, and most runs are short. */
    @Override
    public int hashCode() {
        return 31 * Objects.hashCode(name) + Objects.hashCode(line);
    }

    static @Nullable String known(@Nullable String text) {
        return text == null || text.isEmpty() ? null : text;
    }

    static @Nullable Integer known(@Nullable Integer countedFromOne) {
        return countedFromOne == null || countedFromOne < 1 ? null : countedFromOne;
    }
}
