package dev.hotline.binaries.golang;

import dev.hotline.binaries.nativetable.NativeTableBuilder;
import dev.hotline.binaries.nativetable.Rows;
import dev.hotline.binaries.nativetable.SourcePaths;
import dev.hotline.binaries.nativetable.Steps;
import dev.hotline.files.bytes.DamagedException;
import dev.hotline.model.Limits;
import dev.hotline.protocol.table.TableColumns;
import org.agrona.collections.Int2IntHashMap;

/** One function's positions. All are read before any row is given, so a damaged function gives none. */
final class GoFunction implements Rows {
    private final FunctionTable table;
    private final CallTrees trees;
    private final TableColumns columns;
    private final FunctionTable.Function function;
    private final int start;
    private final Steps files;
    private final Steps lines;
    private final Steps calls;
    private final Int2IntHashMap fileReferences = new Int2IntHashMap(-1);
    private final Int2IntHashMap callPositions = new Int2IntHashMap(-1);
    private final int ownFunction;
    private final Steps positions = new Steps();

    GoFunction(FunctionTable table, CallTrees trees, int index, int start, int sizeBytes, TableColumns columns) {
        this.table = table;
        this.trees = trees;
        this.columns = columns;
        this.start = start;
        function = table.function(index);
        files = table.pcValues(function.files(), sizeBytes);
        lines = table.pcValues(function.lines(), sizeBytes);
        calls = table.pcValues(function.calls(), sizeBytes);
        ownFunction = columns.function(columns.string(table.name(function.name())), ownFile(), function.startLine(), 0);
        for (int offset = 0; offset < sizeBytes; ) {
            boolean hasLine = lines.valueAt(offset) != Steps.NONE;
            files.valueAt(offset);
            calls.valueAt(offset);
            int end = Math.min(lines.end(), Math.min(files.end(), calls.end()));
            // What follows the last line is padding, or a marker symbol's share of C code.
            positions.add(offset, hasLine ? position(offset, 0) : Steps.NONE);
            offset = end;
        }
    }

    /** A function with no prologue may start with inlined code. */
    private int ownFile() {
        int offset = 0;
        for (int depth = 0; depth < Limits.MAX_INLINE_DEPTH && calls.valueAt(offset) != Steps.NONE; depth++) {
            offset = trees.call(function, calls.valueAt(offset) - 1).callOffset();
        }
        return fileAt(offset);
    }

    private int position(int offset, int depth) {
        if (depth > Limits.MAX_INLINE_DEPTH) {
            throw new DamagedException("its calls are inlined over " + Limits.MAX_INLINE_DEPTH + " deep");
        }
        int file = fileAt(offset);
        int line = lines.valueAt(offset) - 1;
        int index = calls.valueAt(offset) - 1;
        if (index < 0) return columns.position(ownFunction, file, line, 0, 0);
        CallTrees.Call call = trees.call(function, index);
        if (!callPositions.containsKey(index)) callPositions.put(index, position(call.callOffset(), depth + 1));
        int callee = columns.function(columns.string(table.name(call.name())), file, call.startLine(), 0);
        return columns.position(callee, file, line, 0, callPositions.get(index));
    }

    private int fileAt(int offset) {
        int number = files.valueAt(offset) - 1;
        if (number < 0) return 0;
        return fileReferences.computeIfAbsent(number, (int _) -> {
            long name = table.fileOffset(function, number);
            return name == FunctionTable.ABSENT ? 0 : columns.string(SourcePaths.join(table.file(name)));
        });
    }

    void addTo(NativeTableBuilder builder, int sizeBytes) {
        for (int offset = 0; offset < sizeBytes; ) {
            boolean isDescribed = positions.valueAt(offset) != Steps.NONE;
            int from = offset;
            do offset = Math.min(positions.end(), sizeBytes);
            while (offset < sizeBytes && (positions.valueAt(offset) != Steps.NONE) == isDescribed);
            if (isDescribed) builder.describe(start + from, start + offset, this);
        }
    }

    @Override
    public int positionAt(int offset) {
        return positions.valueAt(offset - start);
    }

    @Override
    public int end() {
        return (int) Math.min((long) start + positions.end(), Integer.MAX_VALUE);
    }
}
