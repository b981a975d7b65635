package dev.hotline.store.profile;

import dev.hotline.model.Group;
import dev.hotline.model.Reason;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import org.jspecify.annotations.Nullable;

/** What identifies a row in any build and any tier. Module, kind and tier count only for code that has no file. */
record Place(
        SourceFunction function,
        @Nullable String file,
        @Nullable Integer line,
        @Nullable Integer column,
        @Nullable String module,
        @Nullable Kind kind,
        @Nullable String tier,
        @Nullable Reason reason,
        @Nullable Group group) {
    Place at(@Nullable Integer otherLine, @Nullable Integer otherColumn) {
        return new Place(function, file, otherLine, otherColumn, module, kind, tier, reason, group);
    }

    /** For the row of a function or a file. Its line is left out, since that may have been edited. */
    static Place ofWhole(Site site) {
        return of(site).at(null, null);
    }

    /** What all the lines of its function have in common. */
    static Place ofFunction(Site site) {
        return ofWhole(site.group() != null ? site : Grouping.FUNCTION.keyOf(site));
    }

    static Place of(Site site) {
        Position at = site.position();
        boolean byKind = at.file() == null && !site.kind().isProgram();
        return new Place(
                at.function(),
                at.file(),
                at.line(),
                at.column(),
                at.file() == null ? site.module() : null,
                byKind ? site.kind() : null,
                byKind ? site.tier() : null,
                site.reason(),
                site.group());
    }
}
