package dev.hotline.binaries.nativetable;

import dev.hotline.binaries.demangle.Demangler;
import java.util.regex.Pattern;

/**
 * A name for the code from one offset to another.
 *
 * @param name as the file spells it
 * @param alias whether the file marks it as a further name, as it does an old version's
 */
record Symbol(String name, int offset, int end, boolean sized, boolean global, boolean alias) {
    private static final Pattern CLONE_SUFFIX =
            Pattern.compile("(\\.(isra|part|cold|constprop|lto_priv|localalias|llvm|__uniq|\\d+))++$");

    /** Without what a compiler adds for a copy or a part of the function. */
    String baseName() {
        return name.indexOf('.') < 0 ? name : CLONE_SUFFIX.matcher(name).replaceFirst("");
    }

    /** As in the source. A constructor's variants, which are one function there, have the same. */
    String sourceName() {
        return Demangler.demangle(baseName());
    }

    Symbol asAlias() {
        return new Symbol(name, offset, end, sized, global, true);
    }

    boolean hasRangeOf(Symbol other) {
        return offset == other.offset && end == other.end && sized == other.sized;
    }

    boolean isMangled() {
        return Demangler.isMangled(name);
    }
}
