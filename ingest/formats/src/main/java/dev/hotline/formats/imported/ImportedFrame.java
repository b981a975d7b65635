package dev.hotline.formats.imported;

import dev.hotline.binaries.demangle.Demangler;
import dev.hotline.model.Limits;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.protocol.wire.CodeEvent;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One physical frame of a profile that another profiler wrote. */
public sealed interface ImportedFrame {
    /** A frame that the profile names. Its position has the calls that it was inlined into. */
    record Named(Position position, Kind kind) implements ImportedFrame {
        public Code toCode() {
            Position outermost = position;
            while (outermost.inlinedInto() != null) outermost = outermost.inlinedInto();
            return new TableBuilder(outermost.function()).row(0, position).build(kind, null);
        }
    }

    /** An address in a file, for our tables to resolve. */
    record InModule(Mapping mapping, long address) implements ImportedFrame {}

    /** An address that the profile names too, though without its inlined calls. Our tables win where they have lines. */
    record Either(Named named, InModule inModule) implements ImportedFrame {}

    /** A frame whose reader has made its code entry. */
    record Compiled(CodeEvent.Load code) implements ImportedFrame {}

    record Nowhere() implements ImportedFrame {}

    /** The range ends before {@code limit}. */
    record Mapping(String path, @Nullable String buildId, long start, long limit, long fileOffset, boolean isKernel) {
        /** No larger range is told apart, so that a million of them fit into one address space. */
        public static final int RANGE_BITS = 44;

        private static final Pattern KERNELS = Pattern.compile("(?s)\\[kernel.*|(.*/)?vmlinux[^/]*|.*\\.ko(\\.\\w+)?");

        /** For a profile that shows the kernel's code only by its file's name. */
        public Mapping(String path, @Nullable String buildId, long start, long limit, long fileOffset) {
            this(
                    path,
                    buildId,
                    start,
                    limit,
                    fileOffset,
                    KERNELS.matcher(Limits.clip(path)).matches());
        }

        public Mapping {
            path = Limits.clip(path);
            buildId = buildId == null || buildId.isEmpty() ? null : Limits.clip(buildId.toLowerCase(Locale.ROOT));
        }

        public long sizeBytes() {
            return hasElfAddresses() || (limit - start) >>> RANGE_BITS != 0 ? 1L << RANGE_BITS : limit - start;
        }

        Mapping asKernels() {
            return new Mapping(path, buildId, start, limit, fileOffset, true);
        }

        /** By pprof's convention, a mapping of the whole address space says that its addresses are the ELF file's. */
        public boolean hasElfAddresses() {
            return start == 0 && fileOffset == 0 && (limit == 0 || limit == -1);
        }
    }

    /** One source line of a location, as pprof and OTLP have it. What is unknown is empty or 0. */
    record Line(String function, String symbol, String file, long functionLine, long line, long column) {
        String name() {
            return Limits.clip(
                    function.isEmpty() || function.equals(symbol) ? Demangler.demangle(Limits.clip(symbol)) : function);
        }

        private Position within(@Nullable Position call) {
            String path = Limits.clip(file);
            SourceFunction in = new SourceFunction(name(), path, number(functionLine), null);
            return Position.at(in, path, number(line), number(column)).withInlinedInto(call);
        }

        private static @Nullable Integer number(long value) {
            return value == (int) value ? (int) value : null;
        }
    }

    /** {@code lines} has the innermost first. */
    static ImportedFrame of(List<Line> lines, @Nullable Mapping mapping, long address, Kind statedKind) {
        if (lines.size() > Limits.MAX_INLINE_DEPTH + 1)
            throw new BadProfileException(
                    "it has " + (lines.size() - 1) + " inlined calls; the limit is " + Limits.MAX_INLINE_DEPTH);
        Position position = null;
        for (int at = lines.size() - 1; at >= 0; at--) position = lines.get(at).within(position);
        boolean hasAddress = mapping != null && address != 0;
        if (position == null || position.equals(Position.UNKNOWN))
            return mapping != null && hasAddress
                    ? new InModule(statedKind == Kind.KERNEL ? mapping.asKernels() : mapping, address)
                    : new Nowhere();
        if (statedKind != Kind.UNKNOWN) return new Named(position, statedKind);
        if (mapping != null && mapping.isKernel()) return new Named(position, Kind.KERNEL);
        Named named = named(position);
        return named.kind == Kind.UNKNOWN && hasAddress ? new Named(position, Kind.NATIVE) : named;
    }

    /** Flame graph tools end a name with a mark of its kind, as {@code _[k]}. */
    static Named named(Position at) {
        SourceFunction function = at.function();
        String name = function.name();
        Kind kind = name == null || name.length() < 5
                ? Kind.UNKNOWN
                : switch (name.substring(name.length() - 4)) {
                    case "_[k]" -> Kind.KERNEL;
                    case "_[0]" -> Kind.INTERPRETED;
                    case "_[1]" -> Kind.BASELINE;
                    case "_[j]", "_[i]" -> Kind.OPTIMIZED;
                    default -> Kind.UNKNOWN;
                };
        if (name == null || kind == Kind.UNKNOWN) return new Named(at, kind);
        SourceFunction unmarked =
                new SourceFunction(name.substring(0, name.length() - 4), function.file(), function.line(), null);
        return new Named(
                Position.at(unmarked, at.file(), at.line(), at.column()).withInlinedInto(at.inlinedInto()), kind);
    }
}
