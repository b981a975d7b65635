package dev.hotline.binaries.nativetable;

import dev.hotline.binaries.demangle.Demangler;
import dev.hotline.protocol.table.TableColumns;
import org.jspecify.annotations.Nullable;

/** The function alone, by its symbol, for code of which no better format speaks. */
public final class SymbolRows implements Rows {
    private final FunctionSymbols symbols;
    private final TableColumns columns;
    private @Nullable String lastName;
    private int lastFunction;

    SymbolRows(FunctionSymbols symbols, TableColumns columns) {
        this.symbols = symbols;
        this.columns = columns;
    }

    /** 0 if no symbol covers the offset. */
    public int functionAt(int offset) {
        String name = symbols.nameAt(offset);
        if (name == null) return 0;
        if (!name.equals(lastName)) {
            lastName = name;
            int suffix = name.indexOf('@');
            String readable = suffix < 0
                    ? Demangler.demangle(name)
                    : Demangler.demangle(name.substring(0, suffix)) + name.substring(suffix);
            lastFunction = columns.function(columns.string(readable), 0, 0, 0);
        }
        return lastFunction;
    }

    @Override
    public int positionAt(int offset) {
        int function = functionAt(offset);
        return function == 0 ? 0 : columns.position(function, 0, 0, 0, 0);
    }

    @Override
    public int end() {
        return symbols.end();
    }
}
