package dev.hotline.store.profile;

import dev.hotline.model.Group;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.UUID;

/** A way to sum sites into fewer rows. Code with no function is summed by module and reason. */
public enum Grouping {
    /** A line and column of one function, in all its tiers. */
    LINE,
    /** The same in every build of a binary, while code with no symbols is told apart by its offset. */
    POSITION,
    /** All the tiers of a function are one row, at the place where the function starts. */
    FUNCTION,
    FILE,
    /** A binary, by its path. */
    MODULE,
    /** What a library is installed as, in any language. */
    PACKAGE,
    SERVICE;

    /** Whether its rows are {@link Group}s. It then needs sites that name their service. */
    public boolean isOfGroups() {
        return this == MODULE || this == PACKAGE || this == SERVICE;
    }

    /** A name for the site's row, which is the same in every selection. */
    public String idOf(Site site) {
        UUID hash = UUID.nameUUIDFromBytes(keyOf(site).toString().getBytes(StandardCharsets.UTF_8));
        return HexFormat.of().toHexDigits(hash.getLeastSignificantBits());
    }

    /** What the sites of one row have in common. */
    public Site keyOf(Site site) {
        if (isOfGroups()) return groupOf(site).key();
        SourceFunction function = site.position().function();
        Position at = site.position();
        Position position = switch (this) {
            case LINE, POSITION -> Position.at(function, at.file(), at.line(), at.column());
            case FUNCTION -> Position.at(function, function.file(), function.line(), function.column());
            case FILE, MODULE, PACKAGE, SERVICE -> Position.at(SourceFunction.UNKNOWN, at.file(), null, null);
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
                this == POSITION && site.offset() == null ? null : site.buildId(),
                this == POSITION ? site.offset() : null,
                site.reason());
    }

    private Group groupOf(Site site) {
        Group own = site.group();
        // A key is its own key.
        if (own != null && (this == SERVICE || own.type() != Group.Type.SERVICE)) return own;
        if (this == SERVICE) throw new IllegalArgumentException("the site does not name its service");
        return this == MODULE ? Packages.moduleOf(site) : Packages.packageOf(site);
    }
}
