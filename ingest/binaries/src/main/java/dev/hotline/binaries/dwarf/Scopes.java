package dev.hotline.binaries.dwarf;

import dev.hotline.binaries.nativetable.CodeRanges;
import dev.hotline.binaries.nativetable.NativeTableBuilder;
import dev.hotline.binaries.nativetable.Spans;
import dev.hotline.binaries.nativetable.Steps;
import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;
import dev.hotline.model.Limits;
import dev.hotline.protocol.table.TableColumns;
import org.agrona.collections.IntArrayList;

/** Walks a unit's entries, and keeps each function and inlined call that has code. Scopes are numbered from 1. */
final class Scopes {
    private static final int INLINED_SUBROUTINE = 0x1D;
    static final int SUBPROGRAM = 0x2E;
    private static final int MAX_NESTING = 4096;

    private final Unit unit;
    private final CodeRanges code;
    private final TableColumns columns;
    private final Functions functions;
    private final TwinDefinitions twins;
    private final Entry entry = new Entry();
    private final Spans spans = new Spans();
    private final IntArrayList scopeFunctions = new IntArrayList();
    /** The position of the call, for a scope that was inlined. */
    private final IntArrayList scopeCalls = new IntArrayList();

    private final IntArrayList inlineDepths = new IntArrayList();
    private int firstOffset;

    Scopes(Unit unit, NativeTableBuilder table, Functions functions, TwinDefinitions twins) {
        this.unit = unit;
        this.functions = functions;
        this.twins = twins;
        code = table.code();
        columns = table.columns();
        add(0, 0, 0);
        walk();
    }

    private void walk() {
        IntArrayList enclosing = new IntArrayList();
        int scope = Steps.NONE;
        Cursor in = new Cursor(unit.file.info, unit.header.firstEntry());
        while (in.at() < unit.header.end()) {
            entry.offset = in.at();
            long abbreviation = in.uleb();
            if (abbreviation == 0) {
                if (!enclosing.isEmpty()) scope = enclosing.popInt();
                continue;
            }
            Abbreviations.Shape shape = unit.abbreviations.of(abbreviation);
            // A call inside a function that the linker dropped may have addresses that look real.
            boolean mayHaveCode = shape.tag == SUBPROGRAM || (shape.tag == INLINED_SUBROUTINE && scope != Steps.NONE);
            if (mayHaveCode || shape.sizeBytes == Form.VARIABLE) entry.read(in, shape, unit.header);
            else in.skip(shape.sizeBytes);
            int own = !mayHaveCode ? scope : shape.tag == SUBPROGRAM ? compiled() : inlinedInto(scope);
            if (!shape.hasChildren) continue;
            if (enclosing.size() == MAX_NESTING)
                throw new DamagedException("its entries nest over " + MAX_NESTING + " deep");
            enclosing.addInt(scope);
            scope = own;
        }
        if (in.at() > unit.header.end()) throw new DamagedException("its last entry passes its end");
    }

    private int compiled() {
        addSpans(/* isCompiled= */ true);
        twins.noteFunction(unit, entry, firstOffset);
        return firstOffset == CodeRanges.NOT_CODE
                ? Steps.NONE
                : add(functions.ofCompiled(unit, entry, firstOffset), 0, 0);
    }

    /** The caller's position is in the attributes of the call, and not in its own. */
    private int inlinedInto(int caller) {
        int depth = inlineDepths.getInt(caller) + 1;
        if (depth > Limits.MAX_INLINE_DEPTH) {
            throw new DamagedException("its calls are inlined over " + Limits.MAX_INLINE_DEPTH + " deep");
        }
        addSpans(/* isCompiled= */ false);
        int call = columns.position(
                functionOf(caller),
                unit.fileOf(entry, Attribute.CALL_FILE, columns),
                (int) entry.value(Attribute.CALL_LINE),
                (int) entry.value(Attribute.CALL_COLUMN),
                callOf(caller));
        return add(functions.ofInlined(unit, entry), call, depth);
    }

    /** For the scope that is added next. */
    private void addSpans(boolean isCompiled) {
        firstOffset = CodeRanges.NOT_CODE;
        Ranges.read(unit, entry, (startAddress, endAddress) -> {
            int start = code.offsetOf(startAddress);
            if (start == CodeRanges.NOT_CODE) return;
            if (firstOffset == CodeRanges.NOT_CODE) firstOffset = start;
            int end = code.endOffsetOf(endAddress);
            spans.add(start, end, scopeFunctions.size());
            if (isCompiled) twins.noteRange(unit, entry, start, end);
        });
    }

    private int add(int function, int call, int inlineDepth) {
        scopeFunctions.addInt(function);
        scopeCalls.addInt(call);
        inlineDepths.addInt(inlineDepth);
        return scopeFunctions.size() - 1;
    }

    /** The innermost scope at each offset, or {@link Steps#NONE}. */
    Steps innermost() {
        return spans.flatten();
    }

    int functionOf(int scope) {
        return scopeFunctions.getInt(scope);
    }

    int callOf(int scope) {
        return scopeCalls.getInt(scope);
    }
}
