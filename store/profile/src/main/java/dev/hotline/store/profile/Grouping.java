package dev.hotline.store.profile;

import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.sink.Site;

/** A way to sum sites into fewer rows. Code with no function is summed by module and reason. */
public enum Grouping {
    /** A line and column of one function, in all its tiers. */
    LINE,
    /** All the tiers of a function are one row, at the place where the function starts. */
    FUNCTION,
    FILE;

    /** What the sites of one row have in common. */
    Site keyOf(Site site) {
        SourceFunction function = site.position().function();
        Position at = site.position();
        Position position = switch (this) {
            case LINE -> Position.at(function, at.file(), at.line(), at.column());
            case FUNCTION -> Position.at(function, function.file(), function.line(), function.column());
            case FILE -> Position.at(SourceFunction.UNKNOWN, at.file(), null, null);
        };
        // With no file to go by, kind and tier tell a runtime's own code apart: V8 has a builtin and a handler named
        // Add.
        boolean byKind = position.file() == null && !site.kind().isProgram();
        return new Site(
                position,
                byKind ? site.kind() : Kind.UNKNOWN,
                byKind && this != FILE ? site.tier() : null,
                false,
                site.module(),
                site.buildId(),
                null,
                site.reason());
    }
}
