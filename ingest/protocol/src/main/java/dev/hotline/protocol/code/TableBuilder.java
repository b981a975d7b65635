package dev.hotline.protocol.code;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.hotline.model.Limits;
import dev.hotline.protocol.table.TableColumns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds the table from code offsets to positions for one compiled function.
 *
 * <pre>{@code
 * Code code = new TableBuilder(function)
 *         .row(0, Position.at(function, "app.js", 3, 5))
 *         .row(24, Position.at(function, "app.js", 4, 12))
 *         .build(Kind.OPTIMIZED, "TurboFan");
 * }</pre>
 *
 * <p>A row holds from its offset up to the next row, and the first also holds for the prologue before it. Rows may
 * come in any order; of two at one offset, the later wins. For use by one thread.
 */
public final class TableBuilder {
    private record Row(int codeOffset, Position position) {}

    private final SourceFunction function;
    private final List<Row> rows = new ArrayList<>();
    private boolean ascends = true;
    private boolean hasEnds;

    public TableBuilder(SourceFunction function) {
        this.function = function;
    }

    /** Adds a row. A negative offset, or a position inlined over 256 deep, is an {@link IllegalArgumentException}. */
    public TableBuilder row(int codeOffset, Position position) {
        if (codeOffset < 0) throw new IllegalArgumentException("code offset is " + codeOffset + "; expected 0 or more");
        int depth = 0;
        for (Position call = position.inlinedInto(); call != null; call = call.inlinedInto()) {
            depth++;
            hasEnds |= call.end() != null;
        }
        if (depth > Limits.MAX_INLINE_DEPTH) {
            throw new IllegalArgumentException(
                    "position is inlined " + depth + " deep; the limit is " + Limits.MAX_INLINE_DEPTH);
        }
        hasEnds |= position.end() != null;
        ascends &= rows.isEmpty() || rows.get(rows.size() - 1).codeOffset <= codeOffset;
        rows.add(new Row(codeOffset, position));
        return this;
    }

    /** Makes the code. Its tier is the runtime's own name for the compiler, if there is one. */
    public Code build(Kind kind, @Nullable String tier) {
        ByteString table = encode();
        boolean tooLarge = table.size() > Limits.MAX_TABLE_BYTES;
        return new Code(kind, tier, tooLarge ? new TableBuilder(function).encode() : table, tooLarge, false);
    }

    /** Internal, and free to change: a serialized {@code CodeTable} of any size. Equal tables give equal bytes. */
    public ByteString encode() {
        if (!ascends) rows.sort(Comparator.comparingInt(Row::codeOffset));
        Encoder encoder = new Encoder(new TableColumns(hasEnds));
        int ownFunction = encoder.referenceTo(function);
        for (int i = 0; i < rows.size(); i++) {
            Row row = rows.get(i);
            if (i + 1 < rows.size() && rows.get(i + 1).codeOffset == row.codeOffset) continue;
            encoder.table.row(row.codeOffset, encoder.referenceTo(row.position));
        }
        return encoder.table.encode(ownFunction);
    }

    /** Rows come in runs with the very same function and file, and looking those up is most of the work. */
    @SuppressWarnings({"ReferenceEquality", "StringEquality"})
    private static final class Encoder {
        final TableColumns table;
        private @Nullable SourceFunction lastFunction;
        private int lastFunctionReference;
        private @Nullable String lastFile;
        private int lastFileReference;

        Encoder(TableColumns table) {
            this.table = table;
        }

        int referenceTo(SourceFunction function) {
            if (function != lastFunction) {
                lastFunction = function;
                lastFunctionReference = table.function(
                        table.string(function.name()),
                        referenceTo(function.file()),
                        requireNonNullElse(function.line(), 0),
                        requireNonNullElse(function.column(), 0));
            }
            return lastFunctionReference;
        }

        private int referenceTo(@Nullable String file) {
            if (file != lastFile) {
                lastFile = file;
                lastFileReference = table.string(file);
            }
            return lastFileReference;
        }

        int referenceTo(Position position) {
            Position call = position.inlinedInto();
            int function = referenceTo(position.function());
            int file = referenceTo(position.file());
            int inlinedInto = call == null ? 0 : referenceTo(call);
            Position.End end = position.end();
            table.setEnd(end == null ? 0 : end.line(), end == null ? 0 : end.column());
            return table.position(
                    function,
                    file,
                    requireNonNullElse(position.line(), 0),
                    requireNonNullElse(position.column(), 0),
                    inlinedInto,
                    requireNonNullElse(position.bytecodeIndex(), -1) + 1,
                    (position.hidden() ? TableColumns.FLAG_HIDDEN : 0)
                            | (position.inferred() ? TableColumns.FLAG_INFERRED : 0));
        }
    }
}
