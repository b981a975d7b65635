package dev.hotline.protocol.code;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What sort of code a frame is in. */
public enum Kind {
    UNKNOWN,
    INTERPRETED,
    BASELINE,
    OPTIMIZED,
    REGEXP,
    WASM,
    BUILTIN,
    NATIVE,
    KERNEL,
    NATIVE_WRAPPER,
    STUB,
    ADAPTER,
    BUFFER,
    DEOPTIMIZATION,
    UNCOMMON_TRAP,
    EXCEPTION,
    SAFEPOINT;

    private final String label = name().toLowerCase(Locale.ROOT).replace('_', ' ');

    private static final List<Kind> ALL = List.of(values());

    /** The kind as outputs spell it, such as {@code native wrapper}. */
    public String label() {
        return label;
    }

    /** The kinds stand in the order of their numbers in {@code code.proto}. */
    @SuppressWarnings("EnumOrdinal")
    public int wireNumber() {
        return ordinal();
    }

    /** Whether this is the program's own code, to which the runtime's work beneath it is charged. */
    public boolean isProgram() {
        return this == INTERPRETED || this == BASELINE || this == OPTIMIZED || this == WASM;
    }

    /** A number that this release does not know is {@link #UNKNOWN}. */
    public static Kind ofWireNumber(int wireNumber) {
        return wireNumber >= 0 && wireNumber < ALL.size() ? ALL.get(wireNumber) : UNKNOWN;
    }

    /** A label that this release does not know is {@link #UNKNOWN}. */
    public static Kind ofLabel(@Nullable String label) {
        for (Kind kind : ALL) {
            if (kind.label.equals(label)) return kind;
        }
        return UNKNOWN;
    }
}
