package dev.hotline.binaries.dwarf;

import dev.hotline.binaries.demangle.Demangler;
import dev.hotline.binaries.nativetable.FunctionSymbols;
import dev.hotline.binaries.nativetable.NativeTableBuilder;
import dev.hotline.files.bytes.DamagedException;
import dev.hotline.protocol.table.TableColumns;
import java.util.HashMap;
import java.util.Map;
import org.agrona.collections.Long2LongHashMap;
import org.jspecify.annotations.Nullable;

/** Finds a function's name and first line, which may be spread over its instance, its abstract form and its declaration. */
final class Functions {
    private static final int MAX_ORIGINS = 16;
    private static final int NOT_MADE = -1;
    private static final long IN_SHARED_FILE = 1L << Integer.SIZE;

    /** {@code path} is one of the table's strings. */
    record Facts(
            @Nullable String name, @Nullable String linkageName, int path, int line, int column, boolean isExternal) {
        @Nullable
        String symbolName() {
            return linkageName != null ? linkageName : name;
        }
    }

    private final DebugFile file;
    private final TableColumns columns;
    private final FunctionSymbols symbols;
    private final Entry origin = new Entry();
    private final Long2LongHashMap inlinedByOrigin = new Long2LongHashMap(NOT_MADE);
    /** Each unit that uses a template repeats its name. */
    private final Map<String, Integer> demangled = new HashMap<>();

    Functions(DebugFile file, NativeTableBuilder table) {
        this.file = file;
        columns = table.columns();
        symbols = table.symbols();
    }

    int ofInlined(Unit unit, Entry entry) {
        long key = originOf(unit, entry);
        if (key == NOT_MADE) return describe(unit, entry, null);
        long known = inlinedByOrigin.get(key);
        if (known != NOT_MADE) return (int) known;
        int function = describe(unit, entry, null);
        inlinedByOrigin.put(key, function);
        return function;
    }

    int ofCompiled(Unit unit, Entry entry, int codeOffset) {
        return describe(unit, entry, symbols.nameAt(codeOffset));
    }

    /** An offset in this file or, with {@link #IN_SHARED_FILE}, in dwz's. */
    private long originOf(Unit unit, Entry entry) {
        if (!entry.has(Attribute.ORIGIN)) return NOT_MADE;
        long value = entry.value(Attribute.ORIGIN);
        long here = unit.file.equals(file) ? 0 : IN_SHARED_FILE;
        return switch (entry.form(Attribute.ORIGIN)) {
            case Form.REF_ADDR -> here + value;
            case Form.GNU_REF_ALT, Form.REF_SUP4, Form.REF_SUP8 ->
                file.shared == null ? NOT_MADE : IN_SHARED_FILE + value;
            case Form.REF_SIG8 -> NOT_MADE;
            default -> here + unit.header.start() + value;
        };
    }

    private long closureOf(Unit unit, Entry body) {
        int closure = unit.closures().around(body.offset);
        return closure == Closures.NONE ? NOT_MADE : (unit.file.equals(file) ? 0 : IN_SHARED_FILE) + closure;
    }

    private int describe(Unit unit, Entry entry, @Nullable String symbol) {
        Facts facts = factsOf(unit, entry, /* withPath= */ true);
        return columns.function(nameOf(facts.name, facts.linkageName, symbol), facts.path, facts.line, facts.column);
    }

    /** Asking for the path adds it to the table. */
    Facts factsOf(Unit firstUnit, Entry firstEntry, boolean withPath) {
        Unit unit = firstUnit;
        Entry entry = firstEntry;
        String name = null;
        String linkageName = null;
        int path = 0;
        int line = 0;
        int column = 0;
        boolean isExternal = false;
        for (int step = 0; step < MAX_ORIGINS; step++) {
            if (name == null) name = unit.text(entry, Attribute.NAME);
            if (linkageName == null) linkageName = unit.text(entry, Attribute.LINKAGE_NAME);
            if (withPath && path == 0) path = unit.fileOf(entry, Attribute.DECL_FILE, columns);
            if (line == 0) line = (int) entry.value(Attribute.DECL_LINE);
            if (column == 0) column = (int) entry.value(Attribute.DECL_COLUMN);
            isExternal |= entry.has(Attribute.EXTERNAL);
            long next = originOf(unit, entry);
            if (next == NOT_MADE && line == 0 && Closures.BODY_NAME.equals(name)) next = closureOf(unit, entry);
            if (next == NOT_MADE) break;
            long offset = next & (IN_SHARED_FILE - 1);
            try {
                unit = (next >= IN_SHARED_FILE && file.shared != null ? file.shared : file).unitHolding(offset);
                unit.readEntryAt(offset, origin);
            } catch (DamagedException | IndexOutOfBoundsException inAUnitThatIsLost) {
                break;
            }
            entry = origin;
        }
        return new Facts(name, linkageName, path, line, column, isExternal);
    }

    /** A mangled name has the scopes and the overload. GCC gives a local function one only as a symbol. */
    private int nameOf(@Nullable String name, @Nullable String linkageName, @Nullable String symbol) {
        if (linkageName != null && Demangler.isMangled(linkageName)) return demangle(linkageName);
        if (symbol != null && Demangler.isMangled(symbol)) {
            int clone = symbol.endsWith("E") ? -1 : symbol.indexOf('.');
            return demangle(clone < 0 ? symbol : symbol.substring(0, clone));
        }
        return columns.string(name != null ? name : linkageName != null ? linkageName : symbol);
    }

    private int demangle(String name) {
        return demangled.computeIfAbsent(name, _ -> columns.string(Demangler.demangle(name)));
    }
}
