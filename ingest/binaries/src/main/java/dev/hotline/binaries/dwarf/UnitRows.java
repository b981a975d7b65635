package dev.hotline.binaries.dwarf;

import dev.hotline.binaries.nativetable.CodeRanges;
import dev.hotline.binaries.nativetable.NativeTableBuilder;
import dev.hotline.binaries.nativetable.Rows;
import dev.hotline.binaries.nativetable.Spans;
import dev.hotline.binaries.nativetable.Steps;
import dev.hotline.binaries.nativetable.SymbolRows;

/** A unit's lines and scopes together. All is read before any row is given, so a damaged unit gives none. */
final class UnitRows implements Rows {
    private final LineProgram lines;
    private final Scopes scopes;
    private final SymbolRows symbols;
    private final Steps lineRows;
    private final Steps innermostScopes;
    private final Steps extent;
    private final boolean isAssembly;
    private int end;

    UnitRows(Unit unit, NativeTableBuilder table, Functions functions, TwinDefinitions twins) {
        isAssembly = unit.isAssembly();
        symbols = table.symbolRows();
        lines = new LineProgram(unit, table);
        lineRows = lines.rows();
        scopes = new Scopes(unit, table, functions, twins);
        innermostScopes = scopes.innermost();
        Spans ranges = new Spans();
        CodeRanges code = table.code();
        Ranges.read(unit, unit.root, (startAddress, endAddress) -> {
            int start = code.offsetOf(startAddress);
            if (start != CodeRanges.NOT_CODE) ranges.add(start, code.endOffsetOf(endAddress), 1);
        });
        boolean statesRanges = unit.root.has(Attribute.RANGES) || unit.root.has(Attribute.HIGH_PC);
        extent = statesRanges ? ranges.flatten() : lines.rows();
    }

    void addTo(NativeTableBuilder table) {
        for (int offset = 0; offset < Integer.MAX_VALUE; offset = extent.end()) {
            if (extent.valueAt(offset) == Steps.NONE) continue;
            table.describe(offset, extent.end(), this);
            if (isAssembly) table.shared().ruleOut(offset, extent.end());
        }
    }

    @Override
    public int positionAt(int offset) {
        int row = lineRows.valueAt(offset);
        int scope = innermostScopes.valueAt(offset);
        end = Math.min(lineRows.end(), innermostScopes.end());
        int function = scopes.functionOf(scope);
        if (scope == Steps.NONE) {
            function = symbols.functionAt(offset);
            end = Math.min(end, symbols.end());
        }
        return row == Steps.NONE && function == 0 ? 0 : lines.positionOf(row, function, scopes.callOf(scope));
    }

    @Override
    public int end() {
        return end;
    }
}
