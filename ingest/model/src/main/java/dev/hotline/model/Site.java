package dev.hotline.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.code.Position;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a frame resolved to, and so what is counted: a position in one kind and tier of code, or else a build id, an offset
 * and the reason that no more is known. Native code has its module either way.
 *
 * @param position without the call that it was inlined into, which is a site of its own
 * @param uncertain named by a source that has no times
 * @param mapping set if the offset is one in the module's file, and not an ELF address
 * @param group set only in a view, and never stored: the service that it ran in, or all that a group's key stands for
 */
public record Site(
        Position position,
        Kind kind,
        @Nullable String tier,
        boolean uncertain,
        @Nullable String module,
        @Nullable String buildId,
        @Nullable Long offset,
        @Nullable Reason reason,
        @Nullable FileMapping mapping,
        @Nullable Group group) {
    /** How the tier of Python's code starts. */
    public static final String CPYTHON = "CPython";

    /** For a row that only reports shed samples. */
    public static final Site NOWHERE = resolved(Position.UNKNOWN, Kind.UNKNOWN, null, false);

    public Site(
            Position position,
            Kind kind,
            @Nullable String tier,
            boolean uncertain,
            @Nullable String module,
            @Nullable String buildId,
            @Nullable Long offset,
            @Nullable Reason reason) {
        this(position, kind, tier, uncertain, module, buildId, offset, reason, null);
    }

    public Site(
            Position position,
            Kind kind,
            @Nullable String tier,
            boolean uncertain,
            @Nullable String module,
            @Nullable String buildId,
            @Nullable Long offset,
            @Nullable Reason reason,
            @Nullable FileMapping mapping) {
        this(position, kind, tier, uncertain, module, buildId, offset, reason, mapping, null);
    }

    public static Site resolved(Position position, Kind kind, @Nullable String tier, boolean uncertain) {
        return new Site(position, kind, tier, uncertain, null, null, null, null);
    }

    /** By hand, as {@link dev.hotline.protocol.code.SourceFunction#hashCode} is. */
    @Override
    public int hashCode() {
        return 31 * (31 * position.hashCode() + Objects.hashCode(module))
                + Objects.hashCode(offset)
                + kind.wireNumber()
                + 127 * Objects.hashCode(group);
    }

    /** Whether it is the program's own, to which the runtime's work beneath it is charged. A line says so where no kind does. */
    public boolean isProgram() {
        return (kind.isProgram() || (kind == Kind.UNKNOWN && position.line() != null)) && !position.hidden();
    }

    /** This site without its bytecode index and its end, so that all the sites of a line and column are equal. */
    public Site wholeLine() {
        Position at = position;
        if (!at.isFinerThanColumn()) return this;
        return withPosition(
                new Position(at.function(), at.file(), at.line(), at.column(), null, at.hidden(), at.inferred(), null));
    }

    /** Where its column is in the text of its line, in UTF-16 units from 0. Compilers and CPython count bytes. */
    public int indexOfColumn(int column, String lineText) {
        boolean countsBytes = kind == Kind.NATIVE || kind == Kind.KERNEL || (tier != null && tier.startsWith(CPYTHON));
        if (!countsBytes) return column - 1;
        byte[] bytes = lineText.getBytes(UTF_8);
        int insideBytes = Math.min(column - 1, bytes.length);
        return new String(bytes, 0, insideBytes, UTF_8).length() + column - 1 - insideBytes;
    }

    public Site withCode(Kind otherKind, @Nullable String otherTier) {
        return new Site(position, otherKind, otherTier, uncertain, module, buildId, offset, reason, mapping, group);
    }

    public Site withPosition(Position other) {
        return new Site(other, kind, tier, uncertain, module, buildId, offset, reason, mapping, group);
    }

    public Site in(@Nullable Group other) {
        return new Site(position, kind, tier, uncertain, module, buildId, offset, reason, mapping, other);
    }

    public static Site unresolved(Reason reason) {
        return new Site(Position.UNKNOWN, Kind.UNKNOWN, null, false, null, null, null, reason);
    }

    public static Site inModule(MappedModule module, long offset, @Nullable FileMapping mapping) {
        return new Site(
                Position.UNKNOWN,
                module.kind(),
                null,
                false,
                module.path(),
                module.buildId(),
                offset,
                Reason.NO_SYMBOLS,
                mapping);
    }
}
